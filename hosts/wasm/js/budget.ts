// Budgets. Each is a value of the library's, which rests here while another of the same depth has
// its seat in linear memory (see src/budget.rs). Nothing here looks inside one.

import { count, limit as checkLimit, misuse } from "./arguments.js";
import type { Pointer } from "./handle.js";
import { Status, exchange, wasm, words } from "./module.js";
import { lastError } from "./results.js";

const MAX_DEPTH = 16;
const DEFAULT_LIMIT = 128 << 20;

/** One budget in a nest. */
export interface Level {
  readonly outer: Level | undefined;
  readonly depth: number;
  /** Its value, which is out of date while it is seated. */
  value: number[];
}

const seated: (Level | undefined)[] = [];

function valueAt(address: Pointer): number[] {
  const [heap, value] = [words(), new Array<number>(wasm.budget_words())];
  for (let place = 0; place < value.length; place++) value[place] = heap[(address >>> 2) + place];
  return value;
}

function newLevel(limit: number, outer?: Level): Level {
  const depth = outer ? outer.depth + 1 : 0;
  if (depth === MAX_DEPTH) throw misuse("budgets nest at most 16 deep");
  return { outer, depth, value: valueAt(wasm.budget_new(exchange, depth, checkLimit("a budget's limit", limit))) };
}

/** Seats `level` and those around it for the next call, and gives the depth that names it there. */
export function seat(level: Level): number {
  if (level.outer) seat(level.outer);
  const sitting = seated[level.depth];
  if (sitting !== level) {
    const address = wasm.budget_seat(exchange, level.depth);
    if (sitting) sitting.value = valueAt(address);
    words().set(level.value, address >>> 2);
    seated[level.depth] = level;
  }
  return level.depth;
}

let levelInside: (budget: Budget) => Level;

/**
 * An allowance of decoded bytes, and of the work that yields none. Any number of decodes and
 * lookups may share one. Nothing is refunded, and once tripped it stays tripped. It needs no freeing.
 */
export class Budget {
  #level: Level;

  static {
    levelInside = (budget) => budget.#level;
  }

  /** A budget of `limit` decoded bytes: 128 MiB by default. Exactly the limit passes. */
  constructor(limit: number = DEFAULT_LIMIT) {
    this.#level = newLevel(limit);
  }

  /** The bytes charged so far. Each decoder can take this one chunk past the limit. */
  get decodedBytes(): number {
    return wasm.budget_decoded_bytes(exchange, seat(this.#level));
  }

  /** A budget inside this one. Charges count against both; its own limit trips only itself. */
  child(limit: number = DEFAULT_LIMIT): Budget {
    const child = new Budget();
    child.#level = newLevel(limit, this.#level);
    return child;
  }

  /** Charges bytes that the caller decoded itself, and throws if that passes a limit. */
  charge(bytes: number): void {
    if (wasm.budget_charge(exchange, seat(this.#level), count("a charge", bytes)) === Status.Failed) throw lastError();
  }

  /** Throws if this budget, or one around it, has tripped. */
  check(): void {
    this.charge(0);
  }
}

export function levelOf(budget: Budget = new Budget()): Level {
  if (!(budget instanceof Budget)) throw misuse("budget must be a Budget");
  return levelInside(budget);
}
