// What lookups and indexes share: describing an object stream, and feeding a job from the file.

import { checkSignal, unlessAborted } from "./abort.js";
import { type Filters, bytesOf, count, flag, misuse, offerFilters } from "./arguments.js";
import { levelsOf, metered } from "./budget.js";
import { PdfboundError, lastError } from "./error.js";
import { Handle } from "./handle.js";
import { Reply, Status, exchange, fields, offer, output, pause, wasm } from "./module.js";
import type { Bounds } from "./options.js";
import { type Summary, lastSummary } from "./results.js";

/** An object stream: its filters, where its raw data lies in the file, and its `/N` and `/First`. */
export interface Container {
  filters: Filters;
  offset: number;
  length: number;
  n: number;
  first: number;
}

/** Gives the bytes of the file from `offset`: at least one, and at most `length`. */
export type Read = (
  offset: number,
  length: number,
) => Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;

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
  const { filters, offset, length, n, first } = container;
  const end = count("offset + length", count("offset", offset) + count("length", length));
  // Integers that are out of range are the file's fault, and the library judges them.
  if (!Number.isInteger(n) || !Number.isInteger(first)) throw misuse("n and first must be integers");
  if (typeof read !== "function") throw misuse("read must be a function");
  const mode = flag("lenient", lenient);
  const pointer = wasm.stream_new(exchange, offerFilters(filters), mode, offset, end, n, first);
  return new Handle(pointer, wasm.stream_free);
}

export function slot({ number, index }: Slot): [number: number, index: number] {
  return [count("number", number), index === undefined ? -1 : count("index", index)];
}

/** Feeds `job` until it is done. */
export async function run(job: Handle, read: Read, { budget, signal }: Bounds): Promise<Summary> {
  const levels = levelsOf(budget);
  let held: Uint8Array = new Uint8Array();
  let [heldAt, at] = [0, 0];
  for (;;) {
    checkSignal(signal);
    const length = at < heldAt ? 0 : offer(held, at - heldAt);
    const status = metered(levels, () => wasm.job_step(exchange, job.pointer, at, length));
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

async function readRange(read: Read, offset: number, length: number): Promise<Uint8Array> {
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

/** The object that was wanted at `place` of a finished job, or why there is none. */
export function objectAt(job: Handle, place: number): Uint8Array<ArrayBuffer> | PdfboundError {
  return wasm.job_object(exchange, job.pointer, place) === Status.Failed ? lastError() : output();
}

export function found(object: Uint8Array<ArrayBuffer> | PdfboundError, summary: Summary): Found {
  if (object instanceof PdfboundError) throw object;
  return { bytes: object, summary };
}
