// Marking cut-out boxes by keyboard. docs/exams.md lists the keys. Each entry is saved at once, in order.
const byId = (id) => document.getElementById(id);
const cards = [...document.querySelectorAll(".box")];
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const BESIDE_MS = 200;
let [queue, pending, besideTimer, isUnfolded] = [Promise.resolve(), 0, 0, false];

const entered = (card) => card.querySelector(".entered");
const button = (card, key) => [...card.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
const waits = (card) => entered(card).matches(".waits") && !card.matches(".saving");

function focus(card) {
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

// Among open boxes the next open one, and among marked ones simply the next.
function advance(card) {
  const later = cards.slice(cards.indexOf(card) + 1);
  focus(later.find(waits) ?? (cards.some(waits) ? cards.find(waits) : later.find(isUntouched)) ?? byId("onward"));
}

const isUntouched = (card) => !card.dataset.touched;

function complain(card, words) {
  card.querySelector("[role=alert]")?.remove();
  entered(card).prepend(Object.assign(document.createElement("p"), { className: "notice bad small", role: "alert", textContent: words }));
}

async function post(card, fields) {
  const body = new URLSearchParams({ ...fields, csrf: byId("boxes").dataset.csrf, seen: entered(card).dataset.seen });
  try {
    const answer = await (await fetch(card.dataset.address, { method: "POST", body, keepalive: true })).json();
    entered(card).outerHTML = answer.entry;
    if (byId("entries")) byId("entries").outerHTML = answer.rubric;
  } catch {
    complain(card, byId("boxes").dataset.gone);
  }
  card.classList.remove("saving");
  pending -= 1;
}

function save(card, fields) {
  pending += 1;
  card.classList.add("saving");
  card.dataset.touched = "true";
  queue = queue.then(() => post(card, fields));
}

function saveAndAdvance(card, fields) {
  save(card, fields);
  advance(card);
}

function openForm(card, id, text, action) {
  card.querySelector("form")?.remove();
  const form = byId(id).content.firstElementChild.cloneNode(true);
  const field = form.elements.text;
  const finish = (fields) => {
    form.remove();
    saveAndAdvance(card, fields);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (field.value.trim()) finish({ action, ...Object.fromEntries(new FormData(form)) });
  });
  form.addEventListener("keydown", (event) => {
    const entries = action === "points" && event.target === field && !field.value ? byId("entries").children : [];
    const entry = [...entries].find((each) => each.dataset.letter === event.key);
    if (event.key === "Escape") {
      form.remove();
      focus(card);
    } else if (entry) {
      finish({ action: "rubric", text: entry.dataset.text });
    } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      form.requestSubmit();
    } else {
      return;
    }
    event.preventDefault();
  });
  card.append(form);
  field.value = text;
  field.focus();
  return field;
}

// An answer that is nearly right is quicker to change than to type. Typing at once replaces what is selected.
function startTyping(card) {
  const own = entered(card).dataset.text;
  const expected = ["f", "r"].map((key) => button(card, key)?.dataset).find((each) => each?.action === "pick");
  const field = openForm(card, "typing", own || expected?.text || "", "text");
  if (!own) field.select();
}

function press(card, { action, text }) {
  if (action === "type") startTyping(card);
  else if (action === "give") openForm(card, "pointing", "", "points");
  else saveAndAdvance(card, { action, text });
}

const letters = (card) => [...card.querySelectorAll("[data-letter]")];
const ticked = (card) => letters(card).filter((each) => each.ariaPressed === "true").map((each) => each.dataset.letter);

function toggle(card, letter) {
  letter.ariaPressed = letter.ariaPressed !== "true";
  button(card, "Enter")?.remove(); // The proposal no longer stands.
  entered(card).classList.add("waits", "toggled");
}

// What Enter would save: the ticks as they were changed, or the proposal. Null if there is neither.
function confirmation(card) {
  if (entered(card).matches(".toggled")) return { action: "text", text: ticked(card).join(", ") };
  const proposal = waits(card) && button(card, "Enter");
  return proposal ? { action: proposal.dataset.action, text: proposal.dataset.text } : null;
}

