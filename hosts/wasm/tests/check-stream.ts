// DecodeStream: back-pressure, and each way that it can end.

import { Budget, DecodeStream, type Options, type Outcome, memoryUsage } from "pdfbound";
import { type Checks, type Load, ascii, collect, fails, firstStream, holds } from "./support.js";
import { nextTask, pieces, same, text, zlib } from "./support.js";

interface Stalled {
  stream: DecodeStream;
  reader: ReadableStreamDefaultReader<Uint8Array>;
  writer: WritableStreamDefaultWriter<Uint8Array>;
  write: Promise<void>;
}

/** A stream that was given 256 MiB in one write, and whose reader has taken one chunk. */
async function stalled(load: Load, options: Options = {}): Promise<Stalled> {
  const raw = await firstStream(load, "bad-expand-flate.pdf");
  const stream = new DecodeStream("FlateDecode", options);
  const [reader, writer] = [stream.readable.getReader(), stream.writable.getWriter()];
  const write = writer.write(raw);
  write.catch(() => undefined);
  await reader.read();
  holds(memoryUsage().liveBytes > 0, "a live decoder");
  return { stream, reader, writer, write };
}

async function endsAs(outcome: Outcome, { stream, write }: Stalled): Promise<void> {
  await fails(outcome, () => write);
  await fails(outcome, () => stream.report);
}

export const streams: Checks = {
  async "a stream decodes no faster than it is read"(load) {
    const budget = new Budget();
    const state = await stalled(load, { budget });
    for (let reads = 1; reads < 5; reads++) {
      await nextTask();
      holds(budget.decodedBytes <= reads * 65_536, `${budget.decodedBytes} bytes to be at most ${reads} chunks`);
      await state.reader.read();
    }
    await state.reader.cancel();
    await endsAs("cancelled", state);
  },

  async "a stream gives no byte past its budget"(load) {
    const state = await stalled(load, { budget: new Budget(1 << 20) });
    let total = 0;
    await fails("decoded-size-limit", async () => {
      for (let next = await state.reader.read(); !next.done; next = await state.reader.read()) {
        total += next.value.length;
      }
    });
    holds(total > 1 << 19 && total < 1 << 20, `${total} bytes to be a little under the limit`);
    await endsAs("decoded-size-limit", state);
  },

  async "a signal ends a stream that nobody reads"(load) {
    const controller = new AbortController();
    const state = await stalled(load, { signal: controller.signal });
    controller.abort(new DOMException("late", "TimeoutError"));
    same(memoryUsage().liveBytes, 0);
    await endsAs("extraction-timeout", state);
    await fails("extraction-timeout", () => state.reader.read());
  },

  async "aborting the writer ends a stream that nobody reads"(load) {
    const state = await stalled(load);
    await state.writer.abort("gone").catch(() => undefined);
    await endsAs("cancelled", state);
    await fails("cancelled", () => state.reader.read());
  },

  async "a signal that has already aborted ends a stream"() {
    const stream = new DecodeStream("AHx", { signal: AbortSignal.abort() });
    await fails("cancelled", () => collect(stream.readable));
  },

  async "a timeout is seen by a stream that has no output"(load) {
    const raw = await firstStream(load, "bad-expand-inner-stage.pdf");
    const stream = new DecodeStream(["Fl", "AHx"], { signal: AbortSignal.timeout(1) });
    await fails("extraction-timeout", () => collect(pieces(raw, raw.length).pipeThrough(stream)));
  },

  async "a failing source and a chunk that is not bytes end a stream"() {
    const cause = new Error("the disk is gone");
    const broken = new ReadableStream<Uint8Array>({ pull: (controller) => { controller.error(cause); } });
    const error = await fails("cancelled", () => collect(broken.pipeThrough(new DecodeStream("AHx"))));
    same((error.cause as Error).message, cause.message);
    const stream = new DecodeStream("AHx");
    await fails("invalid-use", () => stream.writable.getWriter().write("68" as never));
    await fails("invalid-use", () => collect(stream.readable));
  },

  async "a source that goes on after the data is cancelled, and the output stands"() {
    const stream = new DecodeStream("AHx", { budget: new Budget(1000) });
    let pulled = 0;
    const endless = new ReadableStream<Uint8Array>({
      start: (controller) => { controller.enqueue(ascii("6869>")); },
      pull: (controller) => {
        pulled += 65_536;
        if (pulled < 64 << 20) controller.enqueue(new Uint8Array(65_536));
        else controller.close();
      },
    });
    const piping = fails("work-limit", () => endless.pipeTo(stream.writable));
    same([text(await collect(stream.readable)), (await stream.report).outcome], ["hi", "ok"]);
    await piping;
    holds(pulled < 2 << 20, `${pulled} bytes to be little over 1 MiB`);
  },

  async "a signal is seen after the data has ended"() {
    const controller = new AbortController();
    const stream = new DecodeStream("AHx", { signal: controller.signal });
    const writer = stream.writable.getWriter();
    await Promise.all([writer.write(ascii("6869>")), collect(stream.readable)]);
    await writer.write(ascii("more"));
    controller.abort();
    await fails("cancelled", () => writer.write(ascii("more")));
  },

  async "a stream takes single bytes, and drops those after its data"() {
    const [raw, stream] = [await zlib(ascii("hello")), new DecodeStream("Fl")];
    same(text(await collect(pieces(new Uint8Array([...raw, 1, 2, 3]), 1).pipeThrough(stream))), "hello");
    same((await stream.report).inputBytes, raw.length);
  },
};
