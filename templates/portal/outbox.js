// Edits that the server has not confirmed. The browser keeps them through a lost connection, a closed tab
// and a new sign-in, and the next page of the same student sends them.
// An edit is { url, stamps, part, values, seen }; `seen` is described in draft_merge.py.

const TIMEOUT_MS = 15000;
const PREFIX = `blattwerk ${document.body.dataset.owner} `;

const keyOf = (edit) => `${PREFIX}${edit.url} ${edit.part} ${edit.seen.page}`;

/** Says whether the browser took it: storage may be full or switched off. */
export function keep(edit) {
  try {
    localStorage.setItem(keyOf(edit), JSON.stringify(edit));
    return true;
  } catch {
    return false;
  }
}

/** Forgets an edit, unless its page has made a later one. */
export function forget(edit) {
  const same = kept().find((each) => keyOf(each) === keyOf(edit));
  if (same && same.seen.edit <= edit.seen.edit) localStorage.removeItem(keyOf(edit));
}

function kept() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => JSON.parse(localStorage.getItem(key)));
  } catch {
    return [];
  }
}

export function formOf(edits, more = {}) {
  const body = new URLSearchParams({ csrf: document.body.dataset.csrf, ...more });
  for (const { part, values, seen } of edits) {
    for (const value of values) body.append(part, value);
    body.append(`seen-${part}`, JSON.stringify(seen));
  }
  return body;
}

/** The server's reply with its `status`, which is 0 if none came. */
export async function post(url, body, timeout = TIMEOUT_MS) {
  try {
    const headers = { Accept: "application/json" };
    const response = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(timeout) });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0 };
  }
}

/** Whether the same request may succeed later: after an outage, a rush or a new sign-in. */
export const mayPass = ({ status }) => [0, 403, 429].includes(status) || status >= 500;

/** Sends what other pages left behind. What the server refuses stays kept, and is returned with the cause. */
export async function sendLeftovers(ownPage) {
  const outcome = { sent: 0, refused: [], failure: null };
  for (const edit of kept().filter((each) => each.seen.page !== ownPage)) {
    const reply = await post(edit.url, formOf([edit], { stamps: edit.stamps, quiet: 1 }));
    if (reply.status === 200) {
      forget(edit);
      outcome.sent += 1;
    } else if (mayPass(reply)) return { ...outcome, failure: reply };
    else outcome.refused.push({ edit, cause: reply.error });
  }
  return outcome;
}
