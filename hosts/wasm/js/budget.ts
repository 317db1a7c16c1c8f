// Budgets. Each keeps its limit and its totals here, and passes them to every call (see src/budget.rs).

import { count, limit as checkLimit, misuse } from "./arguments.js";
import { Reply, Status, exchange, fields, wasm } from "./module.js";
import { lastError } from "./results.js";

const MAX_DEPTH = 16;
const DEFAULT_LIMIT = 128 << 20;
/** How many numbers a budget has, and the place of its decoded bytes among them. */
const TOTALS = 5;
const BYTES = 1;

/** One budget in a nest. */
export interface Level {
  readonly outer: Level | undefined;
  readonly depth: number;
  /** The fields of `Totals` in src/budget.rs. */
  readonly totals: number[];
}

function newLevel(limit: number, outer?: Level): Level {
  const depth = outer ? outer.depth + 1 : 0;
  if (depth === MAX_DEPTH) throw misuse("budgets nest at most 16 deep");
  return { outer, depth, totals: [checkLimit("a budget's limit", limit), 0, 0, 0, 0] };
}

/** Makes a call under `level` and those around it. `call` gets the depth that names it there. */
export function under(level: Level, call: (depth: number) => Status): Status {
  const before = fields();
  for (let at: Level | undefined = level; at; at = at.outer) {
    for (let place = 0; place < TOTALS; place++) before[Reply.Budgets + at.depth * TOTALS + place] = at.totals[place];
  }
  const status = call(level.depth);
  const after = fields();
  for (let at: Level | undefined = level; at; at = at.outer) {
    for (let place = 0; place < TOTALS; place++) at.totals[place] = after[Reply.Budgets + at.depth * TOTALS + place];
  }
  return status;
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
    return this.#level.totals[BYTES];
  }

  /** A budget inside this one. Charges count against both; its own limit trips only itself. */
  child(limit: number = DEFAULT_LIMIT): Budget {
    const child = new Budget();
    child.#level = newLevel(limit, this.#level);
    return child;
  }

  /** Charges bytes that the caller decoded itself, and throws if that passes a limit. */
  charge(bytes: number): void {
    const charge = count("a charge", bytes);
    if (under(this.#level, (depth) => wasm.budget_charge(exchange, depth, charge)) === Status.Failed) throw lastError();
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
