// The files that the draft is judged by: taking them in, and showing how they were read.

import { attempt, element, fill, make, onClick, showProblem } from "./dom.js";
import { setLineEnd } from "./downloads.js";
import * as editor from "./editor.js";
import { inputsChanged } from "./figures.js";
import { noteCopy } from "./saving.js";
import { get, post, upload } from "./server.js";

/** Milliseconds between two looks at the progress. */
const POLL = 150;
/** A box lists at most so many files. */
const MOST_LISTED = 100;
const ROLES = /** @type {const} */ (["traffic", "live", "protect"]);

/** @typedef {import("./server.js").NamedFile} NamedFile */
/** @typedef {{id: number | null, name: string, weight: string}} Entry */
/**
 * @typedef {object} State
 * @property {number} revision
 * @property {Entry[]} traffic
 * @property {Entry[]} live
 * @property {Entry[]} protect
 * @property {Record<string, string>} settings
 * @property {string | null} untouched_text
 * @property {string} line_end
 * @property {boolean} is_reading
 * @property {boolean} is_doubtful
 * @property {string[]} failures
 * @property {string[]} warnings
 * @property {string | null} formats
 * @property {string} reading
 */

const settings = /** @type {HTMLFormElement} */ (element("settings"));
const panel = /** @type {HTMLDetailsElement} */ (element("inputs"));
/** @type {State | undefined} */
let known;
let looks = 0;
let hasMadeWay = false;
/** This settles when the page shows its first state, or fails to. */
let started = Promise.resolve();

/**
 * @param {string} role
 * @param {Entry[]} entries
 * @returns {void}
 */
function list(role, entries) {
  /** @type {(label: string, id: number | null, ...parts: HTMLElement[]) => HTMLElement} */
  const item = (label, id, ...parts) => {
    const button = make("button", label);
    button.addEventListener("click", () => change(() => post("remove", { role, id })));
    const row = document.createElement("li");
    row.append(...parts, button);
    return row;
  };
  const items = entries.slice(0, MOST_LISTED).map(({ id, name, weight }) => item("Remove", id, make("b", name), make("span", weight, "aside")));
  if (entries.length > 1) items.unshift(item("Remove all", null, make("span", `${entries.length} given`, "aside")));
  document.querySelector(`[data-role="${role}"] ul`)?.replaceChildren(...items);
}

/**
 * @param {State} state
 * @returns {string}
 */
function whyNoDecision(state) {
  if (state.failures.length > 0) return "A file cannot be read: see “Files” above.";
  if (state.is_reading) return "The files are being read.";
  return state.traffic.length === 0 ? "Add traffic above. Until then, only the file itself is checked." : "";
}

/**
 * @param {State} state
 * @param {State | undefined} before
 * @returns {void}
 */
function showChange(state, before) {
  for (const role of ROLES) list(role, state[role]);
  const [traffic, live, protect] = ROLES.map((role) => state[role].slice(0, 5).map(({ name }) => name).join(", "));
  element("given").textContent = [traffic, state.formats, live, protect].filter(Boolean).join(" · ");
  element("no-live").hidden = state.live.length > 0;
  const nextStep = "Remove that file above, or say under “Options” how to read it.";
  element("failures").replaceChildren(
    ...state.failures.map((text) => make("p", `${text}\n${nextStep}`, "alert")),
    ...state.warnings.map((text) => make("p", `Warning: ${text}`)),
  );
  if (JSON.stringify(state.settings) !== JSON.stringify(before?.settings)) {
    for (const [name, value] of Object.entries(state.settings)) settings[name].value = value;
  }
  // The draft follows the live file or the samples, until the user touches it.
  const isUntouched = before && [before.untouched_text, ""].includes(editor.text());
  if (isUntouched && state.untouched_text !== null && state.untouched_text !== before.untouched_text) {
    if (editor.isUnused()) editor.start(state.untouched_text);
    else editor.replace(state.untouched_text);
  }
  noteCopy("live file", state.untouched_text);
  setLineEnd(state.line_end);

  const isEmpty = state.traffic.length === 0 && state.live.length === 0 && editor.isUnused();
  element("welcome").hidden = state.traffic.length > 0;
  element("bench").hidden = isEmpty;
  element("downloads").hidden = isEmpty;
  const reason = whyNoDecision(state);
  // The panel makes way for the first full answer. If the user opens it again, it stays open.
  const isComplete = reason === "" && !state.is_doubtful && state.live.length > 0;
  if (state.traffic.length === 0) hasMadeWay = false;
  if (!isComplete || !hasMadeWay) panel.open = !isComplete;
  hasMadeWay ||= isComplete;
  inputsChanged(reason);
}

