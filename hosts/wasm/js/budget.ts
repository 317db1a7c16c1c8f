// Budgets. Their counts are kept here, and the module applies the rules (see src/budget.rs).

import { count, limit as checkLimit, misuse } from "./arguments.js";
import { lastError } from "./error.js";
import { Reply, Status, exchange, fields, wasm } from "./module.js";

const MAX_DEPTH = 16;
const DEFAULT_LIMIT = 128 << 20;

/** A budget and those around it, outermost first. Each is the numbers of a `Level`. */
export type Levels = readonly [limit: number, bytes: number, work: number, tripped: number][];

let levelsInside: (budget: Budget) => Levels;

/**
 * An allowance of decoded bytes, and of the work that yields none. Any number of decodes and
 * lookups may share one. Nothing is refunded, and once tripped it stays tripped. It needs no freeing.
 */
export class Budget {
  #levels: Levels;

  static {
    levelsInside = (budget) => budget.#levels;
  }

  /** A budget of `limit` decoded bytes: 128 MiB by default. Exactly the limit passes. */
  constructor(limit: number = DEFAULT_LIMIT) {
    this.#levels = [[checkLimit("a budget's limit", limit), 0, 0, 0]];
  }

  /** The bytes charged so far. Each decoder can take this one chunk past the limit. */
  get decodedBytes(): number {
    return this.#levels[this.#levels.length - 1][1];
  }

  /** A budget inside this one. Charges count against both; its own limit trips only itself. */
  child(limit: number): Budget {
    if (this.#levels.length === MAX_DEPTH) throw misuse("budgets nest at most 16 deep");
    const child = new Budget(limit);
    child.#levels = [...this.#levels, ...child.#levels];
    return child;
  }

  /** Charges bytes that the caller decoded itself, and throws if that passes a limit. */
  charge(bytes: number): void {
    count("a charge", bytes);
    const status = metered(this.#levels, () => wasm.budget_charge(exchange, bytes));
    if (status === Status.Failed) throw lastError();
  }

  /** Throws if this budget, or one around it, has tripped. */
  check(): void {
    this.charge(0);
  }
}

export function levelsOf(budget: Budget = new Budget()): Levels {
  if (!(budget instanceof Budget)) throw misuse("budget must be a Budget");
  return levelsInside(budget);
}

/** Makes a call that charges the ledger. */
export function metered(levels: Levels, call: () => Status): Status {
  let ledger = fields();
  let at: number = Reply.Ledger;
  ledger[at++] = levels.length;
  for (const level of levels) for (const value of level) ledger[at++] = value;
  const status = call();
  ledger = fields();
  at = Reply.Ledger + 1;
  for (const level of levels) for (let place = 0; place < level.length; place++) level[place] = ledger[at++];
  return status;
}
