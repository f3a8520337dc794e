// The draft: its text, its history, and the line that is selected.
//
// The history is the page's own, as a browser forgets its undo steps whenever a script sets the text.

import { element, onClick } from "./dom.js";

/** Typing within so many milliseconds of the last keystroke is one step. */
const PAUSE = 700;
const MOST_STEPS = 200;

/** @typedef {{text: string, caret: number}} Step */
/** @typedef {{start: number, removed: number, lines: string[]}} Splice */

const area = /** @type {HTMLTextAreaElement} */ (element("draft"));
/** @type {Step[]} */
const past = [];
/** @type {Step[]} */
const future = [];
/** @type {Step} */
let present = { text: "", caret: 0 };
let lastTyped = Number.NEGATIVE_INFINITY;
/** @type {number | null} */
let selected = null;

/** Sends `change` when the text has changed, and `select` when another line is selected. */
export const events = new EventTarget();

/** @returns {string} */
export function text() {
  return present.text;
}

/** @returns {boolean} Whether there is no text, and none that Undo or Redo could bring back. */
export function isUnused() {
  return present.text === "" && past.length === 0 && future.length === 0;
}

/** @returns {number | null} */
export function selectedLine() {
  return selected;
}

/** @returns {void} */
function changed() {
  const lines = present.text.split("\n").length;
  if (area.style.getPropertyValue("--lines") !== String(lines)) {
    area.style.setProperty("--lines", String(lines));
    element("numbers").textContent = Array.from({ length: lines }, (_, index) => index + 1).join("\n");
  }
  element("undo").toggleAttribute("disabled", past.length === 0);
  element("redo").toggleAttribute("disabled", future.length === 0);
  events.dispatchEvent(new Event("change"));
}

/**
 * @param {Step} step
 * @returns {void}
 */
function show(step) {
  area.value = step.text;
  area.setSelectionRange(step.caret, step.caret);
  present = { text: area.value, caret: step.caret };
  lastTyped = Number.NEGATIVE_INFINITY;
  changed();
  if (selected !== null) select(lineAtCaret());
}

/** @returns {void} */
function remember() {
  past.push(present);
  past.splice(0, past.length - MOST_STEPS);
  future.length = 0;
}

/**
 * Sets a text that the user did not make, and so cannot undo.
 * @param {string} first
 * @returns {void}
 */
export function start(first) {
  past.length = 0;
  future.length = 0;
  show({ text: first, caret: 0 });
}

/**
 * Changes the text in one step, with the caret at the first difference.
 * @param {string} next
 * @returns {void}
 */
export function replace(next) {
  if (next === present.text) return;
  let caret = 0;
  while (next[caret] === present.text[caret]) caret += 1;
  present.caret = caret;
  remember();
  show({ text: next, caret });
  reveal(lineAtCaret());
}

/**
 * @param {Splice[]} splices In the order of the text.
 * @returns {void}
 */
export function splice(splices) {
  const lines = present.text.split("\n");
  for (const { start, removed, lines: added } of [...splices].reverse()) lines.splice(start, removed, ...added);
  replace(lines.join("\n"));
}

/**
 * @param {Step[]} from
 * @param {Step[]} to
 * @returns {void}
 */
function travel(from, to) {
  const step = from.pop();
  if (!step) return;
  to.push(present);
  show(step);
  reveal(lineAtCaret());
}

/** @returns {number} */
function lineAtCaret() {
  return area.value.slice(0, area.selectionStart).split("\n").length;
}

/**
 * @param {number | null} line
 * @returns {void}
 */
export function select(line) {
  if (line === selected) return;
  selected = line;
  element("selection").hidden = line === null;
  element("selection").style.setProperty("--line", String(line));
  events.dispatchEvent(new Event("select"));
}

/**
 * It is measured, as a zoomed browser rounds the height of each line, and over a long file that adds up.
 * @returns {number}
 */
function lineHeight() {
  return Number.parseFloat(getComputedStyle(element("numbers")).height) / Number(area.style.getPropertyValue("--lines"));
}

/** @returns {void} */
function alignFigures() {
  const step = lineHeight();
  const known = Number.parseFloat(element("editor").style.getPropertyValue("--step"));
  // Setting it restyles every figure, so a difference that no file is long enough to show is let pass.
  const isKnown = Math.abs(step - known) < 1e-4;
  if (step > 0 && !isKnown) element("editor").style.setProperty("--step", `${step}px`);
}

/**
 * Scrolls the editor, and not the page, until a line is in it.
 * @param {number} line
 * @returns {void}
 */
function reveal(line) {
  const frame = element("editor");
  const top = (line - 1) * lineHeight();
  const isInSight = top >= frame.scrollTop && top + 3 * lineHeight() <= frame.scrollTop + frame.clientHeight;
  if (!isInSight) frame.scrollTop = top - frame.clientHeight / 3;
}

/**
 * Selects a line, and puts the caret at its end.
 * @param {number} line
 * @returns {void}
 */
export function goTo(line) {
  const caret = present.text.split("\n").slice(0, line).join("\n").length;
  area.setSelectionRange(caret, caret);
  select(lineAtCaret());
  reveal(line);
  element("selection").scrollIntoView({ block: "nearest" });
}

area.addEventListener("beforeinput", (event) => {
  present.caret = area.selectionStart;
  if (!event.inputType.startsWith("history")) return;
  event.preventDefault();
  if (event.inputType === "historyUndo") travel(past, future);
  else travel(future, past);
});
area.addEventListener("input", (event) => {
  const isTyping = event instanceof InputEvent && /^(insertText|insertCompositionText|deleteContent)/.test(event.inputType);
  if (!isTyping || event.timeStamp - lastTyped > PAUSE) remember();
  lastTyped = isTyping ? event.timeStamp : Number.NEGATIVE_INFINITY;
  present = { text: area.value, caret: area.selectionStart };
  changed();
  select(lineAtCaret());
});
// The area scrolls to a new line before it has grown to hold it, which would part the text from its figures.
area.addEventListener("scroll", () => {
  area.scrollTop = 0;
});
new ResizeObserver(alignFigures).observe(element("numbers"));
for (const name of ["click", "keyup"]) area.addEventListener(name, () => select(lineAtCaret()));
onClick("#numbers, #beside", (column, event) => {
  goTo(Math.floor((event.clientY - column.getBoundingClientRect().top) / lineHeight()) + 1);
});
onClick("#undo", () => travel(past, future));
onClick("#redo", () => travel(future, past));
addEventListener("keydown", (event) => {
  const isOtherField = event.target !== area && event.target instanceof Element && event.target.matches("input, textarea");
  const key = event.key.toLowerCase();
  if (isOtherField || event.altKey || !(event.ctrlKey || event.metaKey)) return;
  if (key === "z" && !event.shiftKey) travel(past, future);
  else if (key === "z" || (key === "y" && event.ctrlKey)) travel(future, past);
  else return;
  event.preventDefault();
});
