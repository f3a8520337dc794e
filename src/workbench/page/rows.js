// Where each line of the draft stands in the editor. A long line wraps, and then takes several rows.

import { element } from "./dom.js";

/** No line of at most this many plain characters wraps, even on a phone. */
const SURELY_SHORT = 12;

const ruler = element("ruler");
/** For each line, and for one past the last, the number of rows above it. */
let rowsAbove = [0, 1];
/** @type {Map<string, number>} The rows that each long line takes at `measuredWidth`. */
let measured = new Map();
let measuredWidth = 0;
/** How many plain characters surely fit in a row. */
let columns = SURELY_SHORT;

/**
 * Returns the height of a row. It is measured, as a zoomed browser rounds it, and over a long file that adds up.
 * @returns {number}
 */
export function rowHeight() {
  return Number.parseFloat(getComputedStyle(element("numbers")).height) / rowsAbove[rowsAbove.length - 1];
}

/**
 * Returns the number of rows that each of some lines takes. They are all laid out at once, which is far quicker.
 * @param {string[]} lines
 * @returns {number[]}
 */
function measure(lines) {
  ruler.replaceChildren();
  for (const text of ["x", ...lines]) ruler.appendChild(document.createElement("div")).textContent = text;
  const [oneRow, ...heights] = [...ruler.children].map((line) => line.getBoundingClientRect().height);
  ruler.replaceChildren();
  return heights.map((height) => Math.round(height / oneRow) || 1);
}

/**
 * Forgets what was measured if the editor has another width now.
 * @returns {void}
 */
function checkWidth() {
  const width = ruler.getBoundingClientRect().width;
  if (width === measuredWidth) return;
  measuredWidth = width;
  measured.clear();
  const length = 4000;
  columns = Math.max(Math.floor(length / measure(["x".repeat(length)])[0]) - 1, SURELY_SHORT);
}

/**
 * Works out the rows of a text, and numbers its lines.
 * @param {string} text
 * @returns {void}
 */
export function layOut(text) {
  checkWidth();
  const lines = text.split("\n");
  const mayWrap = new Set(lines.filter((line) => line.length > columns || /[^ -~]/.test(line)));
  const unknown = [...mayWrap].filter((line) => !measured.has(line));
  measure(unknown).forEach((rows, index) => {
    measured.set(unknown[index], rows);
  });
  measured = new Map([...measured].filter(([line]) => mayWrap.has(line)));

  const before = rowsAbove;
  rowsAbove = [0];
  for (const line of lines) rowsAbove.push(rowsAbove[rowsAbove.length - 1] + (measured.get(line) ?? 1));
  const isSame = before.length === rowsAbove.length && before.every((rows, index) => rows === rowsAbove[index]);
  if (isSame && element("numbers").hasChildNodes()) return;
  element("draft").style.setProperty("--rows", String(rowsAbove[lines.length]));
  element("numbers").textContent = lines.map((_, index) => `${index + 1}${"\n↳".repeat(spanOf(index + 1) - 1)}`).join("\n");
}

/**
 * @param {number} line
 * @returns {number} The row that the line starts in, counted from 1.
 */
export function rowOf(line) {
  return rowsAbove[Math.min(line, rowsAbove.length) - 1] + 1;
}

/**
 * @param {number} line
 * @returns {number} The number of rows that the line takes.
 */
function spanOf(line) {
  return Math.max(rowOf(line + 1) - rowOf(line), 1);
}

/**
 * @param {number} pixels The distance from the top of the first row.
 * @returns {number} The line that stands there, or the last.
 */
export function lineAt(pixels) {
  const row = pixels / rowHeight();
  const next = rowsAbove.findIndex((rows) => rows > row);
  return next > 0 ? next : rowsAbove.length - 1;
}

/**
 * Puts an element level with a line, and makes it as tall.
 * @param {HTMLElement} part
 * @param {number} line
 * @returns {void}
 */
export function place(part, line) {
  const isPlain = rowOf(line) === line && spanOf(line) === 1;
  // Setting a property restyles the element, and a long file has thousands that need none.
  if (isPlain && part.style.getPropertyValue("--line") === String(line) && !part.style.getPropertyValue("--row")) return;
  part.style.setProperty("--row", String(rowOf(line)));
  part.style.setProperty("--span", String(spanOf(line)));
}
