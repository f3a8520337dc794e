// The page's end of a worker. It hands over one task at a time, so a task that is aborted while it waits costs nothing.

/** @typedef {import("./messages.js").Tasks} Tasks */

const CANNOT_START =
  "robolog cannot start. Either this file is damaged, or this browser is too old or forbids WebAssembly. Try the file in a current Chrome, Edge or Firefox.";

/** A worker's WebAssembly has stopped for good. */
export class Crash extends Error {
  /** @param {string | undefined} panic Its message, which is missing if the memory ran out. */
  constructor(panic) {
    super(panic);
    this.panic = panic;
  }
}

/**
 * @param {string} id
 * @returns {string} The text that assemble.py has put in the page under that id.
 */
function embedded(id) {
  return document.getElementById(id)?.textContent ?? "";
}

/** @returns {Promise<WebAssembly.Module>} */
async function compile() {
  const text = atob(embedded("packed-wasm"));
  const packed = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

const script = URL.createObjectURL(new Blob([embedded("worker-script")], { type: "text/javascript" }));
const compiled = compile().catch(() => {
  throw new Error(CANNOT_START);
});

export class WorkerHandle {
  #worker = new Worker(script);
  /** This settles when the last task that was given has ended. */
  #queue;
  /** @type {{resolve: (result: unknown) => void, reject: (error: unknown) => void} | undefined} */
  #running;
  /** @type {Error | undefined} Why the worker takes no more tasks. */
  #end;

  /**
   * @param {File[]} files The files that the user has given so far.
   * @param {(report: string) => void} [onReport]
   */
  constructor(files, onReport) {
    this.#worker.onmessage = (/** @type {MessageEvent<import("./messages.js").Reply>} */ { data }) => {
      if ("report" in data) onReport?.(data.report);
      else if ("result" in data) this.#running?.resolve(data.result);
      else if ("refusal" in data) this.#running?.reject(new Error(data.refusal));
      else this.end(new Crash(data.crash.panic));
    };
    this.#worker.onerror = () => this.end(new Error(CANNOT_START));
    const started = compiled.then((module) => this.#send({ task: "start", given: [module, files] }));
    this.#queue = started.catch((error) => this.end(error));
  }

  /**
   * @param {import("./messages.js").Order} order
   * @param {AbortSignal} [signal]
   * @returns {Promise<unknown>}
   */
  async #send(order, signal) {
    if (this.#end) throw this.#end;
    signal?.throwIfAborted();
    const abort = () => this.#worker.postMessage("abort");
    signal?.addEventListener("abort", abort);
    return new Promise((resolve, reject) => {
      this.#running = { resolve, reject };
      this.#worker.postMessage(order);
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /**
   * Runs a task after those that were given before it.
   * @template {keyof Tasks} Name
   * @param {Name} task
   * @param {Parameters<Tasks[Name]>} given
   * @param {AbortSignal} [signal]
   * @returns {ReturnType<Tasks[Name]>}
   */
  run(task, given, signal) {
    const outcome = this.#queue.then(() => this.#send({ task, given }, signal));
    this.#queue = outcome.catch(() => {});
    return /** @type {ReturnType<Tasks[Name]>} */ (outcome);
  }

  /**
   * Ends the worker at once, which frees its memory. Its tasks fail with `why`.
   * @param {Error} [why]
   * @returns {void}
   */
  end(why = new Error("The work was stopped.")) {
    this.#end ??= why;
    this.#worker.terminate();
    this.#running?.reject(this.#end);
  }
}
