// A Worker may not compile code, so the module comes compiled, as an import.
import module from "../pdfbound.wasm";
import { start } from "../module.js";
import { nextTimer } from "../platform.js";

start(new WebAssembly.Instance(module), nextTimer);

export * from "../api.js";
