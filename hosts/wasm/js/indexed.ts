// Objects one after another, by way of a checkpoint index.

import type { Handle } from "./handle.js";
import { type Container, type Found, type Slot, found, objectAt, openStream, run, slot } from "./job.js";
import { Reply, Status, exchange, fields, name, wasm } from "./module.js";
import { type Bounds, type IndexMemory, type MaxObject, type Options, checkOptions, size } from "./options.js";
import type { Read } from "./read.js";
import { type Summary, lastError, owned } from "./results.js";

/** What one verifying pass learnt about a container. It holds memory until it is closed. */
export class Index {
  /** How lookups are served: from the index's copy of the data, from a resume point, or by a pass. */
  readonly access: "held" | "resumed" | "full-pass";
  /** The most memory that the index holds, with what it keeps from one lookup for the next. */
  readonly usedBytes: number;
  /** The account of the pass that built it. */
  readonly summary: Summary;
  readonly #stream: Handle;
  readonly #read: Read;

  private constructor(stream: Handle, read: Read, summary: Summary) {
    this.access = name(Reply.Access) as Index["access"];
    this.usedBytes = fields()[Reply.UsedBytes];
    this.summary = summary;
    this.#stream = stream;
    this.#read = read;
  }

  /** Builds an index in one pass, and in at most `indexMemory`. Lookups inherit `lenient` only. */
  static async build(container: Container, read: Read, options: Options & IndexMemory = {}): Promise<Index> {
    checkOptions(options);
    const indexMemory = size(options, "indexMemory");
    const stream = openStream(container, read, options.lenient);
    let job: Handle | undefined;
    try {
      job = owned(wasm.job_index(exchange, stream.pointer, indexMemory), wasm.job_free);
      const summary = await run(job, read, options);
      if (wasm.stream_adopt(exchange, stream.pointer, job.take()) === Status.Failed) throw lastError();
      return new Index(stream, read, summary);
    } catch (error) {
      job?.free();
      stream.free();
      throw error;
    }
  }

  /** Takes one object out, at most at the cost that `access` names. Lookups may overlap. */
  async lookup(wanted: Slot, options: Bounds & MaxObject = {}): Promise<Found> {
    checkOptions(options);
    const [[number, index], maxObject] = [slot(wanted), size(options, "maxObject")];
    const job = owned(wasm.job_indexed(exchange, this.#stream.pointer, number, index, maxObject), wasm.job_free);
    try {
      const summary = await run(job, this.#read, options);
      return found(objectAt(job, 0), summary);
    } finally {
      job.free();
    }
  }

  /** Frees the index, as soon as the lookups under way have ended. Later lookups fail. */
  close(): void {
    this.#stream.free();
  }
}
