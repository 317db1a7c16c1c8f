// The kinds of file that can be read.

import { asBytes, count, misuse } from "../arguments.js";
import type { Read } from "../read.js";

/** A file that is read by ranges of at most 1 MiB. */
export interface Ranges {
  size: number;
  read: Read;
}

/** A file. It must not change while it is in use. */
export type Source = Uint8Array | ArrayBuffer | Blob | Ranges;

export function rangesOf(source: Source): Ranges {
  const bytes = asBytes(source);
  if (bytes) return { size: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) };

  // By their methods, since a Blob may come from another realm.
  const methods = (source as Partial<Blob & Ranges> | null | undefined) ?? {};
  if (typeof methods.read === "function") {
    const file = source as Ranges;
    return { size: count("size", file.size), read: (offset, length) => file.read(offset, length) };
  }
  if (typeof methods.slice === "function" && typeof methods.arrayBuffer === "function") {
    const blob = source as Blob;
    return { size: count("size", blob.size), read: (at, length) => blob.slice(at, at + length).arrayBuffer() };
  }
  throw misuse("source must be bytes, a Blob, or { size, read(offset, length) }");
}
