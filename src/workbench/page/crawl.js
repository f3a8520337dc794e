// The diagnosis of the crawl and the suggested changes. Each is asked for only while a view that uses it is shown.

import { attempt, element, onClick } from "./dom.js";
import * as editor from "./editor.js";
import * as figures from "./figures.js";
import { Panel } from "./panel.js";
import { draft } from "./saving.js";
import { ask } from "./transport.js";
import * as views from "./views.js";

/** Milliseconds without a keystroke before the suggestions are asked for. */
const PAUSE = 250;

const diagnosis = new Panel("diagnosis", ["diagnosis", "repairs", "unmended"]);
const suggestions = new Panel("suggestions", ["suggestions"]);
const policies = new Panel("policies", ["policies"]);

/** @type {string | undefined} The family of URLs that the user came from the picture to see the rules for. */
let wantedFamily;

/** @returns {void} */
function showWantedOffer() {
  if (suggestions.isStale || wantedFamily === undefined) return;
  const offers = [.../** @type {NodeListOf<HTMLElement>} */ (element("suggestions").querySelectorAll(".offer"))];
  offers.find((offer) => offer.dataset.family === wantedFamily)?.focus();
  wantedFamily = undefined;
}

/**
 * Asks for whatever is in sight and out of date. What stands beside the draft waits for its figures.
 * @returns {void}
 */
function refresh() {
  const view = views.current();
  const showsChoices = view === "change" && !figures.areUpdating();
  if (showsChoices && policies.isDue) policies.ask({}, PAUSE);
  if (!views.hasTraffic()) return;
  const showsDiagnosis = view === "crawl" || (view !== "followup" && !figures.areUpdating());
  if (showsDiagnosis && diagnosis.isDue) diagnosis.ask({}, 0);
  if (showsChoices && suggestions.isDue) suggestions.ask({}, PAUSE).then(showWantedOffer);
}

/**
 * Drops what was worked out from other files than there are now.
 * @returns {void}
 */
export function inputsChanged() {
  for (const panel of [diagnosis, suggestions, policies]) panel.clear();
  refresh();
}

/**
 * Lets robolog edit the draft.
 * @param {string} call
 * @param {object} about
 * @returns {Promise<void>}
 */
async function edit(call, about) {
  const before = draft();
  /** @type {{text: string, summary: string}} */
  const edited = await ask(call, { ...before, ...about });
  if (editor.text() !== before.text) throw new Error("The draft changed meanwhile, so it was left as it is. Try again.");
  editor.apply(edited.text, edited.summary);
}

editor.events.addEventListener("change", () => {
  for (const panel of [suggestions, policies]) panel.outdate();
  // An edit does not change the diagnosis, but one that is still being made would hold up the figures.
  if (diagnosis.isStale) diagnosis.outdate();
});
figures.events.addEventListener("done", refresh);
views.events.addEventListener("change", refresh);
onClick("[data-splices]", (button) => editor.apply(editor.spliced(JSON.parse(button.dataset.splices ?? "[]"))));
onClick("[data-policy]", (button) => attempt(() => edit("policy", { purposes: JSON.parse(button.dataset.policy ?? "[]") })));
onClick("#tidy", () => attempt(() => edit("tidy", {})));
onClick("#to-policies", () => {
  element("policies").scrollIntoView();
  element("policies").focus({ preventScroll: true });
});
onClick("[data-show]", (button) => {
  wantedFamily = button.dataset.show;
  showWantedOffer();
});
