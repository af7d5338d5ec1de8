// Starts the scripts of the staff's pages.
import { keepDrafts } from "./staff_drafts.js";
import { setUpKeys } from "./staff_keys.js";
import { followResults } from "./staff_results.js";

// A picture opens as large as the window. Another click makes it larger still.
function enlarge(picture) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "zoomed", ariaLabel: picture.alt });
  const close = Object.assign(document.createElement("button"), { textContent: document.body.dataset.close });
  const copy = Object.assign(new Image(), { src: picture.src, alt: picture.alt });
  close.addEventListener("click", () => dialog.close());
  copy.addEventListener("click", () => copy.classList.toggle("whole"));
  dialog.addEventListener("close", () => {
    dialog.remove();
    document.getElementById("points")?.focus({ preventScroll: true });
  });
  dialog.append(close, copy);
  document.body.append(dialog);
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".zoomable :is(img, .zoom)")) enlarge(target.closest(".zoomable").querySelector("img"));
});
keepDrafts();
setUpKeys();
followResults();
