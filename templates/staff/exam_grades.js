// The distribution follows the limits while they are moved. The server works it out, and saves nothing.
const byId = (id) => document.getElementById(id);
const form = byId("limits");
const fields = [...form.querySelectorAll("[name=limit]")];
let [isAsking, isStale] = [false, false];

async function follow() {
  byId("limits-moved").hidden = fields.every((field) => field.value === field.defaultValue);
  byId("outcome").removeAttribute("data-live"); // It would go back to the saved limits.
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  while (isStale) {
    isStale = false;
    const query = new URLSearchParams(fields.map((field) => ["limit", field.value]));
    const address = `${form.dataset.address.split("?")[0]}?${query}`;
    const answer = await fetch(address).then((response) => response.json()).catch(() => ({ error: form.dataset.gone }));
    byId("limits-trouble").textContent = answer.error ?? "";
    byId("outcome").classList.toggle("outdated", !answer.html);
    if (answer.html) byId("outcome").innerHTML = answer.html;
  }
  isAsking = false;
}

form.addEventListener("input", ({ target }) => {
  for (const twin of target.parentElement.querySelectorAll("input")) if (twin !== target) twin.value = target.value;
  follow();
});
form.addEventListener("click", ({ target }) => {
  if (!target.dataset.step) return;
  for (const field of fields) {
    field.value = field.previousElementSibling.value = +(Number(field.value) + Number(target.dataset.step)).toFixed(6);
  }
  follow();
});
