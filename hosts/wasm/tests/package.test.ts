// The installed tarball: the modules' sizes, the manual, and what a build installs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { FIXTURES, ROOT } from "./files.js";

// The decoders and object streams take 171 KiB. Brotli adds 182 KiB, of which its dictionary is 120.
// In the document's module, pricing the drawing takes 235 KiB.
const MAX_KIB = { "pdfbound.wasm": 368, "document/document.wasm": 1216 };

for (const [name, most] of Object.entries(MAX_KIB)) {
  test(`${name} has at most ${most} KiB, and imports nothing`, (t) => {
    const code = readFileSync(`node_modules/pdfbound/dist/${name}`);
    t.diagnostic(`${code.length} bytes, ${gzipSync(code).length} gzipped`);
    assert.ok(code.length <= most * 1024, `${code.length} bytes`);
    assert.deepEqual(WebAssembly.Module.imports(new WebAssembly.Module(code)), []);
  });
}

test("the manual links to nothing that the package lacks", () => {
  const manual = readFileSync("node_modules/pdfbound/README.md", "utf8").replace(/^```.*?^```/gms, "");
  const files = [...manual.matchAll(/\]\(([^#)]+)/g)].map((match) => match[1]);
  assert.deepEqual(files.filter((file) => !existsSync(`node_modules/pdfbound/${file}`)), []);
});

test("a build installs none of the tests' tools", () => {
  const command = ["ls", "--all", "--parseable", "--package-lock-only", "--workspaces=false"];
  const paths = execFileSync("npm", command, { cwd: join(ROOT, "hosts/wasm"), encoding: "utf8" }).trim().split("\n");
  const names = paths.slice(1).map((path) => path.split("node_modules/")[1]);
  assert.deepEqual(names.sort(), ["@types/node", "binaryen", "typescript", "undici-types"]);
});

test("each example in today's manual, and in the released one, prints what its comments say", () => {
  const released = join(process.env["PDFBOUND_RELEASED_MANUAL"] ?? "", "docs/javascript.md");
  const manual = ["node_modules/pdfbound/README.md", released].map((page) => readFileSync(page, "utf8")).join("\n");
  const examples = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
  assert.ok(examples.length > 0);
  copyFileSync(join(FIXTURES, "good-small.pdf"), "upload.pdf");
  for (const input of examples) {
    const printed = execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" });
    assert.equal(printed, [...input.matchAll(/console\.log.* \/\/ (.*\n)/g)].map((match) => match[1]).join(""));
  }
});
