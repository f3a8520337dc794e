// Keeping the draft: in the tab, and in the file of --robots. It warns before a tab with the only copy is closed.

import { attempt, element, onClick } from "./dom.js";
import * as editor from "./editor.js";
import { get, post } from "./server.js";

/** @typedef {{name: string, text: string | null, refusal: string | null, version: string}} FileState */
/** @typedef {{text: string, version: string}} Draft A text, with the version of the file that it started from. */

/** The path holds the secret, so a draft of an earlier run on this port is not taken for this one's. */
const KEY = location.pathname;
/** Milliseconds between two looks at the file, which another tab or program may change. */
const POLL = 2000;

/** @type {FileState | null} What the file held at the last look. */
let file = null;
/** The version of the file that the draft started from. Saving replaces no other without a question. */
let startedFrom = "";
/** Only the answer to the latest look counts, and a save outdates every look before it. */
let looks = 0;
/** @type {Record<string, string | null>} The texts that the user has elsewhere, by where they are. */
const copies = {};

/** @returns {string} The version of the file that the draft started from. */
export function version() {
  return startedFrom;
}

/**
 * Notes a text that is not lost with this tab.
 * @param {"download" | "live file"} place
 * @param {string | null} text
 * @returns {void}
 */
export function noteCopy(place, text) {
  copies[place] = text;
}

/**
 * @param {FileState} onDisk
 * @returns {string}
 */
function describe(onDisk) {
  if (editor.text() === onDisk.text) return "Saved";
  if (onDisk.version !== startedFrom) return "Not saved: the file has changed on disk";
  return onDisk.text === null ? "The file does not exist yet" : "Not saved";
}

/** @returns {void} */
function keep() {
  if (file?.text === editor.text()) startedFrom = file.version;
  if (file) element("saved").textContent = describe(file);
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ text: editor.text(), version: startedFrom }));
  } catch {
    // With no room here, a reload gets the text that the server judged last.
    sessionStorage.removeItem(KEY);
  }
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
  const now = await get("file").catch(() => null);
  if (!now || own !== looks || now.version === file.version) return;
  file = now;
  keep();
}

/**
 * Starts the editor with what this tab had before a reload, or else with what the server has.
 * @param {Draft} fromServer
 * @param {FileState | null} onDisk
 * @returns {void}
 */
export function restore(fromServer, onDisk) {
  /** @type {Draft} */
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? fromServer;
  file = onDisk;
  startedFrom = kept.version;
  element("save").hidden = file === null;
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
  file = /** @type {FileState} */ (await get("file"));
  keep();
  return file;
}

/**
 * @param {string} replaceable The version of the file that may be overwritten.
 * @returns {Promise<void>}
 */
async function saveOver(replaceable) {
  /** @type {{is_saved: boolean, version: string}} */
  const outcome = await post("save", { text: editor.text(), version: replaceable });
  if (outcome.is_saved) startedFrom = outcome.version;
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
  if (![file?.text, "", ...Object.values(copies)].includes(editor.text())) event.preventDefault();
});
addEventListener("focus", lookAtFile);
setInterval(lookAtFile, POLL);
