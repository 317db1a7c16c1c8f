// A filter chain as a transform stream.
//
// The built-in TransformStream cannot hold a transformer back in the middle of a chunk, and one
// chunk here can expand to the whole budget. So this is a pair of streams, as DecompressionStream
// is: decoding goes on only for a read, and a write settles once its bytes are used up.
//
// The two sides end apart. The readable side closes with the encoded data. The writable side stays
// open until its writer closes it, and until then it drops a bounded number of bytes.

import { stopped } from "./abort.js";
import { bytesOf } from "./arguments.js";
import { Decoding } from "./decoding.js";
import { Deferred } from "./deferred.js";
import { PdfboundError } from "./error.js";
import type { Filters } from "./filters.js";
import { Status, output, pause } from "./module.js";
import { type Options, checkOptions } from "./options.js";
import { type Report, lastReport } from "./results.js";

type Input = Uint8Array | ArrayBuffer;
type Chunk = Uint8Array<ArrayBuffer>;

/** What later writes may bring, once the encoded data has ended. */
const MAX_TRAILING_BYTES = 1 << 20;
/** A read lets decoding go on until this much is out, so that a small stream ends in one go. */
const READ_AHEAD_BYTES = 16 << 10;
const NOTHING = new Uint8Array();

/**
 * Decodes what is written to it into chunks of at most 64 KiB, no faster than they are read. They
 * are provisional until the readable side closes. Up to 1 MiB after the encoded data is dropped.
 * Its memory is freed when it ends, fails, or is cancelled or aborted.
 */
export class DecodeStream implements TransformStream<Input, Chunk> {
  readonly readable: ReadableStream<Chunk>;
  readonly writable: WritableStream<Input>;
  /** Resolves when the stream ends well, and otherwise rejects with the stream's error. */
  readonly report: Promise<Report>;

  readonly #decoding: Decoding;
  readonly #signal: AbortSignal | undefined;
  readonly #report = new Deferred<Report>();
  #reader!: ReadableStreamDefaultController<Chunk>;
  #writer!: WritableStreamDefaultController;
  #state: "decoding" | "trailing" | "failed" = "decoding";
  #failure: unknown;
  /** What the last read still lets it decode. */
  #wantedBytes = 0;
  /** Whether the decoder has input, and whether that is the last. */
  #input: "none" | "some" | "last" = "none";
  /** Whether decoding is under way, or waits for its next turn. An enqueue can call `pull` at once. */
  #busy = false;
  /** The write of that input, if it could not be settled at once. */
  #write: Deferred | undefined;
  #watchesWriter = false;
  #trailingBytes = 0;

  /** Checks the chain, and throws if it is not valid. */
  constructor(filters: Filters, options: Options = {}) {
    checkOptions(options);
    this.#decoding = new Decoding(filters, options);
    this.#signal = options.signal;
    this.report = this.#report.promise;

    this.readable = new ReadableStream<Chunk>({
      start: (controller) => { this.#reader = controller; },
      pull: () => {
        this.#wantedBytes = READ_AHEAD_BYTES;
        this.#decode();
      },
      cancel: (reason) => { this.#fail(stopped(reason)); },
    }, { highWaterMark: 0 });
    this.writable = new WritableStream<Input>({
      start: (controller) => { this.#writer = controller; },
      write: (chunk) => this.#push(chunk, "some"),
      close: () => this.#push(NOTHING, "last"),
      abort: (reason) => { this.#fail(stopped(reason)); },
    });

    if (this.#signal?.aborted) this.#abort();
    else this.#signal?.addEventListener("abort", this.#abort);
  }

  readonly #abort = (): void => { this.#fail(stopped(this.#signal?.reason)); };

  #push(chunk: Input, input: "some" | "last"): Promise<void> | undefined {
    try {
      const bytes = bytesOf("a chunk", chunk);
      if (this.#state === "decoding") {
        this.#decoding.push(bytes, input === "last");
        this.#input = input;
        this.#decode();
      } else if (input === "last") {
        this.#release();
      } else {
        this.#drop(bytes);
      }
    } catch (error) {
      this.#fail(error);
    }
    if (this.#state === "failed") throw this.#failure;
    if (this.#input === "none") return undefined;
    this.#watchWriter();
    this.#write = new Deferred();
    return this.#write.promise;
  }

  #drop(bytes: Uint8Array): void {
    this.#trailingBytes += Math.max(bytes.length, 1);
    if (this.#trailingBytes > MAX_TRAILING_BYTES) {
      throw new PdfboundError("work-limit", "more than 1 MiB follows the encoded data; write only the stream's bytes");
    }
  }

  /**
   * A sink's abort() waits for the write under way, which may be waiting for a reader. The writer's
   * signal does not, but some runtimes object to an error from inside its listener.
   */
  #watchWriter(): void {
    if (this.#watchesWriter) return;
    this.#watchesWriter = true;
    const { signal } = this.#writer;
    signal.addEventListener("abort", () => { queueMicrotask(() => { this.#fail(stopped(signal.reason)); }); });
  }

  /** Serves the reads that wait, as far as the input and the turn allow. */
  #decode(): void {
    if (this.#busy) return;
    this.#busy = true;
    try {
      while (this.#input !== "none" && this.#wantedBytes > 0) {
        const status = this.#decoding.step();
        if (status === Status.Paused) {
          void pause().then(() => {
            this.#busy = false;
            this.#decode();
          });
          return;
        }
        if (status === Status.Output) this.#deliver(output());
        else this.#settleInput(status === Status.Done);
      }
    } catch (error) {
      this.#fail(error);
    }
    this.#busy = false;
  }

  #deliver(chunk: Chunk): void {
    this.#wantedBytes -= chunk.length;
    this.#reader.enqueue(chunk);
  }

  #settleInput(ended: boolean): void {
    if (ended) {
      this.#report.resolve(lastReport());
      this.#decoding.free();
      this.#state = "trailing";
      this.#reader.close();
      if (this.#input === "last") this.#release();
    }
    this.#input = "none";
    this.#write?.resolve();
    this.#write = undefined;
  }

  /** After the encoded data has ended, only the writable side fails. */
  #fail(error: unknown): void {
    if (this.#state === "failed") return;
    if (this.#state === "decoding") {
      // Both sides carry the error too, so a caller need not look at the report.
      this.report.catch(() => undefined);
      this.#report.reject(error);
      this.#reader.error(error);
    }
    this.#state = "failed";
    this.#failure = error;
    this.#input = "none";
    this.#decoding.free();
    this.#release();
    this.#write?.reject(error);
    this.#writer.error(error);
  }

  #release(): void {
    this.#signal?.removeEventListener("abort", this.#abort);
  }
}
