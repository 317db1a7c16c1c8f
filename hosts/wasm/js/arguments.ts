// Checks what callers pass, since WebAssembly would turn a wrong value into a number in silence.

import { PdfboundError } from "./error.js";
import { EXCHANGE_BYTES, exchange, memory } from "./module.js";

/** A chain, first filter first. Each is `NAME[,Key=Value...]`, such as `Fl,Predictor=12,Columns=4`. */
export type Filters = string | readonly string[];

const utf8 = new TextEncoder();
const END_OF_FILTER = 0xff;

export function misuse(message: string): PdfboundError {
  return new PdfboundError("invalid-use", message);
}

export function count(name: string, value: number): number {
  if (!Number.isSafeInteger(value) || value < 0) throw misuse(`${name} must be a whole number, 0 or more`);
  return value;
}

export function limit(name: string, value: number): number {
  return value === Infinity ? value : count(name, value);
}

export function flag(name: string, value: unknown = false): boolean {
  if (typeof value !== "boolean") throw misuse(`${name} must be true or false`);
  return value;
}

export function bytesOf(name: string, value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  throw misuse(`${name} must be a Uint8Array or an ArrayBuffer`);
}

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
