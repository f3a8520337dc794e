// The page's one way to the library. Whoever opens the page gives it a transport: server.js does for `robolog ui`, and
// web/page/main.js for robolog.html.

/** @typedef {{file: File, name: string}} NamedFile */
/** @typedef {"anywhere" | "editor" | "live"} Place The library's `DropPlace` says what each means. */
/**
 * Each function fails with an error whose message is meant for the user.
 * @typedef {object} Transport
 * @property {boolean} isOffline Whether the page has no network, and so cannot fetch a live file.
 * @property {(call: string, body: unknown, signal?: AbortSignal) => Promise<Response>} ask
 *   Makes a call that leaves the list of files and the settings as they are.
 * @property {(call: string, body: unknown) => Promise<unknown>} change Makes a call that changes them.
 * @property {(place: Place, files: NamedFile[], onProgress: (event: ProgressEvent) => void) => Promise<unknown>} upload
 *   Hands over the files of one drop.
 */

/** @type {Transport} */
export let transport;

/** A transport sends `change` here when the state of the files has changed by itself. */
export const events = new EventTarget();

/**
 * @param {Transport} given
 * @returns {void}
 */
export function connect(given) {
  transport = given;
}

/**
 * Makes a call whose answer is JSON.
 * @template T
 * @param {string} call
 * @param {unknown} [body]
 * @param {AbortSignal} [signal] Aborting a call also stops the work on it.
 * @returns {Promise<T>}
 */
export async function ask(call, body, signal) {
  return (await transport.ask(call, body, signal)).json();
}
