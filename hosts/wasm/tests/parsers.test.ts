// The manual's examples that put the check ahead of pdf.js and pdf-lib, and pdf-lib's own values.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PDFDocument, PDFName, PDFParser, type PDFRawStream, PDFRef } from "pdf-lib";
import { decode } from "pdfbound";
import { DICTIONARIES, fileWith, rawRows, spelt } from "./dictionaries.js";
import { FIXTURES, NO_SHARED, ROOT, SHARED } from "./files.js";
import { attempt, fails } from "./support.js";

type Parse<T> = (bytes: Uint8Array) => Promise<T>;

const PDF_JS = "pdfjs-dist/legacy/build/pdf.mjs";
const AMPLIFIED = "documents/amplified";

/** Saves the example that imports `parser` as `file`, with `standIn` in its place, and imports it. */
async function example<T>(parser: string, file: string, standIn = parser): Promise<T> {
  const manual = readFileSync("node_modules/pdfbound/README.md", "utf8");
  const blocks = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
  const found = blocks.filter((block) => block.includes(`"${parser}"`));
  assert.equal(found.length, 1);
  writeFileSync(file, found[0].replace(parser, standIn));
  return await import(`./${file}`) as T;
}

// A module's export cannot be mocked, so pdf.js gets a module in front that counts its starts.
writeFileSync("counted.js", `import * as real from "${PDF_JS}";
export let starts = 0;
export const getDocument = (options) => (starts++, real.getDocument(options));`);
copyFileSync(join(FIXTURES, "good-small.pdf"), "upload.pdf");
const { textOf } = await example<{ textOf: Parse<string[]> }>(PDF_JS, "with-pdf-js.js", "./counted.js");
const { load } = await example<{ load: Parse<PDFDocument> }>("pdf-lib", "with-pdf-lib.js");
const pdfJs = await import(new URL("counted.js", import.meta.url).href) as { starts: number };

function pdfsIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => name.endsWith(".pdf"));
}

const inCheckout = pdfsIn(join(ROOT, "fixtures", AMPLIFIED));
const SETS = [
  { set: "each amplified file", folder: join(ROOT, "fixtures"), skip: false, isNew: () => true },
  { set: "each large one", folder: SHARED, skip: NO_SHARED, isNew: (name: string) => !inCheckout.includes(name) },
];

for (const { set, folder, skip, isNew } of SETS) {
  test(`${set} is refused before either parser starts`, { skip }, async (t) => {
    const [loads, starts] = [t.mock.method(PDFDocument, "load").mock, pdfJs.starts];
    const names = pdfsIn(join(folder, AMPLIFIED)).filter(isNew);
    assert.ok(names.length > 0);
    for (const name of names) {
      const bytes = readFileSync(join(folder, AMPLIFIED, name));
      for (const parse of [textOf, load]) await assert.rejects(parse(bytes), { outcome: /-limit$/ }, name);
    }
    assert.deepEqual([loads.callCount(), pdfJs.starts], [0, starts]);
    t.diagnostic(`${names.length} files`);
  });
}

test("an honest file gives each parser's result", async (t) => {
  const made = await PDFDocument.create();
  for (const words of ["First page", "Second page"]) made.addPage([300, 200]).drawText(words, { x: 20, y: 100 });
  for (const useObjectStreams of [false, true]) {
    const bytes = await made.save({ useObjectStreams });
    const [loads, starts] = [t.mock.method(PDFDocument, "load").mock, pdfJs.starts];
    assert.deepEqual(await textOf(bytes), ["First page", "Second page"]);
    assert.deepEqual((await load(bytes)).getPages().map((page) => page.getWidth()), [300, 300]);
    assert.deepEqual([loads.callCount(), pdfJs.starts], [1, starts + 1]);
  }
});

test("an encrypted file goes to pdf.js, and not to pdf-lib", async () => {
  const bytes = readFileSync(join(ROOT, "tests/parsers/encrypted/good-aes-128.pdf"));
  assert.deepEqual(await textOf(bytes), ["Sealed"]);
  await assert.rejects(load(bytes), { outcome: "unsupported" });
});

test("filters may be pdf-lib's objects", async () => {
  const raw = await rawRows();
  const decodeParsed = async (entries: string): ReturnType<typeof decode> => {
    const context = await PDFParser.forBytesWithOptions(fileWith(entries, raw)).parseDocument();
    const { dict, contents } = context.lookup(PDFRef.of(2)) as PDFRawStream;
    return decode({ name: dict.get(PDFName.of("Filter")), parms: dict.get(PDFName.of("DecodeParms")) }, contents);
  };
  for (const [entries, due] of DICTIONARIES) {
    assert.equal(spelt(await attempt(() => decodeParsed(entries))), due, entries.slice(0, 100));
  }
  await fails("unsupported", () => decodeParsed("/Filter /FlateDecode /DecodeParms 3 0 R"));
});
