// Documents and the check: values, streams, passwords, limits, and each way that a call can end.

import { PdfboundError as DecoderError } from "pdfbound";
import { type Dictionary, Document, type OpenOptions, Reference, type Source } from "pdfbound/document";
import { PdfboundError, check, isDictionary, memoryUsage } from "pdfbound/document";
import { type Bytes, type Checks, ascii, collect, fails, holds, nextTask, reading, same, text } from "./support.js";

/** A file with these objects, numbered from 1, the first of which is the catalog. */
function pdf(...objects: string[]): Bytes {
  let [body, table] = ["%PDF-1.7\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [place, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${place + 1} 0 obj\n${object}\nendobj\n`;
  }
  return ascii(`${body}${table}trailer <</Root 1 0 R /Size ${objects.length + 1}>>\nstartxref\n${body.length}\n%%EOF`);
}

const stream = (entries: string, data: string): string =>
  `<<${entries} /Length ${data.length}>>\nstream\n${data}\nendstream`;
const CATALOG = "<</Type /Catalog>>";
const HELLO = pdf(CATALOG, stream("/Filter /AHx", "68656c6c6f>"));
const LONG = "0123456789".repeat(300_000);
const LONG_FILE = pdf(CATALOG, stream("", LONG));

async function using(source: Source, options: OpenOptions, work: (document: Document) => Promise<void>): Promise<void> {
  const document = await Document.open(source, options);
  try {
    await work(document);
  } finally {
    document.close();
  }
}

/** `LONG_FILE`, whose reads in the middle go to `middle`. */
function stalling(middle: () => Promise<Bytes>): Source {
  const read = reading(LONG_FILE);
  return { size: LONG_FILE.length, read: (at, length) => (at > 1e6 && at < 2e6 ? middle() : read(at, length)) };
}

const never = (): Promise<Bytes> => new Promise(() => undefined);

