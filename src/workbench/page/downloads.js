// The files that the page offers. It makes the draft by itself, so that the draft can be had after robolog has stopped.

import { attempt, element, onClick } from "./dom.js";
import { chosenSubject } from "./followup.js";
import { draft, noteCopy } from "./saving.js";
import { transport } from "./transport.js";

/** The editor holds a byte that is not UTF-8 as this code point plus that byte, as `text_of` in the library has it. */
const STAND_INS = 0x10fe00;

let lineEnd = "\n";
/** The start of each file's name, which marks those of the sample. */
let prefix = "";
/** @type {Set<AbortController>} The downloads that are being prepared. */
const preparing = new Set();

/**
 * @param {{line_end: string, is_sample: boolean}} state
 * @returns {void}
 */
export function prepareDownloads(state) {
  lineEnd = state.line_end;
  prefix = state.is_sample ? "sample-" : "";
}

/**
 * Returns the same bytes that saving writes.
 * @param {string} text
 * @returns {Blob}
 */
function draftFile(text) {
  // Splitting at a group puts each stand-in at an odd index.
  const parts = text.replaceAll("\n", lineEnd).split(/([\u{10fe80}-\u{10feff}])/u);
  return new Blob(parts.map((part, index) => (index % 2 ? Uint8Array.of((part.codePointAt(0) ?? 0) - STAND_INS) : part)));
}

/**
 * @param {HTMLElement} button
 * @returns {Promise<void>}
 */
async function download(button) {
  const name = button.dataset.download ?? "";
  const about = { ...draft(), ...chosenSubject() };
  const { text } = about;
  const request = new AbortController();
  preparing.add(request);
  element("preparing").hidden = false;
  element("downloads").removeAttribute("open");
  button.toggleAttribute("disabled", true);
  try {
    const blob = name === "robots.txt" ? draftFile(text) : await (await transport.ask(`download/${name}`, about, request.signal)).blob();
    request.signal.throwIfAborted();
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: prefix + name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    if (["robots.txt", "report.zip"].includes(name)) noteCopy("download", text);
  } catch (error) {
    if (!request.signal.aborted) throw error;
  } finally {
    button.removeAttribute("disabled");
    preparing.delete(request);
    element("preparing").hidden = preparing.size === 0;
  }
}

onClick("[data-download]", (button) => attempt(() => download(button)));
onClick("#preparing button", () => {
  for (const request of preparing) request.abort();
});
addEventListener("click", ({ target }) => {
  if (target instanceof Node && target.isConnected && !element("downloads").contains(target)) element("downloads").removeAttribute("open");
});
