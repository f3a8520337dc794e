// The third view, whose parts follow the draft as it is typed. The library renders each, and nothing is worked out here.

import { element, field, onClick, showProblem } from "./dom.js";
import * as editor from "./editor.js";
import { Panel } from "./panel.js";
import { keepInTab, readFromTab } from "./tab_storage.js";
import * as views from "./views.js";

/** Milliseconds without a keystroke before the figures are asked for, and before what takes longer is. */
const BRIEF_PAUSE = 20;
const LONG_PAUSE = 250;

const TEST_FIELDS = ["test", "test-agent"];

const figures = new Panel("figures", ["verdict", "decision", "brief", "heading", "beside", "removed", "draft-findings", "tables"]);
const line = new Panel("line", ["line"]);
const tested = new Panel("test", ["tested"]);
const found = new Panel("search", ["found"]);

/** Sends `done` when the figures are up to date, and other work can have the cores. */
export const events = new EventTarget();

/** @type {number | null} The line that the search is limited to. */
let searchedLine = null;
/** Whether the editor has yet to be scrolled to a line that matters. */
let isNewFile = true;

/** @returns {boolean} */
export function areUpdating() {
  return figures.isStale;
}

/** @returns {void} */
function showLine() {
  if (editor.selectedLine() === null) line.clear();
  else if (figures.isStale) line.outdate();
  else line.ask({ line: editor.selectedLine() }, 0);
}

/** @returns {void} */
function test() {
  for (const id of TEST_FIELDS) keepInTab(id, field(id).value);
  if (field("test").value.trim() === "") tested.clear();
  else tested.ask({ url: field("test").value, agent: field("test-agent").value }, BRIEF_PAUSE);
}

/**
 * @param {number} [most] How many URLs to list.
 * @returns {void}
 */
function search(most) {
  element("any-line").hidden = searchedLine === null;
  element("any-line").textContent = `Only line ${searchedLine} ×`;
  if (!views.hasTraffic() || (field("query").value.trim() === "" && searchedLine === null)) found.clear();
  else found.ask({ url: field("query").value, line: searchedLine, most }, LONG_PAUSE);
}

/**
 * Scrolls a long file that the user has not touched to its first error or warning, or else to its busiest line.
 * @returns {void}
 */
function openOnWhatMatters() {
  if (!isNewFile || figures.isStale || element("editor").offsetParent === null) return;
  isNewFile = false;
  const selectors = [".flag.error", ".flag.warning", '.meter:first-child i[style="width:100.0%"]'];
  const mark = selectors.map((selector) => element("beside").querySelector(selector)).find(Boolean);
  const beside = mark?.closest(".beside");
  if (beside instanceof HTMLElement && editor.selectedLine() === null) editor.reveal(Number(beside.dataset.line));
}

/**
 * The figures come first, and have the cores to themselves.
 * @returns {Promise<void>}
 */
async function follow() {
  for (const panel of [line, found]) panel.outdate();
  element("activity").textContent = "Updating…";
  test();
  const outcome = await figures.ask({}, BRIEF_PAUSE);
  if (outcome === "outdated") return;
  element("activity").textContent = "";
  events.dispatchEvent(new Event("done"));
  if (outcome === "failed") {
    for (const panel of [line, found]) panel.clear();
    if (element("verdict").offsetParent === null) showProblem(element("verdict").textContent);
    return;
  }
  editor.align();
  openOnWhatMatters();
  showLine();
  search();
}

/**
 * Judges the draft again, by other files than before.
 * @returns {void}
 */
export function inputsChanged() {
  isNewFile = true;
  follow();
}

/**
 * Forgets the URLs that were asked about.
 * @returns {void}
 */
export function forgetQuestions() {
  for (const id of [...TEST_FIELDS, "query"]) field(id).value = "";
  searchedLine = null;
  figures.clear();
}

editor.events.addEventListener("change", () => {
  // After an edit, that number may be another line's.
  searchedLine = null;
  follow();
});
editor.events.addEventListener("select", () => {
  element("line").parentElement?.scrollTo({ top: 0 });
  showLine();
});
views.events.addEventListener("change", () => {
  editor.align();
  openOnWhatMatters();
});
for (const id of TEST_FIELDS) {
  field(id).value = readFromTab(id) ?? "";
  element(id).addEventListener("input", test);
}
element("query").addEventListener("input", () => search());

onClick("#beside", () => views.show("safe"));
onClick("[data-close]", () => editor.select(null));
onClick("[data-most]", (button) => search(Number(button.dataset.most)));
onClick("[data-list], #any-line", (button) => {
  searchedLine = button.dataset.list ? Number(button.dataset.list) : null;
  if (searchedLine !== null) field("query").value = "";
  search();
  element("finder").scrollIntoView();
});
onClick('a[href^="#line"], a[href^="#old"]', (link, event) => {
  event.preventDefault();
  const id = link.getAttribute("href")?.slice(1) ?? "";
  const removed = document.getElementById(id);
  if (removed instanceof HTMLDetailsElement) removed.open = true;
  removed?.scrollIntoView({ block: "nearest" });
  if (id.startsWith("line")) editor.goTo(Number(id.split("-")[1]));
});