export const documents: Checks = {
  async "a document opens from bytes, a buffer, a Blob, and ranges that come short"() {
    for (const source of [HELLO, HELLO.buffer, new Blob([HELLO]), { size: HELLO.length, read: reading(HELLO, 7) }]) {
      await using(source, {}, async (document) => {
        const { bytes, report } = await document.data(2);
        same([text(bytes), report], ["hello", { outcome: "ok", checksum: "absent", repairs: [], stopsAt: null }]);
        same([document.trailer.Size, document.encrypted, document.repairs, document.decodedBytes], [3, false, [], 5]);
        same(await document.streamNumbers(), [2]);
      });
    }
  },

  async "a document counts what its lookups decode, and a limit names its option"(load) {
    const file = await load("fixtures/good-small.pdf");
    await using(file, {}, async (document) => {
      await document.get(1);
      same(document.lookupBytes, (await document.data(6)).bytes.length);
      holds(document.peakBufferBytes > document.lookupBytes, "room for the container and a decoder");
    });
    await using(file, { maxObject: 10 }, async (document) => {
      const { message } = await fails("object-size-limit", () => document.get(1));
      same(message, "object 1: the data is too large to hold; raise maxObject, which is 10 bytes");
    });
  },

  async "an upload whose checksum fails passes only if lenient"(load) {
    const file = await load("cases/flate-adler-wrong.pdf");
    same((await check(file, { upload: true })).outcome, "damaged");
    same((await check(file, { upload: true, lenient: true })).outcome, "repaired");
  },

  async "data that does not expand is read beyond maxDecoded"() {
    await using(LONG_FILE, { maxDecoded: 65_536 }, async (document) => {
      same((await document.data(2)).bytes.length, LONG.length);
      await fails("decoded-size-limit", () => document.data(2));
    });
  },

  async "names, strings and references are told apart"() {
    const entries = "/N /A#20#e9#80 /S (A\\051) /R 3 0 R /L [1 -.5 true null <00ff> []] /__proto__ <</X 1>> /K 1 /K 2";
    await using(pdf(CATALOG, `<<${entries}>>`, "4 0 R", "42", "5 0 R"), {}, async (document) => {
      const value = await document.get(new Reference(2));
      holds(isDictionary(value) && value.S instanceof Uint8Array && value.R instanceof Reference, "the three kinds");
      same([value.N, text(value.S), value.R, value.K], ["A \xe9\x80", "A)", { number: 3, generation: 0 }, 2]);
      same(value.L, [1, -0.5, true, null, Uint8Array.of(0, 255), []]);
      same(Object.keys(value), ["N", "S", "R", "L", "__proto__", "K"]);
      same(["X" in value, "toString" in value], [false, false]);
      same([value.S, value.R, value.L, null].some(isDictionary), false);
      same([await document.resolve(value.R), await document.resolve(value.Absent)], [42, null]);
      same(await document.get(9), null);
      await fails("damaged", () => document.resolve(new Reference(5)));
      await fails("not-found", () => document.data(2));
    });
  },

  async "objects nest as deep as the library allows"() {
    const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
    await using(pdf(CATALOG, nested(500), nested(501)), {}, async (document) => {
      same(JSON.stringify(await document.get(2)), nested(500));
      await fails("structure-limit", () => document.get(3));
    });
  },

  // qpdf encrypted the file, with AES-256.
  async "either password opens a locked file, and no other"(load) {
    const file = await load("own/locked.pdf");
    for (const password of ["pässword", ascii("owner")]) {
      await using(file, { password }, async (document) => {
        const { Lang, Kept } = await document.resolve(document.trailer.Root) as Dictionary;
        const { bytes } = await document.data(Kept as Reference);
        same([document.encrypted, text(Lang as Bytes), text(bytes)], [true, "en", "secret"]);
      });
    }
    same((await fails("unsupported", () => Document.open(file, { password: "guess" }))).needsPassword, true);
    const [locked, open] = [await check(file), await check(file, { password: "owner" })];
    same([locked.outcome, locked.needs_password, open.outcome], ["unsupported", true, "ok"]);
  },

  async "an image has a size, and a limit"() {
    const file = pdf(CATALOG, stream("/Subtype /Image /Width 3 /Height 2 /ColorSpace /DeviceRGB /BitsPerComponent 8",
      "x".repeat(18)), stream("", "text"));
    await using(file, { maxImage: 18 }, async (document) => {
      same([await document.image(2), await document.image(3)], [{ width: 3, height: 2, bytes: 18 }, null]);
    });
    await using(file, { maxImage: 17 }, async (document) => {
      await fails("image-size-limit", () => document.image(2));
    });
  },

  async "the drawing is reported and limited"() {
    const file = pdf("<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Page /MediaBox [0 0 20 30.5] /Contents 3 0 R >>",
      stream("", "BT (abc) Tj ET"));
    const { pages, operations, text_bytes, largest_page } = (await check(file, { upload: true })).drawing ?? {};
    same([pages, operations, text_bytes, largest_page], [1, 3, 3, { width: 20, height: 30.5 }]);
    same((await check(file, { maxPageText: 3 })).error, undefined);
    const { outcome, error } = await check(file, { maxPageText: 2 });
    same([outcome, error?.includes("raise maxPageText")], ["drawing-limit", true]);
  },

  async "damage is refused with its place, or repaired and reported"() {
    const file = pdf(CATALOG, stream("/Filter /AHx", "6869!"));
    await using(file, {}, async (document) => {
      const { stage, filter, offset, repairable } = await fails("damaged", () => document.data(2));
      same([stage, filter, offset, repairable], [0, "ASCIIHexDecode", 5, true]);
      await fails("damaged", () => collect(document.stream(2)));
    });
    await using(file.subarray(0, -12), { lenient: true }, async (document) => {
      const [{ bytes, report }, streamed] = [await document.data(2), document.stream(2)];
      same([text(bytes), report.outcome, report.repairs.map((one) => one.losesData)], ["hi", "repaired", [true]]);
      same([text(await collect(streamed)), await streamed.report], ["hi", report]);
      same(document.repairs.map((one) => one.losesData), [false]);
    });
  },

  async "a document's limits hold over all its calls"() {
    await using(LONG_FILE, { maxDecoded: 3 * LONG.length - LONG_FILE.length - 1 }, async (document) => {
      await document.data(2);
      same((await document.check()).outcome, "ok");
      await fails("decoded-size-limit", () => document.data(2));
    });
    await using(LONG_FILE, { maxStream: LONG.length - 1 }, async (document) => {
      await fails("object-size-limit", () => document.data(2));
      same(text(await collect(document.stream(2))) === LONG, true);
    });
  },

  async "calls and streams may overlap"() {
    await using(new Blob([LONG_FILE]), {}, async (document) => {
      const [first, second, data, catalog] = await Promise.all(
        [collect(document.stream(2)), collect(document.stream(2)), document.data(2), document.get(1)]);
      same([first, second, data.bytes].map((bytes) => text(bytes) === LONG), [true, true, true]);
      same(catalog, { Type: "Catalog" });
    });
  },

  async "a document's stream decodes no faster than it is read, and ends with its signal or its document"() {
    const [document, controller] = [await Document.open(LONG_FILE), new AbortController()];
    const streams = [document.stream(2), document.stream(2, { signal: controller.signal }), document.stream(2)];
    const readers = streams.map((one) => one.getReader());
    for (const reader of readers) await reader.read();
    await nextTask();
    holds(document.decodedBytes <= 3 * 65_536, "a chunk for each read");
    await readers[0].cancel();
    controller.abort(new DOMException("late", "TimeoutError"));
    document.close();
    same(memoryUsage().liveBytes, 0);
    await fails("cancelled", () => streams[0].report);
    await fails("extraction-timeout", () => readers[1].read());
    await fails("invalid-use", () => readers[2].read());
    await fails("invalid-use", () => collect(document.stream(2)));
  },

  async "a call's signal ends that call alone, running or waiting"() {
    await using(stalling(never), {}, async (document) => {
      const [first, second] = [new AbortController(), new AbortController()];
      const running = document.data(2, { signal: first.signal });
      const waiting = document.get(1, { signal: second.signal });
      const last = document.get(1);
      await nextTask();
      second.abort();
      await fails("cancelled", () => waiting);
      first.abort();
      await fails("cancelled", () => running);
      same(await last, { Type: "Catalog" });
    });
  },

  async "closing a document, or its signal, ends every call and frees it"() {
    for (const outcome of ["invalid-use", "cancelled"] as const) {
      const controller = new AbortController();
      const document = await Document.open(stalling(never), { signal: controller.signal });
      const calls = [document.data(2), document.get(1)].map((call) => fails(outcome, () => call));
      await nextTask();
      if (outcome === "cancelled") controller.abort();
      else document.close();
      same(memoryUsage().liveBytes, 0);
      await Promise.all(calls);
      await fails(outcome, () => document.get(1));
      await fails(outcome, () => document.repairs);
    }
  },

  async "a timeout is seen by a check that never waits for a read"(load) {
    const file = await load("fixtures/bad-expand-inner-stage.pdf");
    await fails("extraction-timeout", () => check(file, { signal: AbortSignal.timeout(1) }));
    await fails("cancelled", () => Document.open(HELLO, { signal: AbortSignal.abort() }));
  },

  async "a failed read is an I/O error, after which the document goes on"() {
    const cause = new Error("offline");
    const source = stalling(() => Promise.reject(cause));
    await using(source, {}, async (document) => {
      holds((await fails("io-error", () => document.data(2))).cause === cause, "the read's error as the cause");
      same(await document.get(1), { Type: "Catalog" });
    });
    same((await check(source)).outcome, "io-error");
    await fails("io-error", () => Document.open({ size: LONG_FILE.length, read: () => LONG_FILE }));
  },

  async "a file that does not open has a report too"() {
    for (const file of [ascii(""), ascii("no PDF")]) {
      const report = await check(file, { upload: true });
      same([report.outcome, typeof report.error, report.streams], ["damaged", "string", []]);
    }
  },

  async "a document's wrong arguments are refused, with the decoder's class of error"() {
    holds(PdfboundError === DecoderError, "one class of error");
    for (const call of [check, Document.open.bind(Document)]) {
      for (const source of [null, "a.pdf", {}, { read: never }]) {
        await fails("invalid-use", () => call(source as never));
      }
      for (const options of [null, { timeout: 5 }, { password: 5 }, { maxStream: -1 }, { signal: 5 }]) {
        await fails("invalid-use", () => call(HELLO, options as never));
      }
      const { message } = await fails("invalid-use", () => call(HELLO, { maxDecoded: 5 }));
      same(message, "maxDecoded must be 64 KiB or more");
    }
    await using(HELLO, {}, async (document) => {
      for (const object of [null, "2", -1, 2 ** 32 + 2]) {
        await fails("invalid-use", () => document.get(object as never));
      }
      await fails("invalid-use", () => document.data(2, { lenient: true } as never));
    });
  },
};
