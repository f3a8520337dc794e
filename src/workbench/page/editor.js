// The draft: its text, its history, and the line that is selected.
//
// The history is the page's own, as a browser forgets its undo steps whenever a script sets the text.

import { element, onClick } from "./dom.js";
import * as rows from "./rows.js";

/** Typing within so many milliseconds of the last keystroke is one step. */
const PAUSE = 700;
const MOST_STEPS = 200;

/** @typedef {{text: string, caret: number}} Step */
/** @typedef {{start: number, removed: number, lines: string[]}} Splice */

const area = /** @type {HTMLTextAreaElement} */ (element("draft"));
const hint = element("remark").textContent ?? "";
/** @type {Step[]} */
const past = [];
/** @type {Step[]} */
const future = [];
/** @type {Step} */
let present = { text: "", caret: 0 };
let lastTyped = Number.NEGATIVE_INFINITY;
/** @type {number | null} */
let selected = null;
let hasTyped = false;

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

/** @returns {boolean} Whether the user has typed or pasted anything since the editor got its first text. */
export function wasTypedIn() {
  return hasTyped;
}

/** @returns {boolean} Whether buttons alone have made the text, from an empty editor. */
export function wasMadeByButtons() {
  return !hasTyped && past[0]?.text === "";
}

/** @returns {number | null} */
export function selectedLine() {
  return selected;
}

/** @returns {void} */
function changed() {
  align();
  remark("");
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
  hasTyped = false;
  select(null);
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
 * Returns the draft with some edits.
 * @param {Splice[]} splices In the order of the text.
 * @returns {string}
 */
export function spliced(splices) {
  const lines = present.text.split("\n");
  for (const { start, removed, lines: added } of [...splices].reverse()) lines.splice(start, removed, ...added);
  return lines.join("\n");
}

/**
 * Returns the numbers of the lines of one text that another lacks. Blank lines do not count.
 * @param {string[]} lines
 * @param {string[]} others
 * @returns {number[]}
 */
function linesNotIn(lines, others) {
  /** @type {Map<string, number>} */
  const left = new Map();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.flatMap((line, index) => {
    left.set(line, (left.get(line) ?? 0) - 1);
    return line.trim() !== "" && Number(left.get(line)) < 0 ? [index + 1] : [];
  });
}

/**
 * Makes an edit that the user has asked for with a button. It says what changed, and brings the first changed rule and
 * the focus into sight.
 * @param {string} next
 * @param {string} [summary] What to say, in place of the numbers of lines.
 * @returns {void}
 */
export function apply(next, summary = "") {
  const [before, after] = [present.text.split("\n"), next.split("\n")];
  const [added, removed] = [linesNotIn(after, before), linesNotIn(before, after)];
  replace(next);
  /** @type {(lines: number[], verb: string) => string[]} */
  const counted = (lines, verb) => (lines.length === 0 ? [] : [`${verb} ${lines.length} line${lines.length === 1 ? "" : "s"}`]);
  const line = added.find((number) => !after[number - 1].startsWith("#")) ?? added[0] ?? lineAtCaret();
  const changes = [...counted(removed, "removed"), ...counted(added, "added")].join(" and ");
  remark(summary || (changes && `robolog ${changes}, at line ${line}. Undo takes that back.`));
  element("remark").scrollIntoView({ block: "nearest" });
  if (changes) goTo(line);
  // On a touch screen, a focus in the text would cover it with the keyboard.
  (matchMedia("(pointer: coarse)").matches ? element("remark") : area).focus({ preventScroll: true });
}

/**
 * Says what a button has done or, with no text, how to use the editor.
 * @param {string} done
 * @returns {void}
 */
export function remark(done) {
  element("remark").textContent = done || hint;
  element("remark").classList.toggle("done", done !== "");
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
  if (line !== null) rows.place(element("selection"), line);
  events.dispatchEvent(new Event("select"));
}

/**
 * Puts the numbers, the figures and the selection level with their lines.
 * @returns {void}
 */
export function align() {
  if (area.offsetParent === null) return;
  rows.layOut(present.text);
  const step = rows.rowHeight();
  const known = Number.parseFloat(element("editor").style.getPropertyValue("--step"));
  // Setting it restyles every figure, so a difference that no file is long enough to show is let pass.
  if (!(Math.abs(step - known) < 1e-4)) element("editor").style.setProperty("--step", `${step}px`);
  for (const figures of /** @type {HTMLCollectionOf<HTMLElement>} */ (element("beside").children)) {
    rows.place(figures, Number(figures.dataset.line));
  }
  if (selected !== null) rows.place(element("selection"), selected);
}

/**
 * Scrolls the editor, and not the page, until a line is in it.
 * @param {number} line
 * @returns {void}
 */
export function reveal(line) {
  const frame = element("editor");
  const top = (rows.rowOf(line) - 1) * rows.rowHeight();
  const isInSight = top >= frame.scrollTop && top + 3 * rows.rowHeight() <= frame.scrollTop + frame.clientHeight;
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
  hasTyped = true;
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
// Laying out changes the editor's height, which an observer must not do while it is being told of a change.
new ResizeObserver(() => requestAnimationFrame(align)).observe(element("editor"));
addEventListener("beforeprint", align);
for (const name of ["click", "keyup"]) area.addEventListener(name, () => select(lineAtCaret()));
onClick("#numbers, #beside", (column, event) => {
  goTo(rows.lineAt(event.clientY - column.getBoundingClientRect().top));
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
