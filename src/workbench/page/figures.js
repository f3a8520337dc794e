// The parts of the page that follow the draft. The server renders each, and nothing is worked out here.

import { attempt, element, field, fill, make, messageOf, onClick } from "./dom.js";
import * as editor from "./editor.js";
import { version } from "./saving.js";
import { post } from "./server.js";

/** Milliseconds without a keystroke before the figures are asked for, and before what takes longer is. */
const BRIEF_PAUSE = 20;
const LONG_PAUSE = 250;

/** Some elements that one request fills. Only the answer to the latest request is ever shown. */
class Panel {
  /** @param {string[]} ids */
  constructor(ids) {
    this.ids = ids;
    this.request = new AbortController();
    this.isStale = true;
  }

  /**
   * Its buttons are switched off too, as their edits fit only the text that they came for.
   * @param {boolean} isStale
   * @returns {void}
   */
  mark(isStale) {
    this.isStale = isStale;
    for (const id of this.ids) {
      element(id).classList.toggle("stale", isStale);
      element(id).setAttribute("aria-busy", String(isStale));
      if (element(id) instanceof HTMLFieldSetElement) element(id).toggleAttribute("disabled", isStale);
    }
  }

  /**
   * Aborting a request also stops the server's work on it.
   * @returns {AbortSignal} That of the next request.
   */
  outdate() {
    this.request.abort();
    this.request = new AbortController();
    this.mark(true);
    return this.request.signal;
  }

  /** @returns {void} */
  clear() {
    this.outdate();
    for (const id of this.ids) fill(id, "");
    this.mark(false);
  }

  /**
   * A failure takes the place of the panel's content, so that no old figure passes for the answer.
   * @param {string} path
   * @param {object} about
   * @param {number} pause
   * @returns {Promise<"shown" | "failed" | "outdated">}
   */
  async ask(path, about, pause) {
    const signal = this.outdate();
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      /** @type {string | Record<string, string>} */
      const answer = await post(path, { text: editor.text(), version: version(), ...about }, signal);
      if (signal.aborted) return "outdated";
      for (const id of this.ids) fill(id, typeof answer === "string" ? answer : answer[id]);
      this.mark(false);
      return "shown";
    } catch (error) {
      if (signal.aborted) return "outdated";
      this.clear();
      element(this.ids[0]).append(make("p", messageOf(error), "alert"));
      return "failed";
    }
  }
}

const figures = new Panel(["verdict", "decision", "heading", "beside", "removed", "findings", "crawlers"]);
const line = new Panel(["line"]);
const tested = new Panel(["tested"]);
const found = new Panel(["found"]);
const suggestions = new Panel(["suggestions"]);

/** Why there is no decision, if there is none. */
let waitingFor = "";
/** @type {number | null} The line that the search is limited to. */
let searchedLine = null;

/** @returns {void} */
function showLine() {
  if (editor.selectedLine() === null) line.clear();
  else if (figures.isStale) line.outdate();
  else line.ask("line", { line: editor.selectedLine() }, 0);
}

/** @returns {void} */
function test() {
  if (field("test").value.trim() === "") tested.clear();
  else tested.ask("test", { url: field("test").value, agent: field("test-agent").value }, BRIEF_PAUSE);
}

/** @returns {void} */
function search() {
  element("any-line").hidden = searchedLine === null;
  element("any-line").textContent = `Only line ${searchedLine} ×`;
  if (waitingFor || (field("query").value.trim() === "" && searchedLine === null)) found.clear();
  else found.ask("search", { url: field("query").value, line: searchedLine }, LONG_PAUSE);
}

/**
 * The figures come first, and have the cores to themselves.
 * @returns {Promise<void>}
 */
async function follow() {
  for (const panel of [line, found, suggestions]) panel.outdate();
  element("activity").textContent = "Updating…";
  test();
  const outcome = await figures.ask("figures", {}, BRIEF_PAUSE);
  if (outcome === "outdated") return;
  element("activity").textContent = "";
  if (outcome === "failed") {
    for (const panel of [line, found, suggestions]) panel.clear();
    return;
  }
  showLine();
  search();
  if (!waitingFor) suggestions.ask("suggestions", {}, LONG_PAUSE);
  else element("verdict").replaceChildren(make("p", `No decision yet. ${waitingFor}`, "answer"));
}

/**
 * Judges the draft again, by other files than before.
 * @param {string} reason Why there can be no decision, or nothing.
 * @returns {void}
 */
export function inputsChanged(reason) {
  waitingFor = reason;
  document.body.classList.toggle("no-traffic", reason !== "");
  follow();
}

/** @returns {Promise<void>} */
async function tidy() {
  const before = editor.text();
  /** @type {{text: string, summary: string}} */
  const tidied = await post("tidy", { text: before });
  if (editor.text() !== before) throw new Error("The draft changed meanwhile, so the lint fixes were not applied. Try again.");
  editor.replace(tidied.text);
  element("remark").textContent = tidied.summary;
}

const hint = element("remark").textContent;
editor.events.addEventListener("change", () => {
  element("remark").textContent = hint;
  follow();
});
editor.events.addEventListener("select", () => {
  element("line").parentElement?.scrollTo({ top: 0 });
  showLine();
});
for (const id of ["test", "test-agent"]) element(id).addEventListener("input", test);
element("query").addEventListener("input", search);

onClick("[data-splices]", (button) => editor.splice(JSON.parse(button.dataset.splices ?? "[]")));
onClick("[data-tidy]", () => attempt(tidy));
onClick("[data-close]", () => editor.select(null));
onClick("[data-list], #any-line", (button) => {
  searchedLine = button.dataset.list ? Number(button.dataset.list) : null;
  if (searchedLine !== null) field("query").value = "";
  search();
  element("finder").scrollIntoView();
});
onClick('a[href^="#"]', (link, event) => {
  event.preventDefault();
  const id = link.getAttribute("href")?.slice(1) ?? "";
  const removed = document.getElementById(id);
  if (removed instanceof HTMLDetailsElement) removed.open = true;
  removed?.scrollIntoView({ block: "nearest" });
  if (id.startsWith("line")) editor.goTo(Number(id.split("-")[1]));
});
