// One call for a whole stream that is in memory.

import { bytesOf } from "./arguments.js";
import { Decoding } from "./decoding.js";
import { PdfboundError } from "./error.js";
import type { Filters } from "./filters.js";
import { Status, output, pause } from "./module.js";
import { type MaxStream, type Options, checkOptions, size } from "./options.js";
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
  const whole = new Whole(filters, raw, options);
  for (;;) {
    const decoded = whole.takeTurn();
    if (decoded) return decoded;
    await pause();
  }
}

/**
 * As `decode`, for a caller that cannot await. The event loop stands still meanwhile, so only the
 * budget bounds the time: a signal counts only if it has aborted before.
 */
export function decodeSync(
  filters: Filters,
  raw: Uint8Array | ArrayBuffer,
  options: Options & MaxStream = {},
): Decoded {
  const whole = new Whole(filters, raw, options);
  for (;;) {
    const decoded = whole.takeTurn();
    if (decoded) return decoded;
  }
}

/** A decoder, and its output so far. */
class Whole {
  readonly #decoding: Decoding;
  readonly #maxStream: number;
  readonly #chunks: Uint8Array<ArrayBuffer>[] = [];
  #length = 0;

  constructor(filters: Filters, raw: Uint8Array | ArrayBuffer, options: Options & MaxStream) {
    checkOptions(options);
    const input = bytesOf("raw", raw);
    this.#maxStream = size(options, "maxStream");
    this.#decoding = new Decoding(filters, options);
    this.#decoding.push(input, true);
  }

  /** Gives nothing if the turn ends first. The decoder is freed once it has a result or throws. */
  takeTurn(): Decoded | undefined {
    try {
      for (let status = this.#decoding.step(); status !== Status.Done; status = this.#decoding.step()) {
        if (status === Status.Paused) return undefined;
        this.#keep(output());
      }
    } catch (error) {
      this.#decoding.free();
      throw error;
    }
    const report = lastReport();
    this.#decoding.free();
    return { report, bytes: join(this.#chunks, this.#length) };
  }

  #keep(chunk: Uint8Array<ArrayBuffer>): void {
    this.#length += chunk.length;
    if (this.#length > this.#maxStream) {
      const advice = `raise maxStream, which is ${this.#maxStream} bytes, or use a DecodeStream`;
      throw new PdfboundError("object-size-limit", `the data is too large to hold; ${advice}`);
    }
    this.#chunks.push(chunk);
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
