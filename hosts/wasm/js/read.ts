// The caller's way to read a file.

import { bytesOf } from "./arguments.js";
import { PdfboundError } from "./error.js";

/** Gives the bytes of the file from `offset`: at least one, and at most `length`. */
export type Read = (
  offset: number,
  length: number,
) => Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;

export async function readRange(read: Read, offset: number, length: number): Promise<Uint8Array> {
  const call = `read(${offset}, ${length})`;
  let result: unknown;
  try {
    result = await read(offset, length);
  } catch (cause) {
    throw new PdfboundError("io-error", `${call} failed`, { cause });
  }
  const bytes = bytesOf(`the result of ${call}`, result);
  // Too many bytes are most likely the whole file, from a server that ignores ranges.
  if (bytes.length === 0 || bytes.length > length) {
    throw new PdfboundError("io-error", `${call} gave ${bytes.length} bytes`);
  }
  return bytes;
}
