// The last view: the weekly check, or the follow-up of a deploy.

import { element } from "./dom.js";
import * as editor from "./editor.js";
import { Panel } from "./panel.js";
import * as views from "./views.js";

const form = /** @type {HTMLFormElement} */ (element("subject"));
const lookBack = new Panel("followup", ["look-back"]);

/** @returns {{subject: string, shipped: string}} */
export function chosenSubject() {
  return { subject: form.subject.value, shipped: form.shipped.value };
}

/** @returns {void} */
function refresh() {
  for (const hint of /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll("[data-subject]"))) {
    hint.hidden = hint.dataset.subject !== form.subject.value;
  }
  if (views.current() === "followup" && views.hasTraffic() && lookBack.isDue) lookBack.ask(chosenSubject(), 0);
}

/**
 * Drops the answer, which was for other files or for another question.
 * @returns {void}
 */
export function inputsChanged() {
  lookBack.clear();
  refresh();
}

/**
 * Chooses what to check, and forgets the day of the deploy.
 * @param {"week" | "live"} subject
 * @returns {void}
 */
export function choose(subject) {
  form.reset();
  form.subject.value = subject;
}

form.addEventListener("change", inputsChanged);
form.addEventListener("submit", (event) => event.preventDefault());
editor.events.addEventListener("change", () => form.subject.value === "draft" && inputsChanged());
views.events.addEventListener("change", refresh);
