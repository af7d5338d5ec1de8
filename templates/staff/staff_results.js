// Marks, totals and lists follow the results, whoever changes them: each [data-live] is fetched again.
const byId = (id) => document.getElementById(id);
const BUSY_MS = 700;
const QUIET_MS = 2000;

async function refresh() {
  const address = byId("decision")?.getAttribute("action") ?? document.body.dataset.address;
  const response = await fetch(address, { headers: { "X-Refresh": "1" } });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.getAttribute("href");
  for (const element of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(element.id);
    if (next && !next.isEqualNode(element)) element.replaceWith(next);
  }
  if (focused && document.activeElement === document.body) {
    [...document.querySelectorAll("main a")].find((link) => link.getAttribute("href") === focused)?.focus();
  }
}

async function watch(shown) {
  const line = byId("status");
  let [progress, trouble] = [shown, ""];
  try {
    const response = await fetch(line.dataset.address);
    if (!response.ok) throw new Error(response.statusText);
    const answer = await response.json();
    if (shown.behind !== answer.behind || shown.version !== answer.version) await refresh();
    [progress, trouble] = [answer, answer.error];
  } catch {
    trouble = line.dataset.gone;
  }
  const said = trouble ? "" : progress.behind ? line.dataset.updating : line.dataset.current;
  if (line.textContent !== said) line.textContent = said;
  if (byId("trouble").textContent !== trouble) byId("trouble").textContent = trouble;
  byId("trouble").hidden = !trouble;
  const again = () => (document.hidden ? setTimeout(again, BUSY_MS) : watch(progress));
  setTimeout(again, progress.behind && !trouble ? BUSY_MS : QUIET_MS);
}

export function followResults() {
  const line = byId("status");
  if (line) watch({ behind: line.dataset.behind === "true", version: line.dataset.version });
}
