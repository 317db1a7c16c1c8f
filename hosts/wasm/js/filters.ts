// Hands a filter chain to the module.

import { misuse } from "./arguments.js";
import { PdfboundError } from "./error.js";
import { EXCHANGE_BYTES, exchange, memory } from "./module.js";

/** A chain, first filter first. Each is `NAME[,Key=Value...]`, such as `Fl,Predictor=12,Columns=4`. */
export type Filters = string | readonly string[];

const utf8 = new TextEncoder();
const END_OF_FILTER = 0xff;

/** Spells a chain in the exchange, and returns its length. */
export function offerFilters(filters: Filters): number {
  const texts: unknown = typeof filters === "string" ? [filters] : filters;
  if (!Array.isArray(texts)) throw misuse("filters must be a string or an array of strings");
  const room = memory().subarray(exchange, exchange + EXCHANGE_BYTES);
  let length = 0;
  for (const text of texts) {
    if (typeof text !== "string") throw misuse("each filter must be a string");
    const { read, written } = utf8.encodeInto(text, length === 0 ? room : room.subarray(length));
    length += written;
    if (read < text.length || length === room.length) {
      throw new PdfboundError("structure-limit", "the text of the filters passes 32 KiB");
    }
    room[length++] = END_OF_FILTER;
  }
  return length;
}
