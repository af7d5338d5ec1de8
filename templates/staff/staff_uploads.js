// Large files go up in pieces before their form, which then only names the upload.
const MB = 2 ** 20;
const TRIES = 5;

async function sendPiece(form, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ csrf: form.elements.csrf.value, ...fields })) body.append(name, value);
  for (let tried = 1; tried <= TRIES; tried++) {
    const response = await fetch(form.dataset.pieces, { method: "POST", body }).catch(() => null);
    if (response?.ok) return;
    if (response && response.status < 429) break;
    await new Promise((resolve) => setTimeout(resolve, 2000 * tried));
  }
  throw new Error(form.dataset.failed);
}

async function sendInPieces(form, files, bar) {
  const random = crypto.getRandomValues(new Uint8Array(16));
  const upload = [...random].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const size = form.dataset.pieceMb * MB;
  for (const [number, { field, file }] of files.entries()) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += size) {
      const piece = file.slice(offset, offset + size);
      await sendPiece(form, { upload, field, number, name: file.name, offset, piece });
      bar.value += piece.size;
    }
  }
  return upload;
}

async function onSubmit(event) {
  const form = event.target;
  const inputs = [...form.querySelectorAll("[type=file]:enabled")];
  const files = inputs.flatMap((input) => [...input.files].map((file) => ({ field: input.name, file })));
  const total = files.reduce((sum, { file }) => sum + file.size, 0);
  const isTooLarge = total > form.dataset.mostMb * MB || files.length > form.dataset.mostFiles;
  if (!isTooLarge && total <= form.dataset.pieceMb * MB) return;
  event.preventDefault();
  if (form.querySelector("progress")) return;
  form.querySelector(".notice")?.remove();
  const bar = Object.assign(document.createElement("progress"), { max: total, value: 0, ariaLabel: form.dataset.sending });
  form.append(bar);
  try {
    if (isTooLarge) throw new Error(form.dataset.tooLarge);
    const value = await sendInPieces(form, files, bar);
    const upload = Object.assign(document.createElement("input"), { type: "hidden", name: "upload", value });
    form.append(upload);
    for (const input of inputs) input.disabled = true;
    form.requestSubmit(event.submitter);
    for (const input of inputs) input.disabled = false;
    upload.remove();
  } catch ({ message: textContent }) {
    form.append(Object.assign(document.createElement("p"), { className: "notice bad kept", role: "alert", textContent }));
  }
  bar.remove();
}

for (const form of document.querySelectorAll("form[data-pieces]")) form.addEventListener("submit", onSubmit);
