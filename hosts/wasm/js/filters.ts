// Hands a filter chain to the module (see src/chain.rs and src/entries.rs).

import { misuse } from "./arguments.js";
import { Reference } from "./document/value.js";
import { PdfboundError } from "./error.js";
import { EXCHANGE_BYTES, exchange, memory, wasm } from "./module.js";
import { entryOf, plain } from "./parsed.js";

/** A stream's `/Filter` and `/DecodeParms` as its file has them. Either may be an array. */
export interface FilterEntries {
  name: unknown;
  parms?: unknown;
}

/** The text is `NAME[,Key=Value...]`, such as `Fl,Predictor=12,Columns=4`. */
export type Filter = string | FilterEntries;

/** A chain, first filter first. */
export type Filters = Filter | readonly Filter[];

const utf8 = new TextEncoder();
const FIELD = 0xfe;
const END_OF_FILTER = 0xff;
/** No name that means anything is as long. */
const MAX_NAME = 64;

let parameterKeys: string[] | undefined;

function readParameterKeys(): string[] {
  const length = wasm.parameter_keys(exchange);
  return new TextDecoder().decode(memory().subarray(exchange, exchange + length)).split(" ");
}

function spell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "string") return `/${value.slice(0, MAX_NAME)}`;
  if (typeof value === "bigint" || Number.isInteger(value)) return BigInt(value as number).toString();
  return value instanceof Reference ? "R" : "?";
}

/** Writes a chain at the start of the exchange. */
class Writer {
  readonly #room = memory().subarray(exchange, exchange + EXCHANGE_BYTES);
  length = 0;

  /** Writes `text`, and then `mark`. */
  put(text: string, mark: number): void {
    const { read, written } = utf8.encodeInto(text, this.length === 0 ? this.#room : this.#room.subarray(this.length));
    this.length += written;
    if (read < text.length || this.length === this.#room.length) {
      throw new PdfboundError("structure-limit", "the text of the filters passes 32 KiB");
    }
    this.#room[this.length++] = mark;
  }
}

function isEntries(filter: unknown): filter is FilterEntries {
  if (typeof filter !== "object" || filter === null || !("name" in filter)) return false;
  // A misspelt `parms` would give other bytes in silence.
  return Object.keys(filter).every((key) => key === "name" || key === "parms");
}

/** The fields of each filter. One dictionary goes with every name, and an array with each in turn. */
function fieldsOf(entries: FilterEntries): string[][] {
  const keys = (parameterKeys ??= readParameterKeys());
  const [names, all] = [plain(entries.name), plain(entries.parms)];
  return Array.from(Array.isArray(names) ? names : [names], (name, place) => {
    const parms = Array.isArray(all) ? plain(all[place]) : all;
    const values = keys.map((key) => (parms instanceof Reference ? parms : entryOf(parms, key)));
    return [plain(name), ...values].map(spell);
  });
}

/** Spells a chain in the exchange, and returns its length. */
export function offerFilters(filters: Filters): number {
  // A caller's getter may call the module, so all is read before the exchange is written.
  const chain: (string | string[])[] = [];
  for (const filter of (Array.isArray(filters) ? filters : [filters]) as unknown[]) {
    if (typeof filter === "string") chain.push(filter);
    else if (isEntries(filter)) for (const fields of fieldsOf(filter)) chain.push(fields);
    else throw misuse("each filter must be a string, or { name, parms } with no other key");
  }
  const writer = new Writer();
  for (const filter of chain) {
    if (typeof filter === "string") {
      writer.put(filter, END_OF_FILTER);
      continue;
    }
    writer.put("", FIELD);
    for (const field of filter) writer.put(field, FIELD);
    writer.put("", END_OF_FILTER);
  }
  return writer.length;
}
