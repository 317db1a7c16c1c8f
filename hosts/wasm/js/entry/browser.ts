import { start } from "../module.js";
import { fetchModule, nextMessage } from "../platform.js";

start(await fetchModule(new URL("../pdfbound.wasm", import.meta.url)), nextMessage);

export * from "../api.js";