// Only what is wholly in the window has been seen.
function confirmAllInView() {
  const inView = cards.filter((card) => {
    const { top, bottom } = card.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1 && waits(card) && confirmation(card);
  });
  for (const card of inView) save(card, confirmation(card));
  const next = cards.find(waits) ?? byId("onward");
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "start" });
}

function showWholePaper(card) {
  const dialog = byId("whole");
  dialog.replaceChildren(card.querySelector("template").content.cloneNode(true));
  dialog.showModal();
  const page = dialog.querySelector("[data-top]");
  if (page) dialog.scrollTop = page.offsetTop + page.offsetHeight * page.dataset.top - dialog.clientHeight / 2;
}

function onKey(card, { key, shiftKey, repeat }) {
  const letter = letters(card).find((each) => each.dataset.letter === key.toUpperCase());
  if (key in STEPS) focus(cards[cards.indexOf(card) + STEPS[key]] ?? card);
  else if (repeat) return key !== "Tab"; // A key that is held down decides nothing unseen.
  else if (key === " ") showWholePaper(card);
  else if (key === "Enter" && shiftKey) confirmAllInView();
  else if (key === "Enter" && confirmation(card)) saveAndAdvance(card, confirmation(card));
  else if (key === "Enter") waits(card) || advance(card);
  else if (key === "Backspace" || key === "Delete") save(card, { action: "clear" });
  else if (letter) toggle(card, letter);
  else if (button(card, key)) press(card, button(card, key).dataset);
  else if (key.length === 1 && key !== "/" && !letters(card).length) openForm(card, "typing", key, "text");
  else return false;
  return true;
}

async function showBeside(card) {
  const response = await fetch(card.dataset.address).catch(() => null);
  const html = response?.ok ? (await response.json()).html : "";
  if (!card.matches(".current")) return;
  byId("beside").innerHTML = html;
  const details = byId("beside").querySelector("details");
  if (!details) return;
  details.open = isUnfolded;
  details.addEventListener("toggle", () => (isUnfolded = details.open));
}

for (const card of cards) {
  card.addEventListener("keydown", (event) => {
    const isPlain = !(event.metaKey || event.ctrlKey) || event.getModifierState("AltGraph");
    if (event.target === card && isPlain && onKey(card, event)) event.preventDefault();
  });
  card.addEventListener("mousedown", (event) => {
    if (!event.target.closest("button[tabindex]")) return;
    event.preventDefault(); // The keys stay with the card.
    card.focus({ preventScroll: true });
  });
  card.addEventListener("click", ({ target }) => {
    const pressed = target.closest("button[tabindex]");
    if (target.matches("img")) showWholePaper(card);
    else if (pressed?.dataset.key) press(card, pressed.dataset);
    else if (pressed) {
      toggle(card, pressed);
      save(card, confirmation(card));
    }
  });
  card.addEventListener("focus", () => {
    if (card.matches(".current")) return;
    document.querySelector(".box.current")?.classList.remove("current");
    card.classList.add("current");
    byId("beside").replaceChildren();
    clearTimeout(besideTimer);
    besideTimer = setTimeout(() => showBeside(card), BESIDE_MS);
  });
}

byId("rubric")?.addEventListener("click", ({ target }) => {
  const [entry, card] = [target.closest("[data-letter]"), document.querySelector(".box.current")];
  if (entry && card) saveAndAdvance(card, { action: "rubric", text: entry.dataset.text });
});
byId("whole")?.addEventListener("click", () => byId("whole").close());
byId("whole")?.addEventListener("keydown", (event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  byId("whole").close();
});
// The next screen must know all entries, and one that failed must not be left behind unseen.
byId("onward")?.addEventListener("click", async (event) => {
  event.preventDefault();
  await queue;
  const failed = cards.find((card) => card.querySelector("[role=alert]") && !card.dataset.warned);
  if (!failed) return location.assign(byId("onward").href);
  failed.dataset.warned = "true";
  focus(failed);
});
byId("onward")?.addEventListener("keydown", ({ key }) => STEPS[key] < 0 && cards.length && focus(cards.at(-1)));
if (byId("boxes").dataset.ahead) fetch(byId("boxes").dataset.ahead).catch(() => null);
addEventListener("beforeunload", (event) => pending && event.preventDefault());
(cards.find(waits) ?? cards[0] ?? byId("onward"))?.focus({ preventScroll: true });
