// usage: node wasi.mjs FOLDER PROGRAM [ARGUMENT...]
// Runs a wasm32-wasip1 program that can see FOLDER, under the same name.
import { readFile } from "node:fs/promises";
import process from "node:process";
import { WASI } from "node:wasi";

const [folder = "", program = "", ...rest] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args: [program, ...rest], env: process.env, preopens: { [folder]: folder } });
const { instance } = await WebAssembly.instantiate(await readFile(program), wasi.getImportObject());
process.exitCode = wasi.start(instance);
