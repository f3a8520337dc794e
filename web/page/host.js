// What the WebAssembly of a worker calls. src/lib.rs declares each function, and worker.js sets the `host` up.

/** With blocks of a quarter of this size, Chromium takes half as long again to hand over a file. */
const BLOCK_SIZE = 8 << 20;
/** A block that does not follow the last one is small, as often only the start of a file is looked at. */
const FIRST_BLOCK_SIZE = 256 << 10;
/** Milliseconds between two reports of a reading's progress. */
const REPORT_INTERVAL = 100;
/** Milliseconds of work between two looks at whether the page still wants the answer. */
const LISTEN_INTERVAL = 15;

/** @typedef {{name: string, body: string, isAborted: boolean, outcome?: Uint8Array<ArrayBuffer> | Error}} Call */

export const host = {
  /** @type {File[]} The user's files. A file's index is its key. */
  files: [],
  /** @type {Call} The page's call that is being answered. */
  call: { name: "", body: "", isAborted: false },
  /** @type {string | undefined} The message of the panic that has ended the WebAssembly. */
  panic: undefined,
  /** Tells the page how far the reading has come. */
  report: () => {},
};

/** The part of a file that was read last. It is all that a worker ever holds of a file. */
let block = { key: -1, start: 0, bytes: new Uint8Array() };
let lastReport = 0;
let lastListen = 0;

/**
 * @param {Blob} part
 * @returns {Uint8Array<ArrayBuffer> | undefined} Its bytes, unless the file has changed since the user chose it.
 */
function bytesOf(part) {
  try {
    const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(part));
    // What is left of a file that has shrunk must not pass for its end.
    return bytes.length === part.size ? bytes : undefined;
  } catch (error) {
    if (error instanceof DOMException) return undefined;
    throw error;
  }
}

/**
 * @param {number} key
 * @param {number} position
 * @param {Uint8Array} out
 * @returns {number | undefined} How many bytes were put in `out`, unless the file cannot be read.
 */
export function readFile(key, position, out) {
  const end = block.start + block.bytes.length;
  if (key !== block.key || position < block.start || position >= end) {
    const size = key === block.key && position === end ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
    const bytes = bytesOf(host.files[key].slice(position, position + size));
    if (!bytes) return undefined;
    // A browser lets hundreds of megabytes of old blocks wait for its garbage collector. This frees one at once.
    block.bytes.buffer.transfer(0);
    block = { key, start: position, bytes };
  }
  const wanted = block.bytes.subarray(position - block.start, position - block.start + out.length);
  out.set(wanted);
  return wanted.length;
}

/** @type {(key: number) => boolean} */
export const hasFile = (key) => key < host.files.length;

/** @returns {void} */
export function noteProgress() {
  if (performance.now() - lastReport < REPORT_INTERVAL) return;
  lastReport = performance.now();
  host.report();
}

/** @type {(message: string) => void} */
export const notePanic = (message) => {
  host.panic = message;
};

/** @type {() => string} */
export const callName = () => host.call.name;

/** @type {() => string} */
export const callArguments = () => host.call.body;

/** @type {(bytes: Uint8Array) => void} */
export const noteAnswer = (bytes) => {
  host.call.outcome = bytes.slice();
};

/** @type {(message: string) => void} */
export const noteRefusal = (message) => {
  host.call.outcome = new Error(message);
};

/**
 * Lets the worker take its messages now and then, one of which may abort the call.
 * @returns {Promise<number>}
 */
async function listen() {
  if (performance.now() - lastListen > LISTEN_INTERVAL) {
    // A timer would wait for at least 4 ms.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    lastListen = performance.now();
  }
  return Number(host.call.isAborted);
}

// A page that was opened from disk cannot share memory with its worker, so only a message can abort a call. The worker
// gets that only if the browser can suspend WebAssembly (JavaScript Promise Integration). Elsewhere a call runs to its end.
const { Suspending, promising } = /** @type {{Suspending?: new (run: () => Promise<number>) => object, promising?: (run: () => void) => () => Promise<void>}} */ (
  /** @type {unknown} */ (WebAssembly)
);

export const isCallAborted = Suspending ? new Suspending(listen) : () => 0;

/**
 * Runs a function of the WebAssembly that may call `isCallAborted`.
 * @param {() => void} run
 * @returns {Promise<void>}
 */
export async function runAbortable(run) {
  await (promising?.(run) ?? run)();
}
