// The page's end of a worker. It hands over one task at a time, so a task that is aborted while it waits costs nothing.

import { prepareSpawning } from "./spawn.js";

/** @typedef {import("./messages.js").Tasks} Tasks */

const CANNOT_START =
  "robolog cannot start. Either this file is damaged, or this browser is too old or forbids WebAssembly. Try the file in a current Chrome, Edge or Firefox.";

/** A worker's WebAssembly has stopped for good. */
export class Crash extends Error {
  /** @param {string | undefined} fault What went wrong, such as a panic's message. It is missing if the memory ran out. */
  constructor(fault) {
    super(fault);
    this.fault = fault;
  }
}

const spawning = prepareSpawning();

export class WorkerHandle {
  /** @type {import("./spawn.js").SpawnedWorker | undefined} */
  #worker;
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
    const started = spawning.then((spawn) => {
      if (this.#end) return;
      this.#worker = spawn();
      this.#worker.port.onmessage = (/** @type {MessageEvent<import("./messages.js").Reply>} */ { data }) => {
        if ("report" in data) onReport?.(data.report);
        else if ("result" in data) this.#running?.resolve(data.result);
        else if ("refusal" in data) this.#running?.reject(new Error(data.refusal));
        else this.end(new Crash(data.crash.fault));
      };
      for (const name of ["error", "messageerror"]) this.#worker.port.addEventListener(name, () => this.end(new Crash(name)));
      return this.#send({ task: "start", given: [this.#worker.wasm, files] });
    });
    this.#queue = started.catch(() => this.end(new Error(CANNOT_START)));
  }

  /**
   * @param {import("./messages.js").Order} order
   * @param {AbortSignal} [signal]
   * @returns {Promise<unknown>}
   */
  async #send(order, signal) {
    if (this.#end) throw this.#end;
    signal?.throwIfAborted();
    const abort = () => this.#worker?.port.postMessage("abort");
    signal?.addEventListener("abort", abort);
    return new Promise((resolve, reject) => {
      this.#running = { resolve, reject };
      this.#worker?.port.postMessage(order);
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
    this.#end = why;
    this.#worker?.terminate();
    this.#running?.reject(why);
  }
}
