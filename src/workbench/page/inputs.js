// Keeps the page in step with the files and the settings, and passes on the user's changes to them.

import * as crawl from "./crawl.js";
import { attempt, element, fill, onClick, showProblem } from "./dom.js";
import { prepareDownloads } from "./downloads.js";
import * as editor from "./editor.js";
import * as figures from "./figures.js";
import { showEntries, showFiles } from "./file_list.js";
import * as followup from "./followup.js";
import { enter, noteCopy, noteReplacement } from "./saving.js";
import { ask, transport, events as transportEvents } from "./transport.js";
import * as views from "./views.js";

/** Milliseconds between two looks at the progress. */
const POLL = 150;

/** @typedef {{id: number, name: string, about: string, role: string, roles: string[]}} Entry */
/**
 * The library's `InputState` says what each field means.
 * @typedef {object} State
 * @property {number} revision
 * @property {number} workspace
 * @property {boolean} is_sample
 * @property {boolean} has_room_for_the_sample
 * @property {Entry[]} entries
 * @property {number} unlisted
 * @property {string[]} hosts
 * @property {{phrase: string, fields: string[]}[]} filters
 * @property {Record<string, string>} settings
 * @property {string} live_text
 * @property {[id: number, text: string] | null} given_draft
 * @property {boolean} follows_the_live_file
 * @property {string} line_end
 * @property {boolean} is_reading
 * @property {string} progress
 * @property {boolean} has_lost_files
 * @property {string[]} failures
 * @property {string | null} interruption
 * @property {string[]} warnings
 * @property {string} sources
 */

const settings = /** @type {HTMLFormElement} */ (element("settings"));
/** @type {State | undefined} */
let known;
let looks = 0;
/** How many changes of the files or the settings are under way. */
let changes = 0;
/** @type {Record<string, unknown>} The settings that were changed after the state that is `known`. */
let newSettings = {};
/** Whether the user has asked for the editor with no file given. */
let wantsTheEditor = false;
/** This settles when the page shows its first state, or fails to. */
let started = Promise.resolve();

/**
 * @param {State | undefined} state
 * @param {string[]} roles
 * @returns {boolean}
 */
function has(state, ...roles) {
  return state?.entries.some(({ role }) => roles.includes(role)) ?? false;
}

/**
 * @param {State} state
 * @returns {string} The editor's text until the user changes it.
 */
export function untouchedText(state) {
  return state.given_draft?.[1] ?? state.live_text;
}

/**
 * @param {State} state
 * @returns {string}
 */
function whyNoFigures(state) {
  if (state.has_lost_files) return "There are no figures until each file is added again or removed.";
  if (state.failures.length > 0) return "There are no figures, because a file cannot be read.";
  if (state.interruption !== null) return "There are no figures, because the work on the files has stopped.";
  if (state.is_reading) return "The files are being read.";
  if (has(state, "traffic", "protect")) return "";
  return "Drop a log or a list of URLs on this page to see the figures. Until then, only the file itself is checked.";
}

/**
 * Gives the editor a draft that has just come, and lets an untouched draft follow the live file. Rules that were added
 * before there was a live file are additions to it.
 * @param {State} state
 * @param {State} before
 * @returns {void}
 */
function updateTheDraft(state, before) {
  const [text, own] = [untouchedText(state), editor.text()];
  const isUntouched = [untouchedText(before), ""].includes(own);
  /** @type {(remark: string) => void} */
  const replace = (remark) => {
    if (editor.isUnused()) editor.start(text);
    else editor.replace(text);
    if (!isUntouched && own !== text) editor.remark(`${remark} Undo brings back what the editor held.`);
  };
  if (state.workspace !== before.workspace) {
    // What the user typed may be their own file, so it stays within reach.
    const mayBeOwn = editor.wasTypedIn() && !isUntouched;
    editor.start(mayBeOwn ? own : text);
    if (mayBeOwn) replace("The sample's draft has ended.");
  } else if (state.given_draft !== null && state.given_draft[0] !== before.given_draft?.[0]) {
    noteReplacement();
    replace("The new file is now the draft.");
  } else if (!state.follows_the_live_file || text === untouchedText(before)) {
    return;
  } else if (isUntouched) {
    replace("");
  } else if (untouchedText(before) === "" && editor.wasMadeByButtons()) {
    editor.replace(`${text.trimEnd()}\n\n${own}`);
    editor.remark("The lines of the live file now stand above those that you added.");
  }
}

/**
 * Returns the view that answers the question which the files put, if they put a new one.
 * @param {State} state
 * @param {State | undefined} before It is missing when the page opens, and when the sample is entered or left.
 * @returns {string | undefined}
 */
function viewFor(state, before) {
  const hasTraffic = has(state, "traffic", "protect");
  if (hasTraffic && has(state, "previous") && !has(before, "previous")) return "followup";
  const isSameQuestion = before && hasTraffic === has(before, "traffic", "protect") && state.given_draft?.[0] === before.given_draft?.[0];
  if (isSameQuestion || (before && views.current() === "followup")) return undefined;
  return hasTraffic && editor.text() === state.live_text ? "crawl" : "safe";
}

/**
 * @param {State} state
 * @returns {void}
 */
function showFrame(state) {
  const isEmpty = state.entries.length === 0 && editor.isUnused() && !wantsTheEditor;
  document.body.classList.toggle("is-empty", isEmpty);
  document.body.classList.toggle("has-views", !isEmpty);
  element("welcome").hidden = !isEmpty;
  for (const id of ["bench", "views", "downloads"]) element(id).hidden = isEmpty;
  for (const id of ["sample", "sample-mark"]) element(id).hidden = !state.is_sample;
  element("welcome").querySelector("[data-sample]")?.toggleAttribute("hidden", !state.has_room_for_the_sample);
}

