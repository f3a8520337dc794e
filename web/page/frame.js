// The script of a sandboxed frame, which starts one worker and passes its messages on. spawn.js says why.

addEventListener("message", ({ data: script, ports: [page] }) => {
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  page.onmessage = ({ data }) => worker.postMessage(data);
  worker.onmessage = ({ data }) => page.postMessage(data);
  worker.onerror = ({ message }) => page.postMessage({ crash: { fault: String(message) } });
});
