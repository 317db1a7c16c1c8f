// The example Worker, with the state of its module's memory in each response's headers.

import { memoryUsage } from "pdfbound/document";
import example, { type Env } from "../example/worker.js";

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const response = await example.fetch(request, env);
    const { wasmBytes, liveBytes } = memoryUsage();
    response.headers.set("wasm-bytes", String(wasmBytes));
    response.headers.set("live-bytes", String(liveBytes));
    return response;
  },
};
