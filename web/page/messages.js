// The types of what the page and a worker send each other.

/**
 * A workbench's session after a change.
 * @typedef {object} Session
 * @property {string} copy Its list of files and its settings, for another worker to adopt.
 * @property {number | null} reading The number of the reading that it wants, if it wants one.
 */

/**
 * What a worker can do. A `body` is the JSON of a call's arguments.
 * @typedef {object} Tasks
 * @property {(wasm: WebAssembly.Module | ArrayBuffer, files: File[]) => Promise<void>} start Starts with the files given so far.
 * @property {(call: string, body: string) => Promise<Uint8Array<ArrayBuffer>>} ask Answers a call of the page.
 * @property {(call: string, body: string) => Promise<Session>} change Makes a call that changes the session.
 * @property {(place: string, files: {file: File, name: string}[], firstKey: number) => Promise<Session>} upload Takes a drop.
 * @property {(copy: string) => Promise<Session>} adopt Takes over a session, and reads nothing.
 * @property {(copy: string) => Promise<void>} read Takes over a session and reads its files, with a report now and then.
 * @property {(reading: number, report: string) => Promise<void>} noteReport Takes a report on a reading that it wants.
 * @property {(reading: number, fault: string | undefined) => Promise<Session>} noteCrash Learns that its reader crashed.
 * @property {(fault: string | undefined) => Promise<string>} explainCrash Words a crash for the user.
 */

/** @typedef {{task: keyof Tasks, given: unknown[]} | "abort"} Order What the page sends. */

/**
 * What a worker sends. Each but a report ends the task. A crash whose fault is missing means that the memory has run out.
 * @typedef {{result: unknown} | {refusal: string} | {crash: {fault: string | undefined}} | {report: string}} Reply
 */

export {};
