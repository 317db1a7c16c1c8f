// The checks in workerd, a Worker that takes objects out of the 45 MB fixture, and the example Worker.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { relative } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Miniflare, type Request, Response } from "miniflare";
import { book, contentOf } from "./book.js";
import { type Answer, differences } from "./compare.js";
import { FIXTURES, LARGE, fixture, large } from "./files.js";
import { registerChecks, testFile } from "./host.js";
import type { Result, Task } from "./worker.js";

const MAX_WASM_BYTES = 16 << 20;

function answer(request: Request, file: Buffer): Response {
  if (request.method === "HEAD") return new Response(null, { headers: { "content-length": String(file.length) } });
  const range = /^bytes=(\d+)-(\d+)$/.exec(request.headers.get("range") ?? "");
  if (!range) return new Response(file);
  return new Response(file.subarray(Number(range[1]), Number(range[2]) + 1), { status: 206 });
}

function serve(request: Request): Response {
  return answer(request, testFile(new URL(request.url).pathname));
}

/** As a bundler would, this finds an entry point by the package's `workerd` condition. */
function entry(name: string): string {
  const resolve = ["--conditions=workerd", "--input-type=module", "-e", `console.log(import.meta.resolve("${name}"))`];
  return relative(".", fileURLToPath(execFileSync(process.execPath, resolve, { encoding: "utf8" }).trim()));
}

const dist = "node_modules/pdfbound/dist";
const shipped = readdirSync(dist, { recursive: true, encoding: "utf8" }).map((name) => `${dist}/${name}`);
const scripts = [
  ...readdirSync(".").filter((name) => /^(check.*|compare|dictionaries|support|example)\.js$/.test(name)),
  ...shipped.filter((path) => path.endsWith(".js")),
];
const modules = [
  ...scripts.map((path) => ({ type: "ESModule" as const, path })),
  ...shipped.filter((path) => path.endsWith(".wasm")).map((path) => ({ type: "CompiledWasm" as const, path })),
  ...[["pdfbound", "."], ["pdfbound/document", ".."]].map(([path, root]) => (
    { type: "ESModule" as const, path, contents: `export * from "${root}/${entry(path)}";` }
  )),
];

/** A new isolate, and so new linear memories. At this date a Worker has no FinalizationRegistry. */
function isolate(main: string, files = serve): Miniflare {
  return new Miniflare({
    cf: false,
    host: "127.0.0.1",
    compatibilityDate: "2025-01-01",
    serviceBindings: { FILES: files },
    outboundService: () => new Response("no network", { status: 403 }),
    modules: [{ type: "ESModule", path: main }, ...modules],
  });
}

async function ask(worker: Miniflare, task: Task): Promise<Result> {
  const response = await worker.dispatchFetch("http://worker/", { method: "POST", body: JSON.stringify(task) });
  const body = await response.text();
  assert.equal(response.status, 200, body);
  return JSON.parse(body) as Result;
}

const [forChecks, forFiles] = [isolate("worker.js"), isolate("worker.js")];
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

test("the example Worker gives the first ten pages of a 150 MB book", async (t) => {
  const { file, containerBytes } = book();
  assert.ok(file.length > 145e6 && containerBytes > 44e6, `${file.length} and ${containerBytes} bytes`);
  let [reads, readBytes] = [0, 0];
  const worker = isolate("measured.js", (request) => {
    if (!request.url.endsWith("/book.pdf")) return serve(request);
    const [, first = 0, last = file.length - 1] = /(\d+)-(\d+)/.exec(request.headers.get("range") ?? "") ?? [];
    reads += 1;
    if (request.method !== "HEAD") readBytes += Number(last) + 1 - Number(first);
    return answer(request, file);
  });
  t.after(() => worker.dispose());

  const response = await worker.dispatchFetch("http://worker/book.pdf");
  assert.deepEqual(await response.json(), { pages: Array.from({ length: 10 }, (_, page) => contentOf(page)) });
  const [wasmBytes, liveBytes] = ["wasm-bytes", "live-bytes"].map((name) => Number(response.headers.get(name) ?? NaN));
  t.diagnostic(`a file of ${file.length} bytes, with an object stream of ${containerBytes}`);
  t.diagnostic(`${reads} requests for ${readBytes} bytes, wasm memory ${wasmBytes} bytes`);
  assert.ok(reads <= 100 && readBytes < file.length / 10 && wasmBytes < 32 << 20);
  assert.equal(liveBytes, 0);

  const refusal = await worker.dispatchFetch("http://worker/fixtures/bad-expand-xref-stream.pdf");
  const { outcome } = await refusal.json() as { outcome: string };
  assert.deepEqual([refusal.status, outcome], [422, "decoded-size-limit"]);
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
