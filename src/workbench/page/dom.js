// The few things that every part of the page does with elements.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export function field(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/**
 * An element with some text, which stays text.
 * @param {string} tag
 * @param {string} text
 * @param {string} [className]
 * @returns {HTMLElement}
 */
export function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * The one place where a string becomes markup. It must come from the library's templates, which escape every value.
 * @param {string} id
 * @param {string} html
 * @returns {void}
 */
export function fill(id, html) {
  element(id).innerHTML = html;
  enhanceTables(element(id));
}

/**
 * Calls `act` for a click on any element that matches, also on one that is added later.
 * @param {string} selector
 * @param {(target: HTMLElement, event: MouseEvent) => unknown} act
 * @returns {void}
 */
export function onClick(selector, act) {
  addEventListener("click", (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (target instanceof HTMLElement) act(target, event);
  });
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * It is shown in the bar, which is always in sight.
 * @param {unknown} error
 * @returns {void}
 */
export function showProblem(error) {
  element("problem").firstElementChild?.replaceChildren(messageOf(error));
  element("problem").hidden = false;
}

/**
 * Does what the user asked for, or says why it failed.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<void>}
 */
export async function attempt(work) {
  element("problem").hidden = true;
  await work().catch(showProblem);
}

// A button of the class `act` changes the page under the pointer, so the second half of a double click would land on
// whatever has moved there, such as the next fix.
let hasJustActed = false;
for (const name of /** @type {const} */ (["mousedown", "click"])) {
  /** @type {(event: MouseEvent) => void} */
  const swallowRepeat = (event) => {
    if (event.detail > 1 && hasJustActed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (name === "click") {
      hasJustActed = event.target instanceof Element && event.target.closest(".act") !== null;
    }
  };
  addEventListener(name, swallowRepeat, { capture: true });
}

onClick("#problem button", () => {
  element("problem").hidden = true;
});
