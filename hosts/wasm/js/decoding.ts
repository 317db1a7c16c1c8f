// One stream's decoder, which `decode` and `DecodeStream` both drive.

import { checkSignal } from "./abort.js";
import { type Filters, flag, offerFilters } from "./arguments.js";
import { type Levels, levelsOf, metered } from "./budget.js";
import { lastError } from "./error.js";
import { Handle } from "./handle.js";
import { Reply, Status, exchange, fields, offer, wasm } from "./module.js";
import type { Options } from "./options.js";

const NOTHING = new Uint8Array();

export class Decoding {
  readonly #handle: Handle;
  readonly #levels: Levels;
  readonly #signal: AbortSignal | undefined;
  #input: Uint8Array = NOTHING;
  #consumed = 0;
  #last = false;

  constructor(filters: Filters, { budget, signal, lenient }: Options) {
    this.#levels = levelsOf(budget);
    this.#signal = signal;
    const pointer = wasm.decoding_new(exchange, offerFilters(filters), flag("lenient", lenient));
    this.#handle = new Handle(pointer, wasm.decoding_free);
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
      const status = metered(this.#levels, () =>
        wasm.decoding_step(exchange, this.#handle.pointer, length, rest && this.#last));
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
