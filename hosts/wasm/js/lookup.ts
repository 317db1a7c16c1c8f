// One object, or a known set, in one pass through their container.

import { object } from "./arguments.js";
import { PdfboundError } from "./error.js";
import type { Handle } from "./handle.js";
import { type Container, type Found, type Slot, found, objectAt, openStream, run, slot } from "./job.js";
import { Status, exchange, wasm } from "./module.js";
import { type MaxObject, type MaxStream, type Options, checkOptions, size } from "./options.js";
import type { Read } from "./read.js";
import { type Summary, lastError, owned } from "./results.js";

/** The result of `lookupBatch`. */
export interface Batch {
  /** Each object's bytes, or why there are none, in the order asked. */
  objects: (Uint8Array<ArrayBuffer> | PdfboundError)[];
  summary: Summary;
}

/**
 * Takes one object out of `container`, and hands it over after the stream's integrity check. It
 * costs one pass. Memory is the chain's workspace, one read and the object.
 */
export async function lookup(
  container: Container,
  read: Read,
  wanted: Slot,
  options: Options & MaxObject = {},
): Promise<Found> {
  checkOptions(options);
  const maxStream = size(options, "maxObject");
  const { objects, summary } = await lookupBatch(container, read, [wanted], { ...options, maxStream });
  return found(objects[0], summary);
}

/** An object that is within `maxObject` and still too large has met the limit on the batch. */
function explained<T>(object: T | PdfboundError, maxStream: number): T | PdfboundError {
  const isTooLarge = object instanceof PdfboundError && object.outcome === "object-size-limit";
  if (isTooLarge && !object.message.includes("maxObject")) {
    object.message += `; raise maxStream, which is ${maxStream} bytes`;
  }
  return object;
}

/**
 * As `lookup`, for any number of objects in the same one pass. `maxStream` bounds their sum. It
 * rejects if the stream fails; a fault of one object takes that object's place in the result.
 */
export async function lookupBatch(
  container: Container,
  read: Read,
  wanted: readonly Slot[],
  options: Options & MaxObject & MaxStream = {},
): Promise<Batch> {
  checkOptions(options);
  const [maxObject, maxStream] = [size(options, "maxObject"), size(options, "maxStream")];
  const slots = Array.from(object("wanted", wanted), slot);
  const stream = openStream(container, read, options.lenient);
  let job: Handle;
  try {
    for (const [number, index] of slots) {
      if (wasm.stream_want(exchange, stream.pointer, number, index) === Status.Failed) throw lastError();
    }
    job = owned(wasm.job_lookup(exchange, stream.pointer, maxObject, maxStream), wasm.job_free);
  } finally {
    stream.free();
  }
  try {
    const summary = await run(job, read, options);
    return { objects: slots.map((_, place) => explained(objectAt(job, place), maxStream)), summary };
  } finally {
    job.free();
  }
}
