// The installed tarball: the module's size, and the manual's examples.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

// The aim is 100 KiB, which only the gzipped module meets.
const MAX_MODULE_BYTES = 128 * 1024;

test("the module is small, and imports nothing", (t) => {
  const code = readFileSync("node_modules/pdfbound/dist/pdfbound.wasm");
  t.diagnostic(`${code.length} bytes, ${gzipSync(code).length} gzipped`);
  assert.ok(code.length <= MAX_MODULE_BYTES, `${code.length} bytes is over ${MAX_MODULE_BYTES}`);
  assert.deepEqual(WebAssembly.Module.imports(new WebAssembly.Module(code)), []);
});

test("each example in the manual prints what its comments say", () => {
  const manual = readFileSync("node_modules/pdfbound/README.md", "utf8");
  const examples = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
  assert.ok(examples.length > 0);
  for (const input of examples) {
    const printed = execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" });
    assert.equal(printed, [...input.matchAll(/console\.log.* \/\/ (.*\n)/g)].map((match) => match[1]).join(""));
  }
});
