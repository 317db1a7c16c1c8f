// Filters as `{ name, parms }`, with a file's own values.

import { DecodeStream, decode, decodeSync, lookup } from "pdfbound";
import { type Dictionary, Document, Reference } from "pdfbound/document";
import { DICTIONARIES, fileWith, rawRows, spelt } from "./dictionaries.js";
import { type Checks, ascii, attempt, collect, fails, pieces, reading, same, text, zlib } from "./support.js";

export const entries: Checks = {
  async "a file's own filters give what its document gives"() {
    const raw = await rawRows();
    for (const [dictionary, due] of DICTIONARIES) {
      for (const lenient of [false, true]) {
        const document = await Document.open(fileWith(dictionary, raw), { lenient });
        const { Filter: name, DecodeParms: parms } = await document.get(2) as Dictionary;
        const results = [
          await attempt(() => document.data(2)),
          await attempt(() => decode({ name, parms }, raw, { lenient })),
        ];
        document.close();
        same(results.map(spelt), [due, due], dictionary.slice(0, 100));
      }
    }
  },

  async "every call takes such filters, beside text, and with a Map"() {
    const raw = await zlib(Uint8Array.of(0, ...ascii("3720302078>")));
    const filters = [{ name: "Fl", parms: new Map<string, unknown>([["Predictor", 15], ["Columns", 11n]]) }, "AHx"];
    same(text(decodeSync(filters, raw).bytes), "7 0 x");
    same(text(await collect(pieces(raw, 3).pipeThrough(new DecodeStream(filters)))), "7 0 x");
    const container = { filters, offset: 0, length: raw.length, n: 1, first: 4 };
    same(text((await lookup(container, reading(raw), { number: 7 })).bytes), "x");
    same(text(decodeSync({ name: undefined, parms: undefined }, ascii("plain")).bytes), "plain");
  },

  async "what only a document can read is unsupported"() {
    const [raw, reference] = [await rawRows(), new Reference(3)];
    await fails("unsupported", () => decode({ name: reference }, raw));
    await fails("unsupported", () => decode({ name: "Fl", parms: reference }, raw));
    await fails("unsupported", () => decode({ name: "Fl", parms: { Predictor: reference } }, raw));
    await fails("unsupported", () => decode([{ name: "Crypt", parms: { Name: "StdCF" } }, "Fl"], raw));
  },

  async "a misspelt name or parms is the caller's fault"() {
    const raw = await rawRows();
    await fails("invalid-use", () => decode({ name: "Fl", params: { Predictor: 12 } } as never, raw));
    await fails("invalid-use", () => decode({ filter: "Fl" } as never, raw));
  },
};
