// What files say in `/Filter` and `/DecodeParms`, with the result that is due (ISO 32000-1, 7.4.4.4).

import { type Bytes, ascii, zlib } from "./support.js";

/** Two rows of two bytes, each after the tag of the PNG predictor Up. */
const ROWS = Uint8Array.of(2, 1, 2, 2, 1, 2);
const [PREDICTED, AS_STORED] = ["1,2,2,4", ROWS.join()];
const UP = "/Predictor 12 /Columns 2";
const flate = (parms: string): string => `/Filter /FlateDecode /DecodeParms ${parms}`;

/** A stream's entries, and either its bytes with commas between or its outcome. */
export const DICTIONARIES: [entries: string, due: string][] = [
  [flate(`<< ${UP} >>`), PREDICTED],
  [flate(`[<< ${UP} >>]`), PREDICTED],
  [flate(`<< ${UP} /Colums 9 /K -1 /a#2Cb#3D (c,d=e) /Sub << /Columns 9 >> /List [1] /Name /X >>`), PREDICTED],
  [flate(`<< ${UP} /__proto__ << /Colors 9 >> /get 1 /sizeInBytes 1 /#2FColors 9 /Globals 99 0 R >>`), PREDICTED],
  [flate(`<< ${UP} /Long (${"x".repeat(40_000)}) /${"y".repeat(100)} 1 >>`), PREDICTED],
  [flate(`<< ${UP} /Colors null /BitsPerComponent null >>`), PREDICTED],
  [flate(`<< ${UP} /EarlyChange (unused) >>`), PREDICTED],
  [flate("<< /Predictor 12.0 /Columns +2 >>"), PREDICTED],
  [`/Filter [/Fl] /DecodeParms << ${UP} >>`, PREDICTED],
  [`/Filter [null /Crypt /Fl] /DecodeParms [null << /Name /Identity >> << ${UP} >>]`, PREDICTED],
  ...["null", "5", "true", "/Predictor", "(12)", "[]", "<< >>", `[[<< ${UP} >>]]`, `[null << ${UP} >>]`]
    .map((parms): [string, string] => [flate(parms), AS_STORED]),
  ["/Filter /FlateDecode", AS_STORED],
  [flate("<< /Predictor 1 /Columns /Wide >>"), AS_STORED],
  ...["2.5", "-2", "(2)", "/2", "true", "[2]", "<< >>"]
    .map((columns): [string, string] => [flate(`<< /Predictor 12 /Columns ${columns} >>`), "damaged"]),
  [flate("<< /Predictor /Up >>"), "damaged"],
  [flate("<< /Predictor 12 /Columns 4000000000 >>"), "structure-limit"],
  [flate(`<< /Predictor 12 /Columns 1${"0".repeat(30)}.0 >>`), "structure-limit"],
  ["/Filter 5", "damaged"],
  ["/Filter [(FlateDecode)]", "damaged"],
  ...["/Paper", "/", "/Fl#2CPredictor#3D1", "/#20Fl", "/#2FFl", "/Fl#FF", `/${"F".repeat(100)}`]
    .map((name): [string, string] => [`/Filter ${name}`, "unsupported"]),
  [`/Filter [${"/Paper ".repeat(17)}]`, "structure-limit"],
];

/** The raw data of each such stream. */
export function rawRows(): Promise<Bytes> {
  return zlib(ROWS);
}

/** A file whose object 2 is a stream with `entries`. It has no table, so a reader scans it. */
export function fileWith(entries: string, raw: Bytes): Bytes {
  const head = `%PDF-1.7\n1 0 obj << /Type /Catalog >> endobj\n2 0 obj << ${entries} /Length ${raw.length} >> stream\n`;
  return Uint8Array.from([...ascii(head), ...raw, ...ascii("\nendstream endobj\ntrailer << /Root 1 0 R >>\n")]);
}

/** The bytes or the outcome, as `DICTIONARIES` spells them. */
export function spelt(result: { bytes: Uint8Array } | { outcome: string }): string {
  return "bytes" in result ? result.bytes.join() : result.outcome;
}
