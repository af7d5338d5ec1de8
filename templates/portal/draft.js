// Keeps a sheet's page and the team's draft in step: sends each edit, and shows what others have saved.
import { forget, formOf, keep, mayPass, post, sendLeftovers } from "./outbox.js";
import { PAUSE_MS, Part } from "./parts.js";

const LONGEST_MS = 2000;  // between saves, while typing goes on
const RETRY_MS = 3000;
const IDLE_MS = 300000;  // without a change by anybody, after which the page asks less often
const IDLE_FOLLOW_MS = 20000;
const SLOW_MS = 300000;  // for a file, a plot or a check

export function watchDraft(form) {
  const draft = new Draft(form);

  form.addEventListener("input", ({ target }) => {
    if (target.type === "file") sendFiles(target, draft);
    else draft.edited(target.closest("[data-part]")?.dataset.part);
  });
  form.addEventListener("focusout", () => setTimeout(() => draft.catchUp()));
  // Enter in a field saves and stays. Only the button hands in.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input:not([type=file])")) {
      event.preventDefault();
      draft.sync();
    }
  });
  for (const each of document.querySelectorAll("#answers, #upload")) submitAfterSync(each, draft);

  for (const button of form.querySelectorAll("button[name=plot]")) button.hidden = false;

  addEventListener("online", () => draft.sync());
  addEventListener("focus", () => draft.sync());
  document.addEventListener("visibilitychange", () => (document.hidden ? draft.sendBeacon() : draft.sync()));
  addEventListener("beforeunload", (event) => {
    if (draft.filesUnderWay || (draft.pending.size && !draft.isKept)) event.preventDefault();
  });
  // A page that comes with a refusal holds what was not saved.
  for (const [name, part] of draft.parts) {
    if (!form.querySelector(".closed") && String(part.values) !== String(part.seen.values)) draft.edited(name);
  }
  draft.sync();
}

/** A form leaves the page only once the server is known to be there, and only once for a double tap. */
function submitAfterSync(form, draft) {
  let state = "idle";
  addEventListener("pageshow", () => { state = "idle"; });
  form.addEventListener("submit", async (event) => {
    if (state === "cleared") return;
    event.preventDefault();
    const button = event.submitter;
    if (button?.name === "check") return check(button, draft);
    if (["choose", "remove", "hint"].includes(button?.name)) return draft.sync({ [button.name]: button.value });
    if (button?.name === "plot") return showPlot(button, draft);
    if (button?.value === "save") return draft.sync();
    if (state !== "idle") return;
    state = "waiting";
    const reply = await draft.sync({ quiet: 1 });
    if (reply.status === 0 || reply.status === 403) {
      state = "idle";
      const trouble = `${draft.texts.notHandedIn} ${draft.trouble(reply)}`;
      form.querySelector("#upload-trouble")?.replaceChildren(trouble);
      return draft.say(trouble, true);
    }
    state = "cleared";
    form.requestSubmit(button);
    state = "sent";
    setTimeout(() => { state = "idle"; }, RETRY_MS);  // The student may have stopped the page from loading.
  });
}

/** Each file goes in a request of its own. They are too large for the browser to keep, so a failure is told. */
function sendFiles(input, draft) {
  const trouble = input.closest("[data-part]").querySelector(".file-trouble"), { texts } = draft;
  const refuse = (file, cause) => trouble.append(`${file.name}: ${cause} `);
  trouble.replaceChildren();
  for (const file of [...input.files]) {
    if (file.size > Number(texts.most)) {
      refuse(file, texts.tooLarge);
      continue;
    }
    draft.filesUnderWay += 1;
    draft.say(texts.saving);
    draft.enqueue(async () => {
      const body = new FormData();
      for (const [name, value] of draft.body([], {})) body.append(name, value);
      body.append(input.name, file);
      const reply = await post(texts.draft, body, SLOW_MS);
      draft.filesUnderWay -= 1;
      if (reply.status !== 200) refuse(file, reply.error ?? texts.fileLost);
    });
  }
  input.value = "";
  draft.sync();
}

/** Code may take a while to run, so the button says that it is busy and takes no second tap. */
async function check(button, draft) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  await draft.sync({ check: button.value });
  button.ariaDisabled = null;
}

async function showPlot(button, draft) {
  const figure = button.closest("[data-part]").querySelector(".drawn");
  if (figure.ariaBusy === "true") return;
  figure.ariaBusy = "true";
  figure.textContent = "…";
  await draft.sync();
  const reply = await post(button.dataset.url, formOf([], { plot: button.value }), SLOW_MS);
  if (reply.html) figure.innerHTML = reply.html;
  else figure.textContent = draft.trouble(reply);
  figure.ariaBusy = "false";
}

class Draft {
  constructor(form) {
    this.form = form;
    this.texts = form.dataset;
    this.parts = Part.all(form);
    this.version = form.dataset.version;
    this.standing = form.dataset.standing;
    this.page = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.edits = 0;
    this.pending = new Map();  // edits that are not confirmed, by part
    this.behind = new Map();  // what the server has for parts in which somebody is still typing a rival
    this.activeAt = Date.now();
    this.isKept = true;
    this.filesUnderWay = 0;
    this.hasLeftovers = true;
    this.queue = Promise.resolve();
  }

