// A Worker may not compile code, so the module comes compiled, as an import.
import module from "../pdfbound.wasm";
import { start } from "../module.js";

start(new WebAssembly.Instance(module), () => new Promise((resolve) => setTimeout(resolve, 0)));

export * from "../api.js";
