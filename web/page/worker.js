// One worker, which holds one workbench. It gets its next task only when it has finished the last.

import init, * as workbench from "../../target/page/robolog_web.js";
import { host, runAbortable } from "./host.js";

/** @typedef {import("./messages.js").Session} Session */

/** @type {import("../../target/page/robolog_web.js").InitOutput} */
let wasm;
/** How many readings this worker has left to readers. The latest has this number. */
let readings = 0;

/**
 * Leaves any reading that a change has made due to a reader, and describes the session for it.
 * @returns {Session}
 */
function finishChange() {
  if (workbench.dropDueReadings()) readings += 1;
  return { copy: workbench.copySession(), reading: workbench.wantsAReader() ? readings : null };
}

/** @type {import("./messages.js").Tasks} */
const tasks = {
  async start(code, files) {
    host.files = files;
    wasm = await init({ module_or_path: code });
  },
  async ask(name, body) {
    host.call = { name, body, isAborted: false };
    await runAbortable(wasm.answerCall);
    if (!(host.call.outcome instanceof Uint8Array)) throw host.call.outcome;
    return host.call.outcome;
  },
  async change(name, body) {
    await tasks.ask(name, body);
    return finishChange();
  },
  async upload(place, dropped, firstKey) {
    const listed = dropped.map(({ file, name }, index) => {
      host.files[firstKey + index] = file;
      return { name, length: file.size, key: firstKey + index };
    });
    workbench.addUploads(JSON.stringify([place, listed]));
    return finishChange();
  },
  async adopt(copy) {
    workbench.adoptSession(copy);
    return finishChange();
  },
  async read(copy) {
    host.report = () => postMessage({ report: workbench.readingReport() });
    workbench.adoptSession(copy);
    workbench.readFiles();
    host.report();
  },
  async noteReport(reading, report) {
    if (reading === readings) workbench.noteReadingReport(report);
  },
  async noteCrash(reading, fault) {
    if (reading === readings) workbench.noteCrash(fault);
    return finishChange();
  },
  async explainCrash(fault) {
    return workbench.explainCrash(fault);
  },
};

/**
 * The library refuses with a plain `Error`. After any other, the WebAssembly is in no state to go on.
 * @param {unknown} error
 * @returns {import("./messages.js").Reply}
 */
function failure(error) {
  if (error instanceof Error && error.name === "Error") return { refusal: error.message };
  // Rust stops with the instruction `unreachable`, both after a panic and when it runs out of memory.
  return { crash: { fault: /unreachable/i.test(String(error)) ? host.panic : String(error) } };
}

addEventListener("messageerror", () => postMessage(failure("A message could not be read")));
addEventListener("message", (/** @type {MessageEvent<import("./messages.js").Order>} */ { data }) => {
  if (data === "abort") {
    host.call.isAborted = true;
    return;
  }
  /** @type {Promise<unknown>} */
  const outcome = Reflect.apply(tasks[data.task], null, data.given);
  outcome.then((result) => ({ result }), failure).then((reply) => postMessage(reply));
});
