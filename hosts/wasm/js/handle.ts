// Ownership of something in linear memory.

import { misuse } from "./arguments.js";

/** An address in linear memory. A call that fails returns 0. */
export type Pointer = number;

interface Owned {
  pointer: Pointer;
  free: (pointer: Pointer) => void;
}

// Only for work that its caller drops unfinished. Workers lack it at older compatibility dates.
const dropped = typeof FinalizationRegistry === "function"
  ? new FinalizationRegistry<Owned>(({ pointer, free }) => { free(pointer); })
  : undefined;

/** A pointer that is freed once, and never used afterwards. */
export class Handle {
  #owned: Owned | undefined;

  constructor(pointer: Pointer, free: Owned["free"]) {
    this.#owned = { pointer, free };
    dropped?.register(this, this.#owned, this.#owned);
  }

  get pointer(): Pointer {
    if (!this.#owned) throw misuse("it is closed; build a new one");
    return this.#owned.pointer;
  }

  /** Gives the pointer up, to a call that frees it. */
  take(): Pointer {
    const { pointer } = this;
    if (this.#owned) dropped?.unregister(this.#owned);
    this.#owned = undefined;
    return pointer;
  }

  free(): void {
    this.#owned?.free(this.take());
  }
}
