// What is typed and not yet saved outlasts leaving the page, for as long as the tab is open.

function keepDraft(form) {
  const fields = [...form.querySelectorAll("input[type=text], textarea")];
  const about = [...form.querySelectorAll("[type=hidden]:not([name=csrf], [name=offered])")];
  const key = `draft ${location.pathname.replace(/\/answers\/\w+/, "")} ${about.map((field) => field.value)}`;
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  const restored = fields.filter((field) => field.name in draft && field.value !== draft[field.name]);
  for (const field of restored) field.value = draft[field.name];
  if (restored.length) {
    const textContent = document.body.dataset.kept;
    form.prepend(Object.assign(document.createElement("p"), { className: "notice warn kept", textContent }));
    // Points that were picked from the rubric are as old as the rubric that was shown then.
    if (form.elements.offered) form.elements.offered.value += ` ${draft.offered}`;
  }
  form.addEventListener("input", () => {
    const typed = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    sessionStorage.setItem(key, JSON.stringify({ ...typed, offered: form.elements.offered?.value }));
  });
  form.addEventListener("reset", () => {
    sessionStorage.removeItem(key);
    form.querySelector(".kept")?.remove();
  });
  form.addEventListener("submit", () => sessionStorage.setItem("sent", key));
}

export function keepDrafts() {
  // After a save, and after a refusal that quotes what was typed, the draft has done its job.
  if (document.querySelector("#saved, form .notice.bad")) sessionStorage.removeItem(sessionStorage.getItem("sent"));
  sessionStorage.removeItem("sent");
  document.querySelectorAll("form[data-draft]").forEach(keepDraft);
}
