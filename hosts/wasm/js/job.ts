// What lookups and indexes share: describing an object stream, and feeding a job from the file.

import { checkSignal, unlessAborted } from "./abort.js";
import { count, flag, misuse, object } from "./arguments.js";
import { levelOf, under } from "./budget.js";
import { PdfboundError } from "./error.js";
import { type Filters, offerFilters } from "./filters.js";
import type { Handle } from "./handle.js";
import { Reply, Status, exchange, fields, offer, output, pause, wasm } from "./module.js";
import type { Bounds } from "./options.js";
import { type Read, readRange } from "./read.js";
import { type Summary, lastError, lastSummary, owned } from "./results.js";

/** An object stream: its filters, where its raw data lies in the file, and its `/N` and `/First`. */
export interface Container {
  filters: Filters;
  offset: number;
  length: number;
  n: number;
  first: number;
}

/** An object's number, and its index from the cross-reference stream if that is known. */
export interface Slot {
  number: number;
  index?: number;
}

/** An object from an object stream. */
export interface Found {
  bytes: Uint8Array<ArrayBuffer>;
  summary: Summary;
}

/** Few enough round trips for a remote file, and little to hold. */
const MAX_READ = 256 * 1024;

export function openStream(container: Container, read: Read, lenient: boolean | undefined): Handle {
  const { filters, offset, length, n, first } = object("container", container);
  const end = count("offset + length", count("offset", offset) + count("length", length));
  // Integers that are out of range are the file's fault, and the library judges them.
  if (!Number.isInteger(n) || !Number.isInteger(first)) throw misuse("n and first must be integers");
  if (typeof read !== "function") throw misuse("read must be a function");
  const mode = flag("lenient", lenient);
  const pointer = wasm.stream_new(exchange, offerFilters(filters), mode, offset, end, n, first);
  return owned(pointer, wasm.stream_free);
}

export function slot(wanted: Slot): [number: number, index: number] {
  const { number, index } = object("a wanted object", wanted);
  return [count("number", number), index === undefined ? -1 : count("index", index)];
}

/** Feeds `job` until it is done. */
export async function run(job: Handle, read: Read, { budget, signal }: Bounds): Promise<Summary> {
  const level = levelOf(budget);
  let held: Uint8Array = new Uint8Array();
  let [heldAt, at] = [0, 0];
  for (;;) {
    checkSignal(signal);
    const length = at < heldAt ? 0 : offer(held, at - heldAt);
    const status = under(level, (depth) => wasm.job_step(exchange, job.pointer, depth, at, length));
    if (status === Status.Failed) throw lastError();
    if (status === Status.Done) return lastSummary();
    at = fields()[Reply.WantedStart];
    if (status === Status.Paused) {
      await pause();
    } else if (at < heldAt || at >= heldAt + held.length) {
      const most = Math.min(fields()[Reply.WantedEnd] - at, MAX_READ);
      [heldAt, held] = [at, await unlessAborted(readRange(read, at, most), signal)];
    }
  }
}

/** The object that was wanted at `place` of a finished job, or why there is none. */
export function objectAt(job: Handle, place: number): Uint8Array<ArrayBuffer> | PdfboundError {
  return wasm.job_object(exchange, job.pointer, place) === Status.Failed ? lastError() : output();
}

export function found(object: Uint8Array<ArrayBuffer> | PdfboundError, summary: Summary): Found {
  if (object instanceof PdfboundError) throw object;
  return { bytes: object, summary };
}
