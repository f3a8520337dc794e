// Opens the page of `robolog ui`, whose transport is HTTP. Paths are relative, and so hold the secret of the page's address.

import { openWorkbench } from "./main.js";

const GONE = "robolog does not answer. If it was stopped, use “Download” to keep your draft, and then start robolog again.";

/** @type {import("./transport.js").Transport["ask"]} */
async function send(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(path, body === undefined ? {} : post).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * The browser streams the files from disk. Unlike fetch, this kind of request tells its progress.
 * @type {import("./transport.js").Transport["upload"]}
 */
async function upload(place, files, onProgress) {
  await send("room", files.reduce((bytes, { file }) => bytes + file.size, 0));
  const form = new FormData();
  for (const { file, name } of files) form.append("file", file, name);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.addEventListener("progress", onProgress);
    request.addEventListener("load", () => {
      if (request.status === 200) resolve(null);
      else reject(new Error(request.responseText));
    });
    request.addEventListener("error", () => {
      reject(new Error("The files did not arrive. If one is still being written, give a copy of it. Is robolog still running?"));
    });
    request.open("POST", `upload/${place}`);
    request.send(form);
  });
}

openWorkbench({ isOffline: false, ask: send, change: send, upload });
