// usage: node wasi.mjs FOLDER PROGRAM [ARGUMENT...]
// Runs a wasm32-wasip1 program that can see FOLDER, under the same name.
import { readFile } from "node:fs/promises";
import process from "node:process";
import { WASI } from "node:wasi";

const [folder = "", program = "", ...rest] = process.argv.slice(2);
const preopens = { [folder]: folder };
const wasi = new WASI({ version: "preview1", args: [program, ...rest], env: process.env, preopens });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
const { instance } = await WebAssembly.instantiate(await readFile(program), imports);
process.exitCode = wasi.start(instance);
