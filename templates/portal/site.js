// Starts the scripts that a page needs. Every form also works without them.
import { watchClock } from "./clock.js";
import { watchDraft } from "./draft.js";
import { markOverflow, setUpFields } from "./fields.js";
import { setUpOrder } from "./order.js";
import { sendLeftovers } from "./outbox.js";
import { watchPreviews } from "./parts.js";

const answers = document.getElementById("answers");

document.querySelectorAll(".order").forEach(setUpOrder);
setUpFields();
markOverflow();
document.querySelectorAll("#clock").forEach(watchClock);
if (answers?.dataset.draft) watchDraft(answers);
else if (document.body.dataset.owner) {
  // This page says how each sheet stands, which what was just sent may have changed.
  sendLeftovers().then(({ sent }) => sent && !answers && location.reload());
}
if (answers?.dataset.previews) watchPreviews(answers);
