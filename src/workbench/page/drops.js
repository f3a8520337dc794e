// Takes in the files that are dropped anywhere on the page or chosen with a button, and a live file that is pasted.

import { element, field, messageOf, onClick } from "./dom.js";
import { change } from "./inputs.js";
import { transport } from "./transport.js";

/** @typedef {import("./transport.js").NamedFile} NamedFile */
/** @typedef {import("./transport.js").Place} Place */

/**
 * @param {Place} place
 * @param {NamedFile[]} files
 * @returns {Promise<void>}
 */
async function send(place, files) {
  if (files.length === 0) throw new Error("There is no file in that. Give files, or a folder that holds some.");
  const bar = /** @type {HTMLProgressElement} */ (element("sending").querySelector("progress"));
  bar.value = 0;
  element("sending").hidden = false;
  try {
    await transport.upload(place, files, ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded }));
  } finally {
    element("sending").hidden = true;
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
 * The place matters only for a robots.txt, which is the draft if it is given to the editor.
 * @param {EventTarget | null} target
 * @returns {Place}
 */
function placeOf(target) {
  return target instanceof Element && target.closest("#editing") ? "editor" : "anywhere";
}

/**
 * @param {Place | null} place
 * @returns {void}
 */
function highlight(place) {
  document.body.classList.toggle("dropping", place === "anywhere");
  document.body.classList.toggle("dropping-draft", place === "editor");
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  highlight(placeOf(event.target));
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
  change(async () => send(placeOf(event.target), (await Promise.all(parts)).flat()));
});
for (const picker of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input[type="file"]'))) {
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])].map((file) => ({ file, name: file.webkitRelativePath || file.name }));
    picker.value = "";
    change(() => send(placeOf(picker), files));
  });
}

const pasting = /** @type {HTMLDialogElement} */ (element("pasting"));
onClick("#paste-live", () => {
  field("pasted").value = "";
  element("pasting-problem").hidden = true;
  pasting.showModal();
});
onClick("#use-pasted", () => {
  const name = "pasted robots.txt";
  /** @type {(error: unknown) => unknown} */
  const refuse = (error) => Object.assign(element("pasting-problem"), { textContent: messageOf(error), hidden: false });
  change(() => send("live", [{ file: new File([field("pasted").value], name), name }]).then(() => pasting.close(), refuse));
});
