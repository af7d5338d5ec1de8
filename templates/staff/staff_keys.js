// Marking by keyboard. docs/review.md lists the keys.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const isPlain = (event) => !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
const isReplaced = (field) => field.selectionStart === 0 && field.selectionEnd === field.value.length;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

// In the points field, a slash is part of a fraction only after a whole number that it does not replace.
function isTyping(target) {
  if (target.id === "points") return /^\d+$/.test(target.value) && !isReplaced(target);
  return target.matches("input, textarea, select");
}

// On every page: / searches, and the arrows walk through a list.
function onPageKey(event) {
  const { key, target } = event;
  if (!isPlain(event) || isTyping(target)) return;
  const rows = all("a.row");
  if (key === "/") {
    byId("search").focus();
    byId("search").select();
  } else if (key in STEPS && rows.length) {
    rows[Math.max(0, rows.indexOf(target) + STEPS[key])]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function takeDecisions(form) {
  const [points, comment, reusable] = [byId("points"), byId("comment"), all("#reuse button")];
  const fields = all("#decision .fields :is(input, textarea)");
  const isEdited = () => fields.some((field) => field.value !== field.defaultValue);
  let isSent = false;

  function focusPoints() {
    points.focus({ preventScroll: true });
    points.select();
  }
  function move(address) {
    if (address && !isEdited()) location.assign(address);
  }
  function reuse(button) {
    comment.value = button.dataset.comment;
    points.value = button.dataset.points || points.value;
    form.dispatchEvent(new Event("input"));
    focusPoints();
  }
  function onKey(event) {
    const { key, target } = event;
    const offered = reusable.filter((button) => !button.hidden);
    // A letter within a word that was typed by mistake picks nothing.
    const mayPick = target === points && (isReplaced(points) || /^[\d.,]*$/.test(points.value));
    const lettered = mayPick && reusable.find((button) => button.dataset.key === key);
    if (key === "Enter" && !event.shiftKey && fields.includes(target)) {
      if (event.repeat) return true; // A key that is held down decides nothing unseen.
      if (isEdited() || form.dataset.refused) form.requestSubmit();
      else move(form.dataset.next || byId("home").href);
    } else if (key === "Escape") {
      form.reset();
      focusPoints();
    } else if (target === points && key in STEPS) {
      move(key === "ArrowUp" ? form.dataset.previous : form.dataset.next);
    } else if (lettered) {
      reuse(lettered);
    } else if (key in STEPS && offered.includes(target)) {
      (offered[offered.indexOf(target) + STEPS[key]] ?? comment).focus();
    } else if (key === "ArrowDown" && target === comment && comment.selectionStart === comment.value.length) {
      offered[0]?.focus();
    } else {
      return false;
    }
    return true;
  }

  form.addEventListener("keydown", (event) => {
    if (isPlain(event) && onKey(event)) event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    if (isSent) event.preventDefault();
    isSent = true;
    byId("status").textContent = byId("status").dataset.saving;
  });
  addEventListener("pageshow", () => (isSent = false));
  comment.addEventListener("input", () => {
    const wanted = comment.value.trim().toLowerCase();
    for (const button of reusable) {
      button.hidden = wanted ? !button.dataset.comment.toLowerCase().includes(wanted) : !button.dataset.key;
    }
  });
  for (const button of reusable) button.addEventListener("click", () => reuse(button));
  focusPoints();
}

export function setUpKeys() {
  document.addEventListener("keydown", onPageKey);
  if (byId("decision")) takeDecisions(byId("decision"));
}
