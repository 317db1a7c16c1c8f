// A stream of a document as a ReadableStream.

import { stopped } from "../abort.js";
import { Deferred } from "../deferred.js";
import { Handle } from "../handle.js";
import { wasm } from "./module.js";
import type { DataReport, DataStream } from "./results.js";
import type { Session } from "./session.js";
import { answerOf } from "./tape.js";

type Chunk = Uint8Array<ArrayBuffer>;

/** Each read is a call of its own, so a stream that nobody reads holds no other call up. */
export function dataStream(session: Session, opened: Handle, number: number, signal?: AbortSignal): DataStream {
  const report = new Deferred<DataReport>();
  // The stream carries the error too, so a caller need not look at the report.
  report.promise.catch(() => undefined);
  /** Stops the call under way when the stream fails. */
  const calls = new AbortController();
  let controller: ReadableStreamDefaultController<Chunk>;
  /** The finished call that has the decoder. */
  let previous: Handle | undefined;
  let forget = (): void => undefined;

  function release(): void {
    previous?.free();
    forget();
    signal?.removeEventListener("abort", abort);
  }

  function fail(error: unknown): void {
    calls.abort(error);
    release();
    report.reject(error);
    controller.error(error);
  }

  function abort(): void {
    fail(stopped(signal?.reason));
  }

  function keep(call: Handle): Handle {
    return (previous = new Handle(call.take(), wasm.call_free));
  }

  function deliver(call: Handle): void {
    const answer = answerOf(keep(call).pointer) as Chunk | DataReport;
    if (answer instanceof Uint8Array) {
      controller.enqueue(answer);
      return;
    }
    release();
    report.resolve(answer);
    controller.close();
  }

  async function pull(): Promise<void> {
    const last = previous ?? await session.run(() => wasm.document_reader(opened.pointer, number), keep, calls.signal);
    await session.run(() => wasm.document_read(opened.pointer, last.take()), deliver, calls.signal);
  }

  const stream = new ReadableStream<Chunk>({
    start: (started) => { controller = started; },
    pull: () => pull().catch(fail),
    cancel: (reason) => { fail(stopped(reason)); },
  }, { highWaterMark: 0 });
  signal?.addEventListener("abort", abort);
  forget = session.onEnd(fail);
  if (signal?.aborted) abort();
  return Object.assign(stream, { report: report.promise });
}
