import { start } from "../module.js";

/** A message, because browsers slow nested timers, and all timers in a hidden tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

// Streaming compilation would gain little at this size, and needs the server's MIME type right.
const response = await fetch(new URL("../pdfbound.wasm", import.meta.url));
if (!response.ok) throw new Error(`pdfbound cannot load ${response.url}: status ${response.status}`);
start((await WebAssembly.instantiate(await response.arrayBuffer())).instance, nextTask);

export * from "../api.js";
