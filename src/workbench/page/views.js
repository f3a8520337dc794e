// The page's four views, one for each of the user's questions. The address names the view, so Back and a reload work.

import { element, onClick } from "./dom.js";

const NAMES = ["crawl", "change", "safe", "followup"];

/** Sends `change` when another view is shown. */
export const events = new EventTarget();

let isReady = false;

/** @returns {string} */
export function current() {
  return document.body.dataset.view ?? NAMES[0];
}

/** @returns {boolean} Whether the address names a view, as it does after a reload. */
export function isNamed() {
  return NAMES.includes(location.hash.slice(1));
}

/** @returns {boolean} Whether all of the traffic has been read. */
export function hasTraffic() {
  return isReady;
}

/** @returns {void} */
function showNamed() {
  const name = isNamed() ? location.hash.slice(1) : NAMES[0];
  if (name === document.body.dataset.view) return;
  document.body.dataset.view = name;
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-in]"))) {
    part.hidden = !part.dataset.in?.split(" ").includes(name);
  }
  for (const link of element("views").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  scrollTo(0, 0);
  events.dispatchEvent(new Event("change"));
}

/**
 * Shows a view. Back returns to the one before only if the user asked for this one.
 * @param {string} name
 * @param {"pushState" | "replaceState"} [step]
 * @returns {void}
 */
export function show(name, step = "pushState") {
  if (location.hash !== `#${name}`) history[step](null, "", `#${name}`);
  showNamed();
}

/**
 * Says why there are no figures or, with no reason, that there can be some.
 * @param {string} reason
 * @returns {void}
 */
export function waitFor(reason) {
  isReady = reason === "";
  element("waiting").textContent = reason;
  element("waiting").hidden = isReady;
  document.body.classList.toggle("no-traffic", !isReady);
}

onClick("[data-go]", (button) => show(button.dataset.go ?? ""));
addEventListener("hashchange", showNamed);
showNamed();
