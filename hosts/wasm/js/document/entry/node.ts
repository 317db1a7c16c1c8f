import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { start } from "../module.js";

const code = readFileSync(new URL("../document.wasm", import.meta.url));
start(new WebAssembly.Instance(new WebAssembly.Module(code)), setImmediate);

export * from "../api.js";
