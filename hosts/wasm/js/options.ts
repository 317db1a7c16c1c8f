// The settings that calls take, and their defaults. Sizes are in bytes.

import { checkKeys, limit } from "./arguments.js";
import type { Budget } from "./budget.js";

/** What bounds one call. */
export interface Bounds {
  /** By default, the call has a budget of 128 MiB to itself. */
  budget?: Budget;
  /** A `TimeoutError` as its reason gives `extraction-timeout`, and any other `cancelled`. */
  signal?: AbortSignal;
}

export interface Options extends Bounds {
  /** Whether damaged data is repaired, with each repair reported. By default it is refused. */
  lenient?: boolean;
}

export interface MaxStream {
  /** The most output that a call holds in memory: 32 MiB by default. */
  maxStream?: number;
}

export interface MaxObject {
  /** The largest object: 16 MiB by default. */
  maxObject?: number;
}

export interface IndexMemory {
  /** The most memory that the index takes: 8 MiB by default. */
  indexMemory?: number;
}

const DEFAULTS = { maxStream: 32 << 20, maxObject: 16 << 20, indexMemory: 8 << 20 };
const KEYS = ["budget", "signal", "lenient", ...Object.keys(DEFAULTS)];

/** Every call takes every key, so that one object of options can serve them all. */
export function checkOptions(options: Bounds): void {
  checkKeys(options, KEYS);
}

export function size(options: MaxStream & MaxObject & IndexMemory, key: keyof typeof DEFAULTS): number {
  return limit(key, options[key] ?? DEFAULTS[key]);
}
