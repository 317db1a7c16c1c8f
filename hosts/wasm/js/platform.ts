// What the entry points of both modules need from a browser or a Worker.

/** Resolves in a later task. Browsers slow nested timers, and all timers in a hidden tab. */
export function nextMessage(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export function nextTimer(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 0));
}

/** Streaming compilation would gain little at this size, and needs the server's MIME type right. */
export async function fetchModule(url: URL): Promise<WebAssembly.Instance> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`pdfbound cannot load ${response.url}: status ${response.status}`);
  return (await WebAssembly.instantiate(await response.arrayBuffer())).instance;
}
