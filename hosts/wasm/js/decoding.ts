// One stream's decoder, which `decode`, `decodeSync` and `DecodeStream` drive.

import { checkSignal } from "./abort.js";
import { flag } from "./arguments.js";
import { type Level, levelOf, under } from "./budget.js";
import { type Filters, offerFilters } from "./filters.js";
import type { Handle } from "./handle.js";
import { Reply, Status, exchange, fields, offer, wasm } from "./module.js";
import type { Options } from "./options.js";
import { lastError, owned } from "./results.js";

const NOTHING = new Uint8Array();

export class Decoding {
  readonly #handle: Handle;
  readonly #level: Level;
  readonly #signal: AbortSignal | undefined;
  #input: Uint8Array = NOTHING;
  #consumed = 0;
  #last = false;

  constructor(filters: Filters, { budget, signal, lenient }: Options) {
    this.#level = levelOf(budget);
    this.#signal = signal;
    const pointer = wasm.decoding_new(exchange, offerFilters(filters), flag("lenient", lenient));
    this.#handle = owned(pointer, wasm.decoding_free);
  }

  /** Replaces input that is used up. `last` says that no more follows. */
  push(input: Uint8Array, last: boolean): void {
    this.#input = input;
    this.#consumed = 0;
    this.#last = last;
  }

  /** Decodes for at most one turn. Its chunk or report must be read before anything is awaited. */
  step(): Exclude<Status, Status.Failed> {
    checkSignal(this.#signal);
    for (;;) {
      const length = offer(this.#input, this.#consumed);
      const rest = this.#consumed + length >= this.#input.length;
      const [{ pointer }, last] = [this.#handle, rest && this.#last];
      const status = under(this.#level, (depth) => wasm.decoding_step(exchange, pointer, depth, length, last));
      if (status === Status.Failed) throw lastError();
      this.#consumed += fields()[Reply.Consumed];
      if (status !== Status.NeedsInput || rest) return status;
    }
  }

  free(): void {
    this.#input = NOTHING;
    this.#handle.free();
  }
}
