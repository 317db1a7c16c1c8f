// The checks in Node, and what only Node can show.

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { inflateSync } from "node:zlib";
import { DecodeStream, type Read, decode, lookup, lookupBatch, memoryUsage } from "pdfbound";
import { type Dictionary, Document, type Reference, type Value, check } from "pdfbound/document";
import { PAGES, book, contentOf } from "./book.js";
import { runCheck } from "./checks.js";
import { large, rawData } from "./files.js";
import { registerChecks, testFile } from "./host.js";
import { text } from "./support.js";

// The timer of AbortSignal.timeout does not keep Node running, and a check may wait on it alone.
registerChecks("Node", async (name) => {
  const alive = setInterval(() => undefined, 1000);
  await runCheck(name, (path) => Promise.resolve(testFile(path))).finally(() => { clearInterval(alive); });
});

const { file, container, members } = large();
const read: Read = (offset, length) => file.subarray(offset, offset + length);

test("a DecodeStream works in Node's pipeline, and all work lets go of its signal", async () => {
  const [raw, { signal }] = [rawData(file, container), new AbortController()];
  const stream = new DecodeStream("FlateDecode", { signal }) as unknown as NodeJS.ReadWriteStream;
  assert.ok((await pipeline(Readable.from([raw]), stream, buffer)).equals(inflateSync(raw)));
  await lookup(container, read, members[0], { signal });
  const small = testFile("fixtures/good-small.pdf");
  await check(small, { signal });
  const document = await Document.open(small, { signal });
  await buffer(document.stream((await document.streamNumbers({ signal }))[0], { signal }));
  document.close();
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("bytes may come from another realm", async () => {
  const foreign = (bytes: Uint8Array): Uint8Array<ArrayBuffer> =>
    runInNewContext("new Uint8Array(bytes)", { bytes }) as Uint8Array<ArrayBuffer>;
  const hex = foreign(Buffer.from("6869>"));
  assert.ok(!((hex.buffer as unknown) instanceof ArrayBuffer));
  for (const raw of [hex, hex.buffer]) assert.equal(Buffer.from((await decode("AHx", raw)).bytes).toString(), "hi");
  const plain = { filters: [], offset: 0, length: 5, n: 1, first: 4 };
  const { bytes } = await lookup(plain, () => foreign(Buffer.from("7 0 x")).buffer, { number: 7 });
  assert.equal(Buffer.from(bytes).toString(), "x");
  assert.equal((await check(foreign(testFile("fixtures/good-small.pdf")).buffer)).outcome, "ok");
});

test("a batch takes 20,000 objects in one pass", async () => {
  const wanted = members.filter(({ index }) => index % 8 === 0).slice(-20_000).reverse();
  const { objects, summary } = await lookupBatch(container, read, wanted);
  assert.equal(wanted.filter(({ bytes }, place) => bytes.equals(objects[place] as Uint8Array)).length, 20_000);
  assert.deepEqual([summary.passes, summary.checksum], [1, "verified"]);
});

const { file: BOOK } = book();

/** Opens the book by ranges, and gives each page to `visit`, in order. It counts what was fetched. */
async function readBook(
  visit: (document: Document, page: Dictionary) => Promise<void>,
): Promise<{ requests: number; bytes: number }> {
  const fetched = { requests: 0, bytes: 0 };
  const document = await Document.open({
    size: BOOK.length,
    read(offset, length) {
      fetched.requests += 1;
      fetched.bytes += length;
      return BOOK.subarray(offset, offset + length);
    },
  });
  const walk = async (reference: Value): Promise<void> => {
    const node = await document.resolve(reference) as Dictionary;
    if (node.Kids) for (const kid of node.Kids as Value[]) await walk(kid);
    else await visit(document, node);
  };
  await walk((await document.resolve(document.trailer.Root) as Dictionary).Pages as Reference);
  document.close();
  return fetched;
}

// The bounds on requests are what a read-ahead of 64 KiB takes that never stops short.
test("every page's content of a 150 MB book comes in under 25 MB", async (t) => {
  const contents: string[] = [];
  const { requests, bytes } = await readBook(async (document, page) => {
    contents.push(text((await document.data(page.Contents as Reference)).bytes));
  });
  t.diagnostic(`${requests} range reads of ${bytes} bytes`);
  assert.deepEqual(contents, Array.from({ length: PAGES }, (_, page) => contentOf(page)));
  assert.ok(bytes < 25e6 && requests <= 1362);
});

test("every page's image of a 150 MB book is read with the defaults", async (t) => {
  let pixels = 0;
  const { requests, bytes } = await readBook(async (document, page) => {
    const image = ((page.Resources as Dictionary).XObject as Dictionary).Im as Reference;
    pixels += (await document.data(image)).bytes.length;
  });
  t.diagnostic(`${requests} range reads of ${bytes} bytes`);
  assert.equal(pixels, PAGES * 328 ** 2);
  assert.ok(requests <= 2706);
});

test("the collector frees a stream that its caller dropped", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc") as () => void;
  new DecodeStream("FlateDecode");
  assert.ok(memoryUsage().liveBytes > 0);
  for (let tries = 0; tries < 100 && memoryUsage().liveBytes > 0; tries++) {
    await setTimeout(1);
    collectGarbage();
  }
  assert.equal(memoryUsage().liveBytes, 0);
});
