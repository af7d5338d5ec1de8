// One part of a sheet in the page: what its fields hold, and the notes below them.
import { formOf, post } from "./outbox.js";

export const PAUSE_MS = 350;  // after the last key

const isTick = (field) => field.type === "checkbox" || field.type === "radio";

export class Part {
  constructor(element) {
    this.element = element;
    this.name = element.dataset.part;
    this.fields = [...element.querySelectorAll(`[name="${this.name}"]`)];
    this.shown = {};
  }

  static all(form) {
    return new Map([...form.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, new Part(each)]));
  }

  get values() {
    return this.fields.filter((each) => !isTick(each) || (each.checked && each.value)).map((each) => each.value);
  }

  set values(values) {
    this.fields.forEach((field, place) => {
      if (isTick(field)) field.checked = values.includes(field.value);
      else if (field.value !== values[place]) rewrite(field, values[place]);
    });
    this.element.dispatchEvent(new Event("rewritten", { bubbles: true }));
  }

  /** What the page last had from the server. It is in the form, which carries it without this script too. */
  get seen() {
    return JSON.parse(this.element.querySelector(".seen").value);
  }

  set seen(seen) {
    this.element.querySelector(".seen").value = JSON.stringify(seen);
  }

  get isBeingTyped() {
    return this.fields.some((field) => field === document.activeElement && field.selectionStart !== null);
  }

  /** `notes` holds HTML by class. The server has escaped it, and the page's policy would run no script in it. */
  show(notes) {
    for (const [name, html] of Object.entries(notes)) {
      if (this.shown[name] !== html) this.element.querySelector(`.${name}`).innerHTML = this.shown[name] = html;
    }
  }

  /** Hints and checks. Their buttons are left alone unless something has changed, and keep the focus. */
  showHelp(html) {
    const help = this.element.querySelector(".help"), fresh = document.createElement("div");
    fresh.innerHTML = html;
    if (!help || help.innerHTML === fresh.innerHTML) return;
    const focused = help.contains(document.activeElement) && document.activeElement.name;
    help.replaceChildren(...fresh.childNodes);
    if (!focused) return;
    help.tabIndex = -1;  // It takes the focus from a button that is gone, so that Tab goes on from here.
    (help.querySelector(`button[name="${focused}"]`) ?? help).focus({ preventScroll: true });
  }
}

/** Replaces a field's text, and leaves the caret in the text that it stood in. */
function rewrite(field, text) {
  const old = field.value, caret = field.selectionStart;
  field.value = text;
  if (field !== document.activeElement || typeof caret !== "number") return;
  const place = text.startsWith(old.slice(0, caret)) ? caret : Math.max(0, caret + text.length - old.length);
  field.setSelectionRange(place, place);
}

/** For practice, which shows how an answer is read and saves nothing. */
export function watchPreviews(form) {
  for (const part of Part.all(form).values()) {
    let timer, latest;
    part.element.addEventListener("input", () => {
      part.element.querySelector(".mark")?.remove();
      clearTimeout(timer);
      timer = setTimeout(async () => {
        const edit = { part: part.name, values: part.values, seen: part.seen };
        const request = (latest = post(form.dataset.previews, formOf([edit])));
        const reply = await request;
        if (request === latest && reply.parts) part.show(reply.parts[part.name].notes);
      }, PAUSE_MS);
    });
  }
}
