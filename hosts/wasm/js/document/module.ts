// The second WebAssembly instance (see document/src/lib.rs).

import type { Pointer } from "../handle.js";
import type { MemoryUsage } from "../module.js";

export const enum Status { Done, NeedsInput, Paused, Failed }

export type FileArguments = [size: number, sizes: Pointer, lenient: boolean, password: Pointer];
export type CheckArguments = [upload: boolean, sizeOnly: boolean, sha256: boolean];

interface Exports {
  memory: WebAssembly.Memory;
  heap_bytes: () => number;
  input_new: (len: number) => Pointer;
  input_address: (input: Pointer) => Pointer;
  call_step: (call: Pointer) => Status;
  call_tape: (call: Pointer) => Pointer;
  call_feed: (call: Pointer, bytes: Pointer) => void;
  call_fail: (call: Pointer, why: Pointer) => void;
  call_free: (call: Pointer) => void;
  file_check: (...all: [...FileArguments, ...CheckArguments]) => Pointer;
  file_open: (...all: FileArguments) => Pointer;
  reference_max_hops: () => number;
  document_decoded_bytes: (opened: Pointer) => Pointer;
  document_state: (opened: Pointer) => Pointer;
  document_trailer: (opened: Pointer) => Pointer;
  document_value: (opened: Pointer, number: number) => Pointer;
  document_data: (opened: Pointer, number: number) => Pointer;
  document_image: (opened: Pointer, number: number) => Pointer;
  document_stream_numbers: (opened: Pointer) => Pointer;
  document_check: (opened: Pointer, ...all: CheckArguments) => Pointer;
  document_reader: (opened: Pointer, number: number) => Pointer;
  document_read: (opened: Pointer, previous: Pointer) => Pointer;
}

export let wasm: Exports;
/** Resolves in a later task, so that timers and events run first. */
export let pause: () => Promise<void>;

let standingBytes = 0;

/** Each entry point calls this once, with what its platform does differently. */
export function start(instance: WebAssembly.Instance, nextTask: () => Promise<void>): void {
  wasm = instance.exports as unknown as Exports;
  standingBytes = wasm.heap_bytes();
  pause = nextTask;
}

/** Copies `bytes` in, for a call that takes them over. */
export function input(bytes: Uint8Array): Pointer {
  const pointer = wasm.input_new(bytes.length);
  new Uint8Array(wasm.memory.buffer).set(bytes, wasm.input_address(pointer) >>> 0);
  return pointer;
}

/** Reads the memory of this module, which is apart from the decoder's, in constant time. */
export function memoryUsage(): MemoryUsage {
  const liveBytes = (wasm.heap_bytes() >>> 0) - standingBytes;
  return { wasmBytes: wasm.memory.buffer.byteLength, liveBytes };
}
