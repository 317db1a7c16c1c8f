// The WebAssembly instance, and the exchange that its calls go through (see src/exchange.rs).

import type { Pointer } from "./handle.js";

export const enum Status { Done, Output, NeedsInput, Paused, Failed }

/** Places in the reply. A span takes two: its address and its length. */
export const enum Reply {
  Consumed = 0,
  Output = 1,
  WantedStart = 3,
  WantedEnd = 4,
  Text = 5,
  Checksum = 6,
  StopsAt = 8,
  Access = 10,
  InputBytes = 12,
  OutputBytes = 13,
  DecodedBytes = 14,
  PeakBufferBytes = 15,
  Passes = 16,
  UsedBytes = 17,
  RedecodedBytes = 18,
  /** The totals of the budgets follow the reply. */
  Budgets = 19,
}

export const EXCHANGE_BYTES = 32 * 1024;

interface Exports {
  memory: WebAssembly.Memory;
  start: () => Pointer;
  heap_bytes: () => number;
  budget_charge: (exchange: Pointer, depth: number, bytes: number) => Status;
  parameter_keys: (exchange: Pointer) => number;
  decoding_new: (exchange: Pointer, len: number, lenient: boolean) => Pointer;
  decoding_step: (exchange: Pointer, decoding: Pointer, depth: number, len: number, last: boolean) => Status;
  decoding_free: (decoding: Pointer) => void;
  stream_new: (
    exchange: Pointer, len: number, lenient: boolean,
    start: number, end: number, n: number, first: number,
  ) => Pointer;
  stream_want: (exchange: Pointer, stream: Pointer, number: number, index: number) => Status;
  stream_adopt: (exchange: Pointer, stream: Pointer, job: Pointer) => Status;
  stream_free: (stream: Pointer) => void;
  job_lookup: (exchange: Pointer, stream: Pointer, maxObject: number, maxTotal: number) => Pointer;
  job_index: (exchange: Pointer, stream: Pointer, indexMemory: number) => Pointer;
  job_indexed: (
    exchange: Pointer, stream: Pointer, number: number, index: number, maxObject: number,
  ) => Pointer;
  job_step: (exchange: Pointer, job: Pointer, depth: number, at: number, len: number) => Status;
  job_object: (exchange: Pointer, job: Pointer, place: number) => Status;
  job_free: (job: Pointer) => void;
}

export let wasm: Exports;
export let exchange: Pointer;
/** Resolves in a later task, so that timers and events run first. */
export let pause: () => Promise<void>;

let heap = new Uint8Array();
let numbers = new Float64Array();
let standingBytes = 0;
const utf8 = new TextDecoder();
const names = new Map<number, string>();

/** Each entry point calls this once, with what its platform does differently. */
export function start(instance: WebAssembly.Instance, nextTask: () => Promise<void>): void {
  wasm = instance.exports as unknown as Exports;
  exchange = wasm.start();
  standingBytes = wasm.heap_bytes();
  pause = nextTask;
}

/** Linear memory. Any call may grow it, which empties the views made before. */
export function memory(): Uint8Array<ArrayBuffer> {
  if (heap.length === 0) heap = new Uint8Array(wasm.memory.buffer);
  return heap;
}

/** The reply. As with `memory`, the view lasts until the next call. */
export function fields(): Float64Array {
  if (numbers.length === 0) numbers = new Float64Array(wasm.memory.buffer, exchange + EXCHANGE_BYTES);
  return numbers;
}

/** Copies what fits of `bytes`, from `start` on, into the exchange. Returns the count. */
export function offer(bytes: Uint8Array, start: number): number {
  const count = Math.min(bytes.length - start, EXCHANGE_BYTES);
  if (count <= 0) return 0;
  memory().set(count === bytes.length ? bytes : bytes.subarray(start, start + count), exchange);
  return count;
}

/** A copy of the chunk or object that the last call located. */
export function output(): Uint8Array<ArrayBuffer> {
  const reply = fields();
  return memory().slice(reply[Reply.Output], reply[Reply.Output] + reply[Reply.Output + 1]);
}

/** The constant string that a span of the reply locates. */
export function name(span: Reply): string {
  const start = fields()[span];
  const length = fields()[span + 1];
  const key = start * 256 + length;
  let text = names.get(key);
  if (text === undefined) names.set(key, (text = utf8.decode(memory().subarray(start, start + length))));
  return text;
}

/** The lines that the last call wrote. */
export function lines(): string[] {
  const length = fields()[Reply.Text];
  if (length === 0) return [];
  return utf8.decode(memory().subarray(exchange, exchange + length)).trimEnd().split("\n");
}

/** A reading of the WebAssembly module's memory. JavaScript's own heap is no part of it. */
export interface MemoryUsage {
  /** The size of linear memory. It never shrinks, so it is also the high-water mark. */
  wasmBytes: number;
  /** What unfinished work and open indexes or documents have allocated in it. It is 0 when there are none. */
  liveBytes: number;
}

/** Reads the module's memory, in constant time. */
export function memoryUsage(): MemoryUsage {
  const liveBytes = (wasm.heap_bytes() >>> 0) - standingBytes;
  return { wasmBytes: memory().length, liveBytes };
}
