// Lookups and indexes: limits, misbehaving reads, and each way that they can end.

import { Budget, type Container, Index, PdfboundError, type Read } from "pdfbound";
import { lookup, lookupBatch, memoryUsage } from "pdfbound";
import { type Checks, ascii, fails, holds, reading, same, text, zlib } from "./support.js";

const FILE = ascii("junk7 0 8 5 (one)(three)junk");
const PLAIN: Container = { filters: [], offset: 4, length: 20, n: 2, first: 8 };
const read = reading(FILE);

/** Objects 7 and 8, with `size` spaces after the first. */
async function padded(size: number): Promise<[Container, Read]> {
  const header = `7 0 8 ${5 + size} `;
  const raw = await zlib(ascii(`${header}(one)${" ".repeat(size)}(three)`));
  return [{ filters: "Fl", offset: 0, length: raw.length, n: 2, first: header.length }, reading(raw)];
}

export const lookups: Checks = {
  async "a batch answers in the order asked, with a fault in its object's place"() {
    const wanted = [{ number: 8, index: 1 }, { number: 9 }, { number: 7 }];
    const shown = async (options: object): Promise<string[]> => (await lookupBatch(PLAIN, read, wanted, options))
      .objects.map((object) => (object instanceof PdfboundError ? object.outcome : text(object)));
    same(await shown({}), ["(three)", "not-found", "(one)"]);
    same(await shown({ maxObject: 5 }), ["object-size-limit", "not-found", "(one)"]);
    same(await shown({ maxStream: 11 }), ["object-size-limit", "not-found", "(one)"]);
    same((await lookupBatch(PLAIN, read, [])).objects, []);
    for (const [option, value] of [["maxObject", 5], ["maxStream", 11]] as const) {
      const [refusal] = (await lookupBatch(PLAIN, read, wanted, { [option]: value })).objects;
      const advice = `raise ${option}, which is ${value} bytes`;
      same((refusal as PdfboundError).message, `object 8: the data is too large to hold; ${advice}`);
    }
  },

  async "a lookup costs one pass, and a tripped budget no read"() {
    const budget = new Budget(20);
    const { summary } = await lookup(PLAIN, read, { number: 7 }, { budget });
    same([summary.passes, summary.decodedBytes, summary.checksum, budget.decodedBytes], [1, 20, "absent", 20]);
    await fails("decoded-size-limit", () => lookup(PLAIN, read, { number: 7 }, { budget }));
    await fails("decoded-size-limit", () => lookup(PLAIN, () => ascii(""), { number: 7 }, { budget }));
    await fails("not-found", () => lookup(PLAIN, read, { number: 9 }));
  },

  async "bad containers and numbers are refused"() {
    await fails("damaged", () => lookup({ ...PLAIN, n: -1 }, read, { number: 7 }));
    await fails("unsupported", () => lookup({ ...PLAIN, filters: "DCT" }, read, { number: 7 }));
    await fails("invalid-use", () => lookup({ ...PLAIN, first: NaN }, read, { number: 7 }));
    await fails("invalid-use", () => lookup({ ...PLAIN, offset: -1 }, read, { number: 7 }));
    await fails("invalid-use", () => lookup(PLAIN, read, { number: 7.5 }));
    await fails("invalid-use", () => lookup(PLAIN, FILE as never, { number: 7 }));
    await fails("invalid-use", () => Index.build(PLAIN, read, { budget: {} as never }));
  },

  async "a lookup refuses an unknown option and a null argument"() {
    const index = await Index.build(PLAIN, read);
    for (const options of [null, { maxDecoded: 1 }] as never[]) {
      await fails("invalid-use", () => lookup(PLAIN, read, { number: 7 }, options));
      await fails("invalid-use", () => lookupBatch(PLAIN, read, [], options));
      await fails("invalid-use", () => Index.build(PLAIN, read, options));
      await fails("invalid-use", () => index.lookup({ number: 7 }, options));
    }
    await fails("invalid-use", () => lookup(null as never, read, { number: 7 }));
    await fails("invalid-use", () => lookup(PLAIN, read, null as never));
    await fails("invalid-use", () => lookupBatch(PLAIN, read, null as never));
    await fails("invalid-use", () => Index.build(null as never, read));
    await fails("invalid-use", () => index.lookup(null as never));
    index.close();
  },

  async "offsets past 4 GiB reach the read"() {
    const far: Read = (offset, length) => read(offset - 2 ** 40, length);
    same(text((await lookup({ ...PLAIN, offset: 2 ** 40 + 4 }, far, { number: 8 })).bytes), "(three)");
  },

  async "a read that fails, or gives no bytes or too many, is an I/O error"() {
    const cause = new Error("offline");
    const error = await fails("io-error", () => lookup(PLAIN, () => Promise.reject(cause), { number: 7 }));
    holds(error.cause === cause, "the read's error as the cause");
    await fails("io-error", () => lookup(PLAIN, reading(FILE.subarray(0, 10)), { number: 7 }));
    await fails("io-error", () => Index.build(PLAIN, () => FILE));
  },

  async "a signal ends work whose read never answers"() {
    const silent: Read = () => new Promise(() => undefined);
    await fails("extraction-timeout", () => lookup(PLAIN, silent, { number: 7 }, { signal: AbortSignal.timeout(1) }));
    await fails("extraction-timeout", () => Index.build(PLAIN, silent, { signal: AbortSignal.timeout(1) }));
  },

  async "a signal is seen inside one read that expands"() {
    const [[container, inner], controller, budget] = [await padded(64 << 20), new AbortController(), new Budget()];
    const aborting: Read = (offset, length) => {
      setTimeout(() => { controller.abort(); }, 0);
      return inner(offset, length);
    };
    await fails("cancelled", () => lookup(container, aborting, { number: 8 }, { budget, signal: controller.signal }));
    holds(budget.decodedBytes < 64 << 20, "a stop before the end");
  },

  async "an index stays inside its memory, whichever way it serves"() {
    const [container, source] = await padded(1 << 20);
    for (const [indexMemory, access] of [[2 << 20, "held"], [200_000, "resumed"], [0, "full-pass"]] as const) {
      const index = await Index.build(container, source, { indexMemory });
      const { bytes, summary } = await index.lookup({ number: 8, index: 1 });
      same([index.access, text(bytes), summary.passes], [access, "(three)", access === "full-pass" ? 1 : 0]);
      holds(index.usedBytes <= indexMemory, "an index inside its memory");
      holds(memoryUsage().liveBytes < index.usedBytes + 16_384, "the spare room to be freed");
      await fails("object-size-limit", () => index.lookup({ number: 7 }, { maxObject: 100 }));
      await fails("cancelled", () => index.lookup({ number: 7 }, { signal: AbortSignal.abort() }));
      index.close();
    }
  },

  async "closing an index lets its lookups finish, and refuses new ones"() {
    const index = await Index.build(PLAIN, read);
    const running = [7, 8].map((number) => index.lookup({ number }));
    index.close();
    index.close();
    same((await Promise.all(running)).map(({ bytes }) => text(bytes)), ["(one)", "(three)"]);
    await fails("invalid-use", () => index.lookup({ number: 7 }));
  },

  async "an index notices that the file has changed"() {
    const file = FILE.slice();
    const holding = await Index.build(PLAIN, reading(file));
    const index = await Index.build(PLAIN, reading(file), { indexMemory: 0 });
    file[14] ^= 1;
    await fails("io-error", () => index.lookup({ number: 7 }));
    same(text((await holding.lookup({ number: 7 })).bytes), "(one)");
    index.close();
    holding.close();
  },

  async "a lookup goes on from where the last one stopped"() {
    // This chain has no resume points, and the data does not fit.
    const [inner, source] = await padded(4 << 20);
    const raw = await zlib(new Uint8Array(await source(0, inner.length)));
    const container = { ...inner, filters: ["Fl", "Fl"], length: raw.length };
    const index = await Index.build(container, reading(raw), { indexMemory: 1 << 20 });
    const first = await index.lookup({ number: 7 });
    const second = await index.lookup({ number: 8 });
    same([first.summary.passes, second.summary.passes, text(second.bytes)], [1, 0, "(three)"]);
    holds(second.summary.redecodedBytes < 1 << 20, "the first object not to be decoded again");
    index.close();
  },
};
