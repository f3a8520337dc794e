// Requests to the robolog process. Their paths are relative, and so hold the secret of the page's address.

const GONE = "robolog does not answer. If it was stopped, use “Download” to keep your draft, and then start robolog again.";

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<Response>}
 */
async function send(path, request) {
  const response = await fetch(path, request).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export async function get(path) {
  return (await send(path, {})).json();
}

/**
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export function postForResponse(path, body, signal) {
  return send(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });
}

/**
 * @template T
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function post(path, body, signal) {
  return (await postForResponse(path, body, signal)).json();
}

/** @typedef {{file: File, name: string}} NamedFile */

/**
 * The browser streams the files from disk. Unlike fetch, this kind of request tells its progress.
 * @template T
 * @param {string} path
 * @param {NamedFile[]} files
 * @param {(event: ProgressEvent) => void} onProgress
 * @returns {Promise<T>}
 */
export async function upload(path, files, onProgress) {
  await post("room", files.reduce((bytes, { file }) => bytes + file.size, 0));
  const form = new FormData();
  for (const { file, name } of files) form.append("file", file, name);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.addEventListener("progress", onProgress);
    request.addEventListener("load", () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText));
      else reject(new Error(request.responseText));
    });
    request.addEventListener("error", () => {
      reject(new Error("The files did not arrive. If one is still being written, give a copy of it. Is robolog still running?"));
    });
    request.open("POST", path);
    request.send(form);
  });
}
