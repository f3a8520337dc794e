// Keeping the draft: in the tab, and in its file on disk. It warns before a tab with the only copy is closed.

import { attempt, element, onClick } from "./dom.js";
import * as editor from "./editor.js";
import { keepInTab, readFromTab } from "./tab_storage.js";
import { ask } from "./transport.js";

/** @typedef {{name: string, text: string | null, refusal: string | null, version: string}} FileState */
/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string} version The version of the file that the text started from.
 * @property {number} workspace It changes when the sample is entered or left, and a draft does not outlive it.
 */

/** Milliseconds between two looks at the file, which another tab or program may change. */
const POLL = 2000;

/** @type {FileState | null} What the file held at the last look. */
let file = null;
/** The version of the file that the draft started from. Saving replaces no other without a question. */
let startedFrom = "";
let workspace = 0;
let isSample = false;
/** Only the answer to the latest look counts, and a save outdates every look before it. */
let looks = 0;
/** @type {Record<string, string | null>} The texts that the user has elsewhere, by where they are. */
const copies = {};

/** Whether a file has replaced a text that exists only in this tab, and that only Undo can bring back. */
let hasReplacedWork = false;

/** @returns {Draft} The draft, as every request about it must name it. */
export function draft() {
  return { text: editor.text(), version: startedFrom, workspace };
}

/**
 * Notes whose draft the editor holds. The sample's is never saved, and is not worth a warning.
 * @param {{workspace: number, is_sample: boolean}} state
 * @returns {void}
 */
export function enter(state) {
  if (state.workspace !== workspace) delete copies.download;
  workspace = state.workspace;
  isSample = state.is_sample;
  element("save").hidden = file === null || isSample;
  keep();
}

/**
 * Notes a text that is not lost with this tab.
 * @param {"download" | "live file" | "given draft"} place
 * @param {string | null} text
 * @returns {void}
 */
export function noteCopy(place, text) {
  copies[place] = text;
  if (place === "download") hasReplacedWork = false;
  showWhetherSaved();
}

/**
 * Notes that a file is about to replace the editor's text.
 * @returns {void}
 */
export function noteReplacement() {
  hasReplacedWork ||= isOnlyHere();
}

/** @returns {boolean} Whether closing the tab would lose the draft. */
function isOnlyHere() {
  return !isSample && ![file?.text, "", ...Object.values(copies)].includes(editor.text());
}

/** @returns {string} */
function describe() {
  if (isSample) return "";
  if (file === null && editor.text() === copies.download) return "Downloaded";
  if (file === null) return isOnlyHere() ? "The draft is not downloaded" : "";
  if (editor.text() === file.text) return "Saved";
  if (file.version !== startedFrom) return "Not saved: the file has changed on disk";
  return file.text === null ? "The file does not exist yet" : "Not saved";
}

/** @returns {void} */
function showWhetherSaved() {
  element("saved").textContent = describe();
}

/** @returns {void} */
function keep() {
  if (file?.text === editor.text()) startedFrom = file.version;
  showWhetherSaved();
  keepInTab("draft", JSON.stringify(draft()));
}

/**
 * If robolog has gone, the next request that the user makes says so.
 * @returns {Promise<void>}
 */
async function lookAtFile() {
  if (!file || document.hidden || isSaving) return;
  looks += 1;
  const own = looks;
  /** @type {FileState | null} */
  const now = await ask("file").catch(() => null);
  if (!now || own !== looks || now.version === file.version) return;
  file = now;
  keep();
}

/**
 * Starts the editor with what this tab had before a reload, or else with what the library has.
 * @param {Draft} fromLibrary
 * @param {FileState | null} onDisk
 * @returns {void}
 */
export function restore(fromLibrary, onDisk) {
  /** @type {Draft} */
  const stored = JSON.parse(readFromTab("draft") ?? "null") ?? fromLibrary;
  // The library's number is lower if it has lost its session in the reload, which is no reason to lose the draft too.
  const kept = stored.workspace >= fromLibrary.workspace ? stored : fromLibrary;
  workspace = fromLibrary.workspace;
  file = onDisk;
  startedFrom = kept.version;
  element("save").textContent = `Save to ${file?.name}`;
  editor.events.addEventListener("change", keep);
  editor.start(kept.text);
}

/** @returns {Promise<string>} */
function askAboutConflict() {
  const dialog = /** @type {HTMLDialogElement} */ (element("conflict"));
  dialog.returnValue = "cancel";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/**
 * Reads the file again, and shows how the draft stands to it.
 * @returns {Promise<FileState>}
 */
async function readFile() {
  file = /** @type {FileState} */ (await ask("file"));
  keep();
  return file;
}

/**
 * @param {string} replaceable The version of the file that may be overwritten.
 * @returns {Promise<void>}
 */
async function saveOver(replaceable) {
  /** @type {{is_saved: boolean, version: string}} */
  const outcome = await ask("save", { ...draft(), version: replaceable });
  if (outcome.is_saved) {
    startedFrom = outcome.version;
    hasReplacedWork = false;
  }
  await readFile();
  if (outcome.is_saved) return;
  const choice = await askAboutConflict();
  if (choice === "overwrite") return saveOver(outcome.version);
  if (choice !== "load") return;
  const loaded = await readFile();
  if (loaded.refusal) throw new Error(loaded.refusal);
  startedFrom = loaded.version;
  editor.replace(loaded.text ?? "");
  keep();
}

let isSaving = false;

/**
 * A second click while the first is under way would meet its own change on disk.
 * @returns {Promise<void>}
 */
async function save() {
  if (isSaving) return;
  isSaving = true;
  looks += 1;
  await attempt(() => saveOver(startedFrom));
  isSaving = false;
}

onClick("#save", save);
addEventListener("keydown", (event) => {
  if (!file || event.key !== "s" || event.altKey || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});
addEventListener("beforeunload", (event) => {
  if (isOnlyHere() || hasReplacedWork) event.preventDefault();
});
addEventListener("focus", lookAtFile);
setInterval(lookAtFile, POLL);
