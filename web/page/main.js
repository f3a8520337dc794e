// Opens the page of robolog.html, whose transport is workers in the same tab.
//
// A worker has one thread, takes no message while it reads, and frees its memory only by ending. So there are two:
//
// - The keeper lasts as long as the tab. It takes every change of the files and the settings, and holds no traffic.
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
const keeper = new WorkerHandle(files);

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
 * @param {string} copyToRead
 * @returns {Reader}
 */
function startReader(reading, copyToRead) {
  const worker = new WorkerHandle(files, (report) => keeper.run("noteReport", [reading, report]).catch(() => {}));
  const started = { worker, reading, isDone: false };
  worker.run("read", [copyToRead]).then(
    () => Object.assign(started, { isDone: true }),
    (error) => loseReader(started, error),
  );
  return started;
}

/**
 * @param {Reader} crashed
 * @returns {void}
 */
function restartReader(crashed) {
  if (crashed !== reader || copy === null) return;
  reader = startReader(crashed.reading, copy);
  events.dispatchEvent(new Event("change"));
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
  const fault = error instanceof Crash ? error.fault : String(error);
  follow(await withKeeper(keeper.run("noteCrash", [lost.reading, fault])));
  events.dispatchEvent(new Event("change"));
}

/**
 * Waits for a task of the keeper. Only a fault of robolog's own can make that crash, and then nothing can go on.
 * @template T
 * @param {Promise<T>} task
 * @returns {Promise<T>}
 */
function withKeeper(task) {
  return task.catch((error) => {
    if (!(error instanceof Crash)) throw error;
    throw new Error(`robolog has stopped on a fault of its own. Download your draft, and reload the page. ${error.message}`);
  });
}

/**
 * @param {unknown} error
 * @returns {Promise<unknown>} An error whose message is meant for the user.
 */
async function worded(error) {
  return error instanceof Crash ? new Error(await withKeeper(keeper.run("explainCrash", [error.fault]))) : error;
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
  if (!own?.isDone) return withKeeper(keeper.run("ask", [call, body], signal));
  const outdated = sinceLastChange.signal;
  try {
    return await own.worker.run("ask", [call, body], AbortSignal.any(signal ? [signal, outdated] : [outdated]));
  } catch (error) {
    const isDownload = call.startsWith("download/");
    if (error instanceof Crash) {
      // The page asks for everything else by itself, so a new reader would only crash again.
      if (isDownload) restartReader(own);
      else await loseReader(own, error);
    } else if (outdated.aborted || own !== reader) {
      // A download must be about the files that the user saw when they asked for it.
      if (isDownload) throw new Error("The files or the filters changed while the download was being prepared. Ask for it again.");
      return answer(call, body, signal);
    }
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
  follow(await withKeeper(keeper.run("upload", [place, dropped, firstKey])));
}

// After a reload the session goes on, unless another release of this file has left a copy that this one cannot read.
if (copy !== null) keeper.run("adopt", [copy]).then(follow, () => {});

openWorkbench({
  isOffline: true,
  ask: async (call, body, signal) => {
    const bytes = await answer(call, JSON.stringify(body ?? null), signal);
    return new Response(bytes, { headers: { "Content-Type": "application/octet-stream" } });
  },
  change: async (call, body) => follow(await withKeeper(keeper.run("change", [call, JSON.stringify(body)]))),
  upload,
});