/**
 * @param {State} state
 * @param {State | undefined} before
 * @returns {void}
 */
function showChange(state, before) {
  const ofThisWorkspace = before?.workspace === state.workspace ? before : undefined;
  enter(state);
  views.waitFor(whyNoFigures(state));
  if (before && !ofThisWorkspace) {
    wantsTheEditor = false;
    figures.forgetQuestions();
  }
  if (before) updateTheDraft(state, before);
  noteCopy("live file", state.live_text);
  noteCopy("given draft", state.given_draft?.[1] ?? null);
  prepareDownloads(state);
  showFrame(state);
  showFiles(state);
  if (JSON.stringify(state.settings) !== JSON.stringify(ofThisWorkspace?.settings)) {
    for (const [name, value] of Object.entries(state.settings)) settings[name].value = value;
  }
  if (!ofThisWorkspace || has(state, "previous") !== has(before, "previous")) followup.choose(has(state, "previous") ? "live" : "week");
  const view = !before && views.isNamed() ? undefined : viewFor(state, ofThisWorkspace);
  if (view) views.show(view, "replaceState");
  for (const part of [figures, crawl, followup]) part.inputsChanged();
}

/**
 * @param {State} state
 * @returns {void}
 */
function show(state) {
  const before = known;
  known = state;
  if (changes === 0) {
    element("bench").classList.remove("stale");
    newSettings = {};
  }
  fill("progress", state.progress);
  element("reading").hidden = !state.is_reading;
  const isSame = state.revision === before?.revision && whyNoFigures(state) === whyNoFigures(before);
  if (!isSame) showChange(state, before);
}

/**
 * Shows the library's state, and goes on looking while it reads.
 * @returns {Promise<void>}
 */
async function look() {
  looks += 1;
  const own = looks;
  /** @type {State} */
  const state = await ask("inputs");
  if (own !== looks) return;
  show(state);
  if (!state.is_reading) return;
  await new Promise((resolve) => setTimeout(resolve, POLL));
  if (own === looks) await look();
}

/**
 * Shows the first state, and goes on looking if the files are still being read.
 * @param {Promise<State>} firstState It arrives once the editor has its first text.
 * @returns {Promise<void>}
 */
export async function start(firstState) {
  started = firstState.then(show);
  await started;
  if (known?.is_reading) await look();
}

/**
 * Changes the files or the settings. It waits until the page has started, because the editor's first text would
 * replace a robots.txt that was dropped before then. All figures are grey until the page shows the new state.
 * @param {() => Promise<unknown>} request
 * @returns {Promise<void>}
 */
export function change(request) {
  return attempt(async () => {
    await started.catch(() => {
      throw new Error("This page did not load completely. Reload it, and try again.");
    });
    changes += 1;
    element("bench").classList.add("stale");
    await request().finally(() => {
      changes -= 1;
      // A request that fails can still have added some of its files.
      look().catch(showProblem);
    });
  });
}

/**
 * @param {Record<string, unknown>} changed
 * @returns {Promise<void>}
 */
function changeSettings(changed) {
  const wanted = { ...known?.settings, ...Object.assign(newSettings, changed) };
  return change(() => transport.change("settings", wanted));
}

/**
 * @param {boolean} isOpen
 * @returns {void}
 */
function openOptions(isOpen) {
  element("options").hidden = !isOpen;
  element("show-options").ariaExpanded = String(isOpen);
}

onClick("[data-sample]", (button) => change(() => transport.change("sample", button.dataset.sample || null)));
onClick("[data-role]", ({ dataset }) => change(() => transport.change("role", { id: Number(dataset.id), role: dataset.role })));
onClick("[data-remove]", ({ dataset }) => change(() => transport.change("remove", Number(dataset.remove))));
onClick("#remove-all", () => change(() => transport.change("remove", null)));
onClick("#stop", () => change(() => transport.change("stop", null)));
onClick("#interruption button", () => change(() => transport.change("read-again", null)));
onClick("[data-host]", ({ dataset }) => changeSettings({ host: dataset.host }));
onClick("[data-lift]", ({ dataset }) => changeSettings(Object.fromEntries((dataset.lift ?? "").split(" ").map((name) => [name, ""]))));
onClick("#show-options", () => openOptions(element("show-options").ariaExpanded !== "true"));
onClick("#all-entries", () => {
  // The list holds only so many files, and the table of how each was read has more.
  if (element("entries").matches(".all")) openOptions(true);
  element("entries").classList.add("all");
  if (known) showEntries(known);
});
onClick("#blank", () => {
  wantsTheEditor = true;
  if (known) showFrame(known);
  views.show("safe");
  element("draft").focus();
});
element("host-choice").addEventListener("change", ({ target }) => changeSettings({ host: /** @type {HTMLSelectElement} */ (target).value }));
element("live-file").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (element("live-file"));
  element("fetch").toggleAttribute("disabled", true);
  await change(() => transport.change("fetch", form.address.value));
  element("fetch").removeAttribute("disabled");
});
settings.addEventListener("submit", async (event) => {
  event.preventDefault();
  await changeSettings(Object.fromEntries(new FormData(settings)));
  if (element("problem").hidden) openOptions(false);
});
transportEvents.addEventListener("change", () => look().catch(showProblem));
// Another tab may have changed the files. If robolog has gone, the next request says so.
addEventListener("focus", () => known && look().catch(() => {}));
