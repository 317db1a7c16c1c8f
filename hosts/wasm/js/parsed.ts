// Reads a file's values as parsers give them: this package's own, a Map, or the classes of pdf-lib.

import { Reference } from "./document/value.js";

/** The members by which pdf-lib's objects are known. A bundler may have renamed their classes. */
interface OfPdfLib {
  sizeInBytes: () => number;
  toString: () => string;
  objectNumber?: number;
  asNumber?: () => number;
  asArray?: () => unknown[];
  asMap?: () => Map<unknown, unknown>;
  decodeText?: () => string;
}

function hasMethod(value: unknown, name: string): boolean {
  return typeof value === "object" && value !== null && typeof Reflect.get(value, name) === "function";
}

/** `value` as `pdfbound/document` would give it, but not its parts. A dictionary may be a Map. */
export function plain(value: unknown): unknown {
  if (!hasMethod(value, "sizeInBytes")) return value;
  const wrapped = value as OfPdfLib;
  if (wrapped.objectNumber !== undefined) return new Reference(wrapped.objectNumber);
  if (wrapped.asNumber) return wrapped.asNumber();
  if (wrapped.asArray) return wrapped.asArray();
  if (wrapped.asMap) return new Map(Array.from(wrapped.asMap(), ([key, entry]) => [plain(key), entry]));
  const text = wrapped.toString();
  if (text === "null") return null;
  return text.startsWith("/") ? wrapped.decodeText?.() : value;
}

/** The entry of a dictionary. Anything else has none. */
export function entryOf(dictionary: unknown, key: string): unknown {
  if (hasMethod(dictionary, "get")) return plain((dictionary as Map<string, unknown>).get(key));
  const hasKey = typeof dictionary === "object" && dictionary !== null && Object.hasOwn(dictionary, key);
  return hasKey ? plain(Reflect.get(dictionary, key)) : undefined;
}
