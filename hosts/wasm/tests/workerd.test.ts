// The checks in workerd, and a Worker that takes objects out of the 45 MB fixture.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { relative } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Miniflare, type Request, Response } from "miniflare";
import { type Answer, differences } from "./compare.js";
import { FIXTURES, LARGE, fixture, large } from "./files.js";
import { registerChecks, testFile } from "./host.js";
import type { Result, Task } from "./worker.js";

const MAX_WASM_BYTES = 16 << 20;

function serve(request: Request): Response {
  const file = testFile(new URL(request.url).pathname);
  const range = /^bytes=(\d+)-(\d+)$/.exec(request.headers.get("range") ?? "");
  if (!range) return new Response(file);
  return new Response(file.subarray(Number(range[1]), Number(range[2]) + 1), { status: 206 });
}

// As a bundler would, this finds the entry point by the package's `workerd` condition.
const resolve = ["--conditions=workerd", "--input-type=module", "-e", "console.log(import.meta.resolve('pdfbound'))"];
const entry = relative(".", fileURLToPath(execFileSync(process.execPath, resolve, { encoding: "utf8" }).trim()));
const dist = "node_modules/pdfbound/dist";
const scripts = [
  "worker.js",
  ...readdirSync(".").filter((name) => /^(check.*|compare|support)\.js$/.test(name)),
  ...readdirSync(dist).filter((name) => name.endsWith(".js")).map((name) => `${dist}/${name}`),
  entry,
];

/** A new isolate, and so a new linear memory. */
function isolate(): Miniflare {
  return new Miniflare({
    cf: false,
    host: "127.0.0.1",
    compatibilityDate: "2025-01-01",
    serviceBindings: { FILES: serve },
    outboundService: () => new Response("no network", { status: 403 }),
    modules: [
      ...scripts.map((path) => ({ type: "ESModule" as const, path })),
      { type: "ESModule", path: "pdfbound", contents: `export * from "./${entry}";` },
      { type: "CompiledWasm", path: `${dist}/pdfbound.wasm` },
    ],
  });
}

async function ask(worker: Miniflare, task: Task): Promise<Result> {
  const response = await worker.dispatchFetch("http://worker/", { method: "POST", body: JSON.stringify(task) });
  const body = await response.text();
  assert.equal(response.status, 200, body);
  return JSON.parse(body) as Result;
}

const [forChecks, forFiles] = [isolate(), isolate()];
after(() => Promise.all([forChecks.dispose(), forFiles.dispose()]));

registerChecks("workerd", async (name) => {
  assert.equal((await ask(forChecks, { kind: "check", name })).value, "passed");
});

test("a Worker takes the catalog, the page tree and 400 scattered objects", async (t) => {
  const { file, container, members } = large();
  const root = Number(/\/Root (\d+) 0 R/.exec(file.toString("latin1"))?.[1]);
  const tree = ["Catalog", "Pages", "Page"]
    .flatMap((type) => members.filter(({ bytes }) => bytes.includes(`/Type /${type} `)));
  // A prime step visits the whole stream, in no order that favours the index.
  const scattered = Array.from({ length: 400 }, (_, step) => members[(step * 100_003) % members.length]);
  const answers = [...tree, ...scattered].map(({ number, bytes }) => (
    { number, sha256: createHash("sha256").update(bytes).digest("hex") }
  ));
  assert.equal(new Set(answers.map(({ number }) => number)).size, 403);

  await forFiles.ready;
  const start = performance.now();
  const wanted = scattered.map(({ number, index }) => ({ number, index }));
  const result = await ask(forFiles, { kind: "extract", file: LARGE, container, root, scattered: wanted, answers });
  t.diagnostic(`${result.reads} range reads of ${result.readBytes} bytes, ${Math.round(performance.now() - start)} ms`);
  t.diagnostic(`wasm memory ${result.wasmBytes} bytes, which is not the isolate's own high-water mark`);
  const { got, differences: found } = result.value as { got: Answer[]; differences: number[] };
  assert.deepEqual([got.length, found, result.liveBytes], [403, [], 0]);
  assert.ok(result.wasmBytes < MAX_WASM_BYTES);

  await t.test("missing, reordered or changed output fails the comparison", () => {
    assert.deepEqual(differences(got.slice(0, -1), answers), [402]);
    assert.deepEqual(differences([got[1], got[0], ...got.slice(2)], answers), [0, 1]);
    const changed = got.map((answer, place) => (place === 200 ? { ...answer, sha256: got[201].sha256 } : answer));
    assert.deepEqual(differences(changed, answers), [200]);
  });
});

test("a Worker refuses the over-expanding fixtures", async (t) => {
  const names = readdirSync(FIXTURES).filter((name) => name.startsWith("bad-expand-"));
  assert.ok(names.length >= 8);
  for (const file of [...names, "good-small.pdf"]) {
    await t.test(file, async () => {
      const result = await ask(forFiles, { kind: "refuse", file, streams: fixture(file).streams });
      assert.deepEqual([result.value, result.liveBytes], [file.startsWith("bad") ? "decoded-size-limit" : "ok", 0]);
      assert.ok(result.reads > 0 && result.wasmBytes < MAX_WASM_BYTES);
    });
  }
});
