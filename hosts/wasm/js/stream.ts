// A filter chain as a transform stream.
//
// The built-in TransformStream cannot hold a transformer back in the middle of a chunk, and one
// chunk here can expand to the whole budget. So this is a pair of streams, as DecompressionStream
// is: each read decodes one chunk, and a write settles once its bytes are used up.

import { stopped } from "./abort.js";
import { type Filters, bytesOf } from "./arguments.js";
import { Decoding } from "./decoding.js";
import { Status, output, pause } from "./module.js";
import type { Options } from "./options.js";
import { type Report, lastReport } from "./results.js";

type Input = Uint8Array | ArrayBuffer;
type Chunk = Uint8Array<ArrayBuffer>;

class Deferred<T = void> {
  resolve!: (value: T) => void;
  reject!: (error: unknown) => void;
  readonly promise = new Promise<T>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

/**
 * Decodes what is written to it into chunks of at most 64 KiB, no faster than they are read. They
 * are provisional until the readable side closes. Bytes after the encoded data are dropped.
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
  /** The write whose bytes are being decoded. */
  #write: Deferred | undefined;
  /** Set while a read waits for the next write. */
  #wake: (() => void) | undefined;
  #ended = false;

  /** Checks the chain, and throws if it is not valid. */
  constructor(filters: Filters, options: Options = {}) {
    this.#decoding = new Decoding(filters, options);
    this.#signal = options.signal;
    this.report = this.#report.promise;
    // Both sides carry the error too, so a caller need not look at the report.
    this.report.catch(() => undefined);

    this.readable = new ReadableStream<Chunk>({
      start: (controller) => { this.#reader = controller; },
      pull: () => this.#pull().catch((error: unknown) => { this.#fail(error); }),
      cancel: (reason) => { this.#fail(stopped(reason)); },
    }, { highWaterMark: 0 });
    this.writable = new WritableStream<Input>({
      start: (controller) => {
        this.#writer = controller;
        // A sink's abort() waits for the write under way, which may be waiting for a reader.
        // The signal does not, but some runtimes object to an error from inside its listener.
        controller.signal.addEventListener("abort", () => {
          queueMicrotask(() => { this.#fail(stopped(controller.signal.reason)); });
        });
      },
      write: (chunk) => this.#push(chunk, false),
      close: () => this.#push(new Uint8Array(), true),
    });

    if (this.#signal?.aborted) this.#abort();
    else this.#signal?.addEventListener("abort", this.#abort);
  }

  readonly #abort = (): void => { this.#fail(stopped(this.#signal?.reason)); };

  async #push(chunk: Input, last: boolean): Promise<void> {
    if (this.#ended) return;
    try {
      this.#decoding.push(bytesOf("a chunk", chunk), last);
    } catch (error) {
      this.#fail(error);
      throw error;
    }
    this.#write = new Deferred();
    this.#wake?.();
    return this.#write.promise;
  }

  async #pull(): Promise<void> {
    while (!this.#ended) {
      if (!this.#write) {
        await new Promise<void>((wake) => { this.#wake = wake; });
        continue;
      }
      switch (this.#decoding.step()) {
        case Status.Output:
          this.#reader.enqueue(output());
          return;
        case Status.NeedsInput:
          this.#write.resolve();
          this.#write = undefined;
          break;
        case Status.Paused:
          await pause();
          break;
        case Status.Done:
          this.#report.resolve(lastReport());
          this.#end();
          this.#write.resolve();
          this.#reader.close();
      }
    }
  }

  #fail(error: unknown): void {
    if (this.#ended) return;
    this.#end();
    this.#report.reject(error);
    this.#write?.reject(error);
    this.#reader.error(error);
    this.#writer.error(error);
  }

  #end(): void {
    this.#ended = true;
    this.#decoding.free();
    this.#signal?.removeEventListener("abort", this.#abort);
    this.#wake?.();
  }
}
