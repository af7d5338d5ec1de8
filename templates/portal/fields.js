// Fields that grow with their text, Tab in code, and a sign on whatever is too wide for the screen.

const INDENT = "    ";
const SCROLLING = `.scroll, p:has(math), pre, .mark dd,
  .option > div, .sentence > div, label.tick > span:last-of-type`;

export function setUpFields() {
  const fitAll = (within) => within.querySelectorAll("textarea, .boxes input").forEach(fit);
  document.addEventListener("input", (event) => event.target.matches("textarea, .boxes input") && fit(event.target));
  document.addEventListener("rewritten", (event) => fitAll(event.target));
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width === innerWidth) return;  // Only a phone's keyboard came or went.
    width = innerWidth;
    for (const each of document.querySelectorAll("textarea")) each.style.height = "";
    fitAll(document);
  });
  fitAll(document);
  document.querySelectorAll("textarea.python").forEach(indentWithTab);
  document.querySelectorAll("input[data-most]").forEach(refuseLargeFiles);
}

function fit(field) {
  if (field.matches("input")) field.style.setProperty("--characters", field.value.length);
  else if (field.scrollHeight > field.clientHeight) field.style.height = `${field.scrollHeight + 4}px`;
}

/** Tab indents, Shift+Tab takes that back, and a new line keeps the indent. After Escape, Tab leaves the field. */
function indentWithTab(field) {
  let mayLeave = false;
  // Someone who only tabs through the page is not held up.
  document.addEventListener("keydown", ({ key, target }) => {
    if (target !== field) mayLeave = key === "Tab";
  });
  // Unlike setting the value, this keeps the browser's undo history.
  const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);
  for (const name of ["input", "pointerdown"]) field.addEventListener(name, () => { mayLeave = false; });
  field.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
    if (event.key === "Escape" || event.key.startsWith("Arrow")) mayLeave = event.key === "Escape";
    const { value, selectionStart: start, selectionEnd: end } = field;
    const lineStart = value.slice(0, start).lastIndexOf("\n") + 1, before = value.slice(lineStart, start);
    if (event.key === "Enter") {
      event.preventDefault();
      type(`\n${before.match(/^ */)[0]}${before.trimEnd().endsWith(":") ? INDENT : ""}`);
    } else if (event.key === "Tab" && !mayLeave) {
      event.preventDefault();
      if (start === end && !event.shiftKey) return type(INDENT);
      const lineEnd = `${value}\n`.indexOf("\n", Math.max(start, end - 1)), lines = value.slice(lineStart, lineEnd);
      const changed = event.shiftKey ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^/gm, INDENT);
      if (changed === lines) return;
      field.setSelectionRange(lineStart, lineEnd);
      type(changed);
      if (start !== end) field.setSelectionRange(lineStart, lineStart + changed.length);
    }
  });
}

function refuseLargeFiles(input) {
  input.addEventListener("change", () => {
    input.setCustomValidity(input.files[0]?.size > Number(input.dataset.most) ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

/** What scrolls sideways says so in words, and the keyboard can reach it. */
export function markOverflow() {
  const main = document.querySelector("main"), hints = new WeakMap();
  const text = document.querySelector("[data-wider]").dataset.wider;
  let isPlanned = false;

  function mark() {
    isPlanned = false;
    for (const each of main.querySelectorAll(SCROLLING)) {
      const isWide = each.scrollWidth > each.clientWidth + 2 && getComputedStyle(each).overflowX === "auto";
      if (isWide === hints.has(each)) continue;
      if (isWide) {
        const hint = document.createElement(each.matches("dd") ? "dd" : "small");
        hints.set(each, Object.assign(hint, { className: "wider", textContent: text }));
        each.after(hint);
        each.setAttribute("tabindex", 0);
      } else {
        hints.get(each).remove();
        hints.delete(each);
        each.removeAttribute("tabindex");
      }
    }
  }

  function plan() {
    if (!isPlanned) requestAnimationFrame(mark);
    isPlanned = true;
  }

  new MutationObserver(plan).observe(main, { childList: true, subtree: true });
  new ResizeObserver(plan).observe(main);
  main.addEventListener("input", plan);
  document.fonts.ready.then(plan);
}
