// One call for a whole stream that is in memory.

import { type Filters, bytesOf } from "./arguments.js";
import { Decoding } from "./decoding.js";
import { PdfboundError } from "./error.js";
import { Status, output, pause } from "./module.js";
import { type MaxStream, type Options, size } from "./options.js";
import { type Report, lastReport } from "./results.js";

/** A decoded stream. */
export interface Decoded {
  bytes: Uint8Array<ArrayBuffer>;
  report: Report;
}

/**
 * Decodes `raw`, which must not change until the promise settles. The budget bounds the time.
 * Memory is the chain's workspace and, for a moment, twice the output.
 */
export async function decode(
  filters: Filters,
  raw: Uint8Array | ArrayBuffer,
  options: Options & MaxStream = {},
): Promise<Decoded> {
  const maxStream = size(options, "maxStream");
  const decoding = new Decoding(filters, options);
  try {
    decoding.push(bytesOf("raw", raw), true);
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let length = 0;
    for (let status = decoding.step(); status !== Status.Done; status = decoding.step()) {
      if (status === Status.Paused) {
        await pause();
        continue;
      }
      const chunk = output();
      length += chunk.length;
      if (length > maxStream) {
        throw new PdfboundError("object-size-limit", "the output passes maxStream; raise it or use a DecodeStream");
      }
      chunks.push(chunk);
    }
    return { report: lastReport(), bytes: join(chunks, length) };
  } finally {
    decoding.free();
  }
}

function join(chunks: Uint8Array<ArrayBuffer>[], length: number): Uint8Array<ArrayBuffer> {
  if (chunks.length === 1) return chunks[0];
  const whole = new Uint8Array(length);
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}
