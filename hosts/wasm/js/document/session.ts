// Runs the calls on one file: one at a time, with their reads and pauses, until the file is closed.

import { checkSignal, stopped, unlessAborted } from "../abort.js";
import { Deferred } from "../deferred.js";
import { PdfboundError } from "../error.js";
import { Handle, type Pointer } from "../handle.js";
import { type Read, readRange } from "../read.js";
import { Status, input, pause, wasm } from "./module.js";
import { answerOf } from "./tape.js";

function failureOf(call: Pointer, cause: unknown): PdfboundError {
  const { outcome, message, ...details } = answerOf(call) as Pick<PdfboundError, "outcome" | "message">;
  const options = outcome === "io-error" && cause !== undefined ? { cause } : undefined;
  return Object.assign(new PdfboundError(outcome, message, options), details);
}

/** The answer of a call that is over from the start. */
export function answerNow(call: Pointer): unknown {
  const answer = answerOf(call);
  wasm.call_free(call);
  return answer;
}

export class Session {
  readonly #read: Read;
  readonly #signal: AbortSignal | undefined;
  /** Settles when every call that was asked for so far has ended. */
  #queue: Promise<unknown> = Promise.resolve();
  #ending: PdfboundError | undefined;
  /** An AbortController would not do: a Worker may use one only in the request that made it. */
  readonly #listeners = new Set<(ending: PdfboundError) => void>();

  constructor(read: Read, signal: AbortSignal | undefined) {
    checkSignal(signal);
    this.#read = read;
    this.#signal = signal;
    signal?.addEventListener("abort", this.#abort);
  }

  readonly #abort = (): void => { this.end(stopped(this.#signal?.reason)); };

  /** Fails the calls under way with `ending`, and all later ones. Only the first end counts. */
  end(ending: PdfboundError): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#signal?.removeEventListener("abort", this.#abort);
    for (const listener of this.#listeners) listener(ending);
    this.#listeners.clear();
  }

  /** Has `listener` called at the end, and gives the function that undoes this. */
  onEnd(listener: (ending: PdfboundError) => void): () => void {
    if (this.#ending) listener(this.#ending);
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Throws if the session has ended. */
  check(): void {
    if (this.#ending) throw this.#ending;
  }

  /**
   * Waits for the earlier calls, starts one, and drives it to its end. `finish` takes the result. The
   * call is then freed, unless `finish` has taken its pointer.
   */
  async run<T>(start: () => Pointer, finish: (call: Handle) => T, signal?: AbortSignal): Promise<T> {
    const [earlier, mine] = [this.#queue, new Deferred()];
    this.#queue = earlier.then(() => mine.promise);
    let call: Handle | undefined;
    const forget = this.onEnd(() => call?.free());
    try {
      await this.#wait(earlier, signal);
      let readError: unknown;
      for (;;) {
        this.check();
        checkSignal(signal);
        call ??= new Handle(start(), wasm.call_free);
        const status = wasm.call_step(call.pointer);
        if (status === Status.Done) return finish(call);
        if (status === Status.Failed) throw failureOf(call.pointer, readError);
        if (status === Status.Paused) await this.#wait(pause(), signal);
        else readError = await this.#feed(call, signal);
      }
    } finally {
      call?.free();
      forget();
      mine.resolve();
    }
  }

  /** Reads the range that `call` asks for. The library decides what a failed read means, and its error is returned. */
  async #feed(call: Handle, signal: AbortSignal | undefined): Promise<unknown> {
    const [from, to] = answerOf(call.pointer) as [number, number];
    const reading = readRange(this.#read, from, to - from).catch((error: unknown) => error as PdfboundError);
    const result = await this.#wait(reading, signal);
    this.check();
    if (!(result instanceof PdfboundError)) {
      wasm.call_feed(call.pointer, input(result));
      return undefined;
    }
    if (result.outcome !== "io-error") throw result;
    wasm.call_fail(call.pointer, input(new TextEncoder().encode(result.message)));
    return result.cause;
  }

  /** Waits for `promise`, but no longer than until the session ends or `signal` aborts. */
  async #wait<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const result = new Deferred<T>();
    const forget = this.onEnd(result.reject);
    promise.then(result.resolve, result.reject);
    try {
      return await unlessAborted(result.promise, signal);
    } finally {
      forget();
    }
  }
}