  edited(name) {
    const part = this.parts.get(name);
    if (!part) return;
    part.seen = { ...part.seen, page: this.page, edit: ++this.edits };
    part.element.querySelector(".drawn")?.replaceChildren();
    this.behind.delete(name);
    this.remember(part);
    if (!this.isInTrouble) this.say(this.texts.saving);
    this.waitingSince ||= Date.now();
    this.schedule(Math.min(PAUSE_MS, this.waitingSince + LONGEST_MS - Date.now()));
  }

  remember(part) {
    const stamps = this.form.elements.stamps.value;
    const edit = { url: this.texts.draft, stamps, part: part.name, values: part.values, seen: part.seen };
    this.pending.set(part.name, edit);
    this.isKept = keep(edit);
  }

  schedule(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (document.hidden && !this.pending.size) || this.sync(), delay);
  }

  /** Sends what is pending and fetches what is new, after any exchange that is under way. */
  sync(more = {}) {
    clearTimeout(this.timer);
    return this.enqueue(() => this.exchange(more));
  }

  enqueue(task) {
    return (this.queue = this.queue.then(task, task));
  }

  async exchange(more) {
    this.waitingSince = 0;
    const failure = this.hasLeftovers && (await this.sendLeftovers());
    const edits = [...this.pending.values()];
    const reply = failure || (await post(this.texts.draft, this.body(edits, more), more.check && SLOW_MS));
    if (reply.status === 200) this.receive(edits, reply);
    else this.say(this.trouble(reply), true);
    const isDue = reply.status === 200 ? this.pending.size && PAUSE_MS : mayPass(reply) && RETRY_MS;
    const isIdle = Date.now() - this.activeAt > IDLE_MS;
    this.schedule(isDue || Math.max(1000 * this.texts.followSeconds, isIdle ? IDLE_FOLLOW_MS : 0));
    return reply;
  }

  body(edits, more) {
    const { version, standing } = this;
    return formOf(edits, { stamps: this.form.elements.stamps.value, version, standing, ...more });
  }

  /** A phone may drop a hidden page without a further word. */
  sendBeacon() {
    if (this.pending.size) navigator.sendBeacon(this.texts.draft, this.body(this.pending.values(), { quiet: 1 }));
  }

  async sendLeftovers() {
    const { refused, failure } = await sendLeftovers(this.page);
    if (failure) return failure;
    this.hasLeftovers = false;
    for (const { edit, cause } of refused.filter((each) => each.edit.url === this.texts.draft)) {
      const note = document.getElementById("leftover").content.firstElementChild.cloneNode(true);
      note.querySelector("span").textContent = cause;
      note.querySelector("pre").textContent = edit.values.join("; ");
      note.querySelector("a").addEventListener("click", (event) => {
        event.preventDefault();
        forget(edit);
        note.remove();
      });
      (this.parts.get(edit.part)?.element ?? this.form).append(note);
    }
    return null;
  }

  receive(edits, reply) {
    for (const edit of edits) this.confirm(edit, reply.parts[edit.part]);
    for (const [name, saved] of Object.entries(reply.parts)) {
      this.parts.get(name)?.show(saved.notes);
      if (this.parts.has(name) && !this.pending.has(name)) this.behind.set(name, saved);
    }
    for (const [name, html] of Object.entries(reply.help)) this.parts.get(name)?.showHelp(html);
    this.catchUp();
    if (reply.version !== Number(this.version)) this.activeAt = Date.now();
    this.version = reply.version;
    this.standing = reply.standing;
    for (const [id, html] of Object.entries(reply.sections)) {
      const section = document.getElementById(id);
      if (section) section.innerHTML = html;
    }
    // The draft is now on other numbers than the page shows, or an extension has opened the sheet again.
    const isOutdated = reply.isOutdated || (reply.isOpen && !document.getElementById("saving"));
    if (isOutdated && !this.pending.size) return location.assign(this.form.getAttribute("action"));
    const isContested = Boolean(this.form.querySelector(".rivals button"));
    if (this.pending.size) this.say(this.texts.saving);
    else this.say(isContested ? this.texts.contested : reply.state, isContested);
  }

  confirm(edit, saved) {
    const part = this.parts.get(edit.part);
    if (this.pending.get(edit.part) === edit) {
      this.pending.delete(edit.part);
      forget(edit);
    } else if (!saved?.rivalPages.includes(this.page)) {
      // Typing went on, from what the server now has.
      part.seen = { ...part.seen, values: edit.values };
      this.remember(part);
    }
  }

  /** Puts the saved values into the fields, but not under the fingers of someone who is typing a rival. */
  catchUp() {
    for (const [name, saved] of this.behind) {
      const part = this.parts.get(name);
      const isRival = saved.rivalPages.includes(this.page) && part.isBeingTyped;
      part.show({ preview: isRival ? "" : saved.notes.preview });  // It reads the saved values, not the rival.
      if (isRival) continue;
      part.values = saved.values;
      part.seen = { values: saved.values, version: saved.version };
      this.behind.delete(name);
    }
  }

  trouble(reply) {
    const cause = reply.error ?? this.texts.offline;
    if (!this.pending.size) return cause;
    return `${cause} ${!this.isKept ? this.texts.keepOpen : mayPass(reply) ? this.texts.kept : ""}`;
  }

  say(text, isTrouble = false) {
    const line = document.getElementById("saving");
    this.isInTrouble = isTrouble;
    if (!line) return;
    if (line.textContent !== text) line.textContent = text;
    line.classList.toggle("bad", isTrouble);
  }
}
