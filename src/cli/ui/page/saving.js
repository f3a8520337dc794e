// Keeping the draft: in the tab, in the file of --robots, and as a download.

import { attempt, element, onClick } from "./dom.js";
import * as editor from "./editor.js";
import { post, postForResponse } from "./server.js";

/** @typedef {{name: string, text: string | null, version: string}} FileState */

/** The path holds the secret, so a draft of an earlier run on this port is not taken for this one's. */
const KEY = location.pathname;

/** @type {FileState | null} The file as this tab last read or wrote it. */
let file = null;

/** @returns {void} */
function keep() {
  if (file) {
    const exists = file.text === null ? "The file does not exist yet" : "Not saved";
    element("saved").textContent = editor.text() === file.text ? "Saved" : exists;
  }
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ text: editor.text(), file }));
  } catch {
    // With no room here, a reload gets the text that the server judged last.
    sessionStorage.removeItem(KEY);
  }
}

/**
 * Starts the editor with what this tab had before a reload, or else with what the server has.
 * @param {{text: string, file: FileState | null}} fromServer
 * @returns {void}
 */
export function restore(fromServer) {
  /** @type {typeof fromServer} */
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? fromServer;
  file = kept.file;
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
 * @param {string | undefined} version That of the file which may be overwritten.
 * @returns {Promise<void>}
 */
async function saveOver(version) {
  if (!file) return;
  const text = editor.text();
  /** @type {{is_saved: boolean, version: string}} */
  const outcome = await post("save", { text, version });
  if (outcome.is_saved) {
    file = { name: file.name, text, version: outcome.version };
    return keep();
  }
  element("saved").textContent = "Not saved";
  const choice = await askAboutConflict();
  if (choice === "overwrite") return saveOver(outcome.version);
  if (choice !== "load") return;
  file = /** @type {FileState} */ (await post("reload", null));
  editor.replace(file.text ?? "");
  keep();
}

/**
 * @param {HTMLElement} button
 * @returns {Promise<void>}
 */
async function download(button) {
  const name = button.dataset.download ?? "";
  button.toggleAttribute("disabled", true);
  try {
    const response = await postForResponse(`download/${name}`, { text: editor.text() });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } finally {
    button.removeAttribute("disabled");
    element("downloads").removeAttribute("open");
  }
}

let isSaving = false;

/**
 * A second click while the first is under way would meet its own change on disk.
 * @returns {Promise<void>}
 */
async function save() {
  if (isSaving) return;
  isSaving = true;
  await attempt(() => saveOver(file?.version));
  isSaving = false;
}

onClick("#save", save);
onClick("[data-download]", (button) => attempt(() => download(button)));
addEventListener("keydown", (event) => {
  if (!file || event.key !== "s" || event.altKey || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});