/**
 * @param {State} state
 * @returns {void}
 */
function show(state) {
  const before = known;
  known = state;
  if (state.reading !== before?.reading) fill("reading", state.reading);
  const isSame = state.revision === before?.revision && whyNoDecision(state) === whyNoDecision(before);
  if (!isSame) showChange(state, before);
}

/**
 * Shows the server's state, and goes on looking while it reads.
 * @returns {Promise<void>}
 */
async function look() {
  looks += 1;
  const own = looks;
  /** @type {State} */
  const state = await get("inputs");
  if (own !== looks) return;
  show(state);
  if (!state.is_reading) return;
  await new Promise((resolve) => setTimeout(resolve, POLL));
  if (own === looks) await look();
}

/**
 * Shows the first state, and goes on looking if the server is still reading.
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
 * replace a robots.txt that was dropped before then.
 * @param {() => Promise<unknown>} request
 * @returns {Promise<void>}
 */
function change(request) {
  return attempt(async () => {
    await started.catch(() => {
      throw new Error("This page did not load completely. Reload it, and try again.");
    });
    // A request that fails can still have added some of its files.
    await request().finally(() => void look().catch(showProblem));
  });
}

/**
 * @param {string} role
 * @param {NamedFile[]} files
 * @returns {Promise<void>}
 */
async function send(role, files) {
  if (files.length === 0) throw new Error("There is no file in that. Give files, or a folder that holds some.");
  if (role === "draft") return editor.replace(await upload("open", files, () => {}));
  const bar = /** @type {HTMLProgressElement} */ (element("sending").querySelector("progress"));
  bar.value = 0;
  panel.open = true;
  element("sending").hidden = false;
  element("bench").classList.add("stale");
  try {
    await upload(`upload/${role}`, files, ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded }));
  } finally {
    element("sending").hidden = true;
    element("bench").classList.remove("stale");
  }
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const batches = [];
  // A folder gives its entries a batch at a time, and then an empty one.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return batches.flat(2);
    batches.push(await Promise.all(batch.map(filesIn)));
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {HTMLElement} The box that takes what is dropped there. Anywhere else, it is traffic.
 */
function boxOf(target) {
  const box = target instanceof Element && target.closest("[data-role]");
  return /** @type {HTMLElement} */ (box || document.querySelector('[data-role="traffic"]'));
}

/**
 * @param {HTMLElement | null} box
 * @returns {void}
 */
function highlight(box) {
  for (const other of document.querySelectorAll("[data-role]")) other.classList.toggle("target", other === box);
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  highlight(boxOf(event.target));
});
addEventListener("dragleave", () => highlight(null));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  highlight(null);
  // The items are gone once this handler has returned, so each is taken hold of now.
  const parts = [...event.dataTransfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) return filesIn(entry);
    return file ? [{ file, name: file.name }] : [];
  });
  change(async () => send(boxOf(event.target).dataset.role ?? "", (await Promise.all(parts)).flat()));
});
for (const picker of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input[type="file"]'))) {
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])].map((file) => ({ file, name: file.webkitRelativePath || file.name }));
    picker.value = "";
    change(() => send(boxOf(picker).dataset.role ?? "", files));
  });
}
onClick("#samples", () => change(() => post("samples", null)));
element("fetch").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (element("fetch"));
  form.querySelector("button")?.toggleAttribute("disabled", true);
  await change(() => post("fetch", form.address.value));
  form.querySelector("button")?.removeAttribute("disabled");
});
settings.addEventListener("submit", (event) => {
  event.preventDefault();
  change(() => post("settings", Object.fromEntries(new FormData(settings))));
});
// Another tab may have changed the files. If robolog has gone, the next request says so.
addEventListener("focus", () => known && look().catch(() => {}));
