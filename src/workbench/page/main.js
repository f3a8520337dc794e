// Starts the workbench.

import { attempt, element } from "./dom.js";
import "./drops.js";
import { start, untouchedText } from "./inputs.js";
import { restore } from "./saving.js";
import { ask, connect } from "./transport.js";

/**
 * Gives the editor its first text, and returns the state of the files.
 * @returns {Promise<import("./inputs.js").State>}
 */
async function load() {
  /** @type {{text: string | null, version: string, workspace: number, file: import("./saving.js").FileState | null, crawlers: string[], formats: string[]}} */
  const opening = await ask("opening");
  element("crawler-names").append(...opening.crawlers.map((name) => new Option(name)));
  element("format-names").append(...opening.formats.map((name) => new Option(name)));
  /** @type {import("./inputs.js").State} */
  const state = await ask("inputs");
  restore({ text: opening.text ?? untouchedText(state), version: opening.version, workspace: opening.workspace }, opening.file);
  return state;
}

/**
 * @param {import("./transport.js").Transport} transport
 * @returns {void}
 */
export function openWorkbench(transport) {
  connect(transport);
  document.body.classList.toggle("is-offline", transport.isOffline);
  attempt(() => start(load()));
}
