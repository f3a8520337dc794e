// Starts a worker from the script and the WebAssembly that assemble.py has put in the page.
//
// In a page that was opened from disk, Safari lets a worker read no file, unless a sandboxed frame has started that worker.
// Other browsers get no frame, as their workers can then share one compiled copy of the WebAssembly.

/**
 * @typedef {object} SpawnedWorker
 * @property {Worker | MessagePort} port
 * @property {() => void} terminate
 * @property {WebAssembly.Module | ArrayBuffer} wasm What the worker must be sent to start with.
 */

const PROBE = 'try { new FileReaderSync().readAsText(new Blob(["a"])); postMessage(true); } catch { postMessage(false); }';

/**
 * @param {string} id
 * @returns {string}
 */
function embedded(id) {
  return document.getElementById(id)?.textContent ?? "";
}

/**
 * @param {string} script
 * @returns {string}
 */
function addressOf(script) {
  return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
}

/** @returns {Promise<ArrayBuffer>} */
function unpackWasm() {
  const text = atob(embedded("packed-wasm"));
  const packed = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** @returns {Promise<boolean>} */
function canWorkersReadFiles() {
  const probe = new Worker(addressOf(PROBE));
  return new Promise((resolve, reject) => {
    probe.onmessage = ({ data }) => resolve(data);
    probe.onerror = reject;
  }).finally(() => probe.terminate());
}

/**
 * @param {ArrayBuffer} wasm
 * @returns {SpawnedWorker}
 */
function spawnInFrame(wasm) {
  const { port1, port2 } = new MessageChannel();
  const frame = Object.assign(document.createElement("iframe"), { hidden: true });
  frame.sandbox.add("allow-scripts");
  frame.srcdoc = `<script>${embedded("frame-script")}</script>`;
  frame.onload = () => frame.contentWindow?.postMessage(embedded("worker-script"), "*", [port2]);
  document.body.append(frame);
  return { port: port1, terminate: () => frame.remove(), wasm };
}

/** @returns {Promise<() => SpawnedWorker>} The way to start a worker in this browser. */
export async function prepareSpawning() {
  const [canRead, bytes] = await Promise.all([canWorkersReadFiles(), unpackWasm()]);
  if (!canRead) return () => spawnInFrame(bytes);
  const wasm = await WebAssembly.compile(bytes);
  const address = addressOf(embedded("worker-script"));
  return () => {
    const worker = new Worker(address);
    return { port: worker, terminate: () => worker.terminate(), wasm };
  };
}
