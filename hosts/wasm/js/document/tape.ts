// Reads the value that a step has spelt as numbers (see document/src/tape.rs).

import type { Pointer } from "../handle.js";
import { wasm } from "./module.js";
import { type Dictionary, Reference, type Value } from "./value.js";

const enum Tag { Null, Boolean, Number, Bytes, Name, Text, Array, Dictionary, Reference }

const utf8 = new TextDecoder();

class Tape {
  readonly #bytes = new Uint8Array(wasm.memory.buffer);
  readonly #numbers: Float64Array;
  #at = 0;

  /** `prototype` is that of each dictionary. */
  constructor(address: Pointer, readonly prototype: object | null) {
    this.#numbers = new Float64Array(wasm.memory.buffer, address >>> 0);
  }

  #number(): number {
    return this.#numbers[this.#at++];
  }

  #span(): Uint8Array<ArrayBuffer> {
    const start = this.#number();
    return this.#bytes.subarray(start, start + this.#number());
  }

  value(): Value {
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- the module writes only tags here
    const tag: Tag = this.#number();
    switch (tag) {
      case Tag.Null: return null;
      case Tag.Boolean: return this.#number() !== 0;
      case Tag.Number: return this.#number();
      case Tag.Bytes: return this.#span().slice();
      // TextDecoder's "latin1" is Windows-1252, in which a character's code is not its byte.
      case Tag.Name: return this.#span().reduce((name, byte) => name + String.fromCharCode(byte), "");
      case Tag.Text: return utf8.decode(this.#span());
      case Tag.Array: return Array.from({ length: this.#number() }, () => this.value());
      case Tag.Dictionary: return this.#dictionary();
      case Tag.Reference: return new Reference(this.#number(), this.#number());
    }
  }

  #dictionary(): Dictionary {
    const dictionary = Object.create(this.prototype) as Dictionary;
    for (let left = this.#number(); left > 0; left--) {
      const key = this.value() as string;
      dictionary[key] = this.value();
    }
    return dictionary;
  }
}

/** The answer of the last step of `call`, where the library chose the keys. */
export function answerOf(call: Pointer): unknown {
  return new Tape(wasm.call_tape(call), Object.prototype).value();
}

/** The answer of the last step of `call`, where the file chose the keys, `__proto__` among them. */
export function valueOf(call: Pointer): Value {
  return new Tape(wasm.call_tape(call), null).value();
}
