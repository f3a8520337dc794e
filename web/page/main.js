// Opens the page of robolog.html, whose transport is workers in the same tab.
//
// A worker has one thread, takes no message while it reads, and frees its memory only by ending. So there are two:
//
// - The keeper lasts as long as the tab. It takes every change of the files and the settings, and reads no log.
// - A reader adopts a copy of the keeper's session, reads its files, and from then on answers the page's questions. Until
//   then the keeper answers them. To stop a reading or to start another, the reader is ended.

import { openWorkbench } from "../../src/workbench/page/main.js";
import { keepInTab, readFromTab } from "../../src/workbench/page/tab_storage.js";
import { events } from "../../src/workbench/page/transport.js";
import { Crash, WorkerHandle } from "./worker_handle.js";

/** @typedef {import("./messages.js").Session} Session */
/** @typedef {{worker: WorkerHandle, reading: number, isDone: boolean}} Reader */

/** This call reads the files again, for which the reader may have no memory left. */
const SNAPSHOT = "download/snapshot.tsv.gz";

/** @type {File[]} Each file that the user has given. The browser leaves their bytes on disk. */
const files = [];
/** @type {string | null} The latest copy of the keeper's session. */
let copy = readFromTab("session");
/** @type {Reader | undefined} */
let reader;
/** This is aborted at each change of the session, which outdates the questions that the reader has. */
let sinceLastChange = new AbortController();
let keeper = startKeeper();

/** @returns {WorkerHandle} A keeper that goes on from the latest copy, if there is one that it can take. */
function startKeeper() {
  const worker = new WorkerHandle(files);
  if (copy !== null) worker.run("adopt", [copy]).then(follow, () => {});
  return worker;
}

/**
 * Brings the reader, and what the tab keeps through a reload, into step with the keeper.
 * @param {Session} session
 * @returns {void}
 */
function follow(session) {
  copy = session.copy;
  keepInTab("session", copy);
  sinceLastChange.abort();
  sinceLastChange = new AbortController();
  if (reader?.reading === session.reading) {
    const own = reader;
    own.worker.run("adopt", [copy]).catch((error) => loseReader(own, error));
  } else {
    endReader();
    if (session.reading !== null) reader = startReader(session.reading, copy);
  }
}

/**
 * @param {number} reading
 * @param {string} ofSession
 * @returns {Reader}
 */
function startReader(reading, ofSession) {
  const worker = new WorkerHandle(files, (report) => keeper.run("noteReport", [reading, report]).catch(() => {}));
  const started = { worker, reading, isDone: false };
  worker.run("read", [ofSession]).then(
    () => Object.assign(started, { isDone: true }),
    (error) => loseReader(started, error),
  );
  return started;
}

/** @returns {void} */
function endReader() {
  reader?.worker.end();
  reader = undefined;
}

/**
 * Tells the keeper and the page that the traffic is gone, unless that reader was ended on purpose.
 * @param {Reader} lost
 * @param {unknown} error
 * @returns {Promise<void>}
 */
async function loseReader(lost, error) {
  if (lost !== reader) return;
  endReader();
  const panic = error instanceof Crash ? error.panic : String(error);
  follow(await withKeeper((worker) => worker.run("noteLostReader", [lost.reading, panic])));
  events.dispatchEvent(new Event("change"));
}

/**
 * Gives the keeper a task. If that makes it crash, another keeper takes its place.
 * @template T
 * @param {(worker: WorkerHandle) => Promise<T>} run
 * @returns {Promise<T>}
 */
async function withKeeper(run) {
  const own = keeper;
  try {
    return await run(own);
  } catch (error) {
    if (error instanceof Crash && own === keeper) {
      endReader();
      keeper = startKeeper();
      events.dispatchEvent(new Event("change"));
    }
    throw await worded(error);
  }
}

/**
 * @param {unknown} error
 * @returns {Promise<unknown>} An error whose message is meant for the user.
 */
async function worded(error) {
  return error instanceof Crash ? new Error(await keeper.run("explainCrash", [error.panic])) : error;
}

/**
 * Makes the snapshot in a worker of its own, so that the figures go on following the draft.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function makeSnapshot(signal) {
  const worker = new WorkerHandle(files);
  signal?.addEventListener("abort", () => worker.end());
  try {
    if (copy !== null) await worker.run("adopt", [copy]);
    return await worker.run("ask", [SNAPSHOT, "null"]);
  } catch (error) {
    throw await worded(error);
  } finally {
    worker.end();
  }
}

/**
 * @param {string} call
 * @param {string} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function answer(call, body, signal) {
  if (call === SNAPSHOT) return makeSnapshot(signal);
  const own = reader;
  if (!own?.isDone) return withKeeper((worker) => worker.run("ask", [call, body], signal));
  const outdated = sinceLastChange.signal;
  try {
    return await own.worker.run("ask", [call, body], AbortSignal.any(signal ? [signal, outdated] : [outdated]));
  } catch (error) {
    if (error instanceof Crash) await loseReader(own, error);
    else if (outdated.aborted || own !== reader) return answer(call, body, signal);
    throw await worded(error);
  }
}

/**
 * @param {string} place
 * @param {import("../../src/workbench/page/transport.js").NamedFile[]} dropped
 * @returns {Promise<void>}
 */
async function upload(place, dropped) {
  const firstKey = files.length;
  for (const { file } of dropped) files.push(file);
  follow(await withKeeper((worker) => worker.run("upload", [place, dropped, firstKey])));
}

openWorkbench({
  isOffline: true,
  ask: async (call, body, signal) => {
    const bytes = await answer(call, JSON.stringify(body ?? null), signal);
    return new Response(bytes, { headers: { "Content-Type": "application/octet-stream" } });
  },
  change: async (call, body) => follow(await withKeeper((worker) => worker.run("change", [call, JSON.stringify(body)]))),
  upload,
});
