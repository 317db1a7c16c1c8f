// The one-call decode, its arguments and its budgets.

import { Budget, DecodeStream, decode, decodeSync, memoryUsage } from "pdfbound";
import { type Checks, ascii, collect, fails, firstStream, holds, pieces, same, text, zlib } from "./support.js";

const HELLO = ascii("68656c6c6f>");
/** "hello " a hundred times, as node:zlib encodes it. */
const BROTLI = Uint8Array.of(
  27, 87, 2, 248, 141, 148, 110, 222, 68, 85, 134, 150, 108, 32, 111, 81, 91, 28, 128, 65, 28,
);

export const decoding: Checks = {
  async "a report gives sizes, the checksum and the image codec"() {
    const raw = await zlib(HELLO);
    const { bytes, report } = await decode(["Fl", "AHx", "DCT"], new Uint8Array([...raw, 10, 10]).buffer);
    same(text(bytes), "hello");
    same(report, {
      outcome: "ok", checksum: "verified", repairs: [],
      decodedBytes: 11 + 5, inputBytes: raw.length, outputBytes: 5, stopsAt: "DCTDecode",
    });
  },

  async "no filters and no bytes are valid"() {
    const long = "0123456789".repeat(10_000);
    same(text((await decode([], ascii(long))).bytes) === long, true);
    same((await decode("FlateDecode", ascii(""))).bytes.length, 0);
  },

  async "an error and a repair say where the fault is"() {
    const raw = await zlib(ascii("6869!"));
    const { stage, filter, offset, repairable } = await fails("damaged", () => decode(["Fl", "AHx"], raw));
    same([stage, filter, offset, repairable], [1, "ASCIIHexDecode", 5, true]);
    const { bytes, report: { repairs } } = await decode(["Fl", "AHx"], raw, { lenient: true });
    same([text(bytes), repairs.map((r) => [r.stage, r.filter, r.offset, r.losesData])], ["hi", [[1, filter, 5, true]]]);
  },

  async "bad filters and arguments are refused"() {
    await fails("unsupported", () => decode("PaperDecode", HELLO));
    await fails("unsupported", () => decode("\u0001".repeat(30_000), HELLO));
    await fails("invalid-use", () => decode("Fl,Colums=4", HELLO));
    await fails("invalid-use", () => decode("AHx\nAHx", HELLO));
    await fails("damaged", () => decode("Fl,Predictor=7", HELLO));
    await fails("structure-limit", () => decode(Array<string>(17).fill("AHx"), HELLO));
    await fails("structure-limit", () => decode("F".repeat(40_000), HELLO));
    await fails("invalid-use", () => decode(7 as never, HELLO));
    await fails("invalid-use", () => decode("AHx", "68>" as never));
    await fails("invalid-use", () => decode("AHx", HELLO, { lenient: "no" as never }));
    await fails("invalid-use", () => decode("AHx", HELLO, { budget: 5 as never }));
    for (const bad of [-1, 0.5, NaN]) {
      await fails("invalid-use", () => new Budget(bad));
      await fails("invalid-use", () => decode("AHx", HELLO, { maxStream: bad }));
    }
  },

  async "an unknown option and a null argument are refused"() {
    for (const call of [decode, decodeSync]) {
      const { message } = await fails("invalid-use", () => call("AHx", HELLO, { maxDecoded: 1 } as never));
      holds(message.includes("maxDecoded") && message.includes("budget"), "the wrong key, and the right ones");
      await fails("invalid-use", () => call(null as never, HELLO));
      await fails("invalid-use", () => call("AHx", null as never));
      await fails("invalid-use", () => call("AHx", HELLO, null as never));
      await fails("invalid-use", () => call("AHx", HELLO, { signal: 30 as never }));
    }
    await fails("invalid-use", () => new DecodeStream("AHx", { maxDecoded: 1 } as never));
    await fails("invalid-use", () => new DecodeStream("AHx", null as never));
    const forAllCalls = { lenient: true, maxStream: 5, maxObject: 1, indexMemory: 0 };
    same(text((await decode("AHx", HELLO, forAllCalls)).bytes), "hello");
  },

  async "a synchronous decode goes on past many turns, to its end or its limit"(load) {
    const { bytes, report } = decodeSync("Fl", await zlib(new Uint8Array(20 << 20).fill(7)));
    same([bytes.length, bytes.at(-1), report.checksum], [20 << 20, 7, "verified"]);
    const raw = await firstStream(load, "bad-expand-inner-stage.pdf");
    await fails("decoded-size-limit", () => decodeSync(["Fl", "AHx"], raw, { budget: new Budget(9 << 20) }));
    await fails("object-size-limit", () => decodeSync("AHx", HELLO, { maxStream: 4 }));
    await fails("cancelled", () => decodeSync("AHx", HELLO, { signal: AbortSignal.abort() }));
  },

  async "Brotli decodes, and a stream that is left frees its window"() {
    same(text((await decode("BrotliDecode", BROTLI)).bytes), "hello ".repeat(100));
    same(text(await collect(pieces(BROTLI, 1).pipeThrough(new DecodeStream("BrotliDecode")))), "hello ".repeat(100));
    await fails("damaged", () => decode("BrotliDecode", BROTLI.subarray(0, -1)));
  },

  "budgets take no memory in the module, and keep their counts apart"() {
    const [{ wasmBytes }, outer] = [memoryUsage(), [new Budget(), new Budget()]];
    const inner = Array.from({ length: 20_000 }, (_, at) => outer[at % 2].child(10));
    for (const [at, budget] of inner.entries()) budget.charge(at % 4);
    holds(inner.every((budget, at) => budget.decodedBytes === at % 4), "each its own count");
    same([outer.map((budget) => budget.decodedBytes), memoryUsage()], [[10_000, 20_000], { wasmBytes, liveBytes: 0 }]);
  },

  async "exactly a limit passes, and one byte more fails"() {
    await decode("AHx", HELLO, { budget: new Budget(5), maxStream: 5 });
    await fails("decoded-size-limit", () => decode("AHx", HELLO, { budget: new Budget(4) }));
    await fails("object-size-limit", () => decode("AHx", HELLO, { maxStream: 4 }));
  },

  async "budgets nest, and stay tripped"() {
    const document = new Budget(20);
    const page = document.child(Infinity);
    const [first, second] = [page.child(7), page.child(100)];
    await decode("AHx", HELLO, { budget: first });
    second.charge(3);
    await fails("decoded-size-limit", () => decode("AHx", HELLO, { budget: first }));
    await fails("decoded-size-limit", () => { first.check(); });
    same([document, page, first, second].map((budget) => budget.decodedBytes), [13, 13, 10, 3]);
    document.charge(7);
    second.check();
    await fails("decoded-size-limit", () => { document.charge(1); });
    await fails("decoded-size-limit", () => decode([], ascii(""), { budget: second }));
  },

  async "budgets nest 16 deep"() {
    const outermost = new Budget();
    const budget = Array.from({ length: 15 }).reduce<Budget>((outer) => outer.child(5), outermost);
    await decode("AHx", HELLO, { budget });
    same(outermost.decodedBytes, 5);
    await fails("invalid-use", () => budget.child(5));
  },

  async "decodes that overlap share a budget, and keep their bytes apart"() {
    const [budget, size] = [new Budget(), 6 << 20];
    const raws = await Promise.all([1, 2, 3].map((value) => zlib(new Uint8Array(size).fill(value))));
    const results = await Promise.all(raws.map((raw) => decode("Fl", raw, { budget })));
    holds(results.every(({ bytes }, at) => bytes.length === size && bytes.every((b) => b === at + 1)), "own bytes");
    same(budget.decodedBytes, 3 * size);
  },

  async "work that yields no bytes runs out, and the budget remembers why"(load) {
    const [raw, budget] = [await firstStream(load, "bad-slow-fixed-blocks.pdf"), new Budget(16 << 20)];
    await fails("work-limit", () => decode(["Fl", "Fl"], raw, { budget }));
    await fails("work-limit", () => { budget.charge(32 << 20); });
  },

  // Were the event loop starved, each of these would end with another outcome, or with none.
  async "a signal is seen during a decode that has no output"(load) {
    const raw = await firstStream(load, "bad-expand-inner-stage.pdf");
    await fails("extraction-timeout", () => decode(["Fl", "AHx"], raw, { signal: AbortSignal.timeout(1) }));
    const [controller, budget] = [new AbortController(), new Budget()];
    const running = decode(["Fl", "AHx"], raw, { budget, signal: controller.signal });
    controller.abort("enough");
    same((await fails("cancelled", () => running)).cause, "enough");
    holds(budget.decodedBytes < 8 << 20, "a stop after the first turn");
  },

  async "a signal is seen after one turn, however many filters expand"() {
    const raw = await zlib(await zlib(await zlib(new Uint8Array(32 << 20).fill(32))));
    const [controller, budget] = [new AbortController(), new Budget()];
    const running = decode(["Fl", "Fl", "Fl", "AHx"], raw, { budget, signal: controller.signal });
    controller.abort();
    await fails("cancelled", () => running);
    holds(budget.decodedBytes < 5 << 20, "a stop after the first turn");
  },

  async "a signal is seen during a run of short decodes"() {
    const [raw, signal] = [await zlib(new Uint8Array(60_000)), AbortSignal.timeout(1)];
    await fails("extraction-timeout", async () => {
      for (let call = 0; call < 100_000; call++) await decode("Fl", raw, { signal });
    });
  },
};
