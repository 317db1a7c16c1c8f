// Failures and repairs, and the stable codes that they are reported under.

import { lines } from "./module.js";

/** Why work failed. The codes are the same in every host of the library. */
export type Outcome =
  | "damaged"
  | "not-found"
  | "decoded-size-limit"
  | "work-limit"
  | "object-size-limit"
  | "structure-limit"
  | "extraction-timeout"
  | "cancelled"
  | "unsupported"
  | "invalid-use"
  | "io-error";

/** Where a fault was found, as far as that is known. */
export interface Place {
  /** The filter's position in the chain, from 0. */
  readonly stage: number | null;
  /** The filter's full name. */
  readonly filter: string | null;
  /** The bytes that the filter had consumed. With no filter, an offset in the decoded data. */
  readonly offset: number | null;
}

/** A fault that lenient mode got past. */
export interface Repair extends Place {
  readonly message: string;
  /** Whether decoding gave up at the fault, so that the output is only a prefix. */
  readonly losesData: boolean;
}

/** What every call throws or rejects with. `cause` holds an abort's reason or a read's error. */
export class PdfboundError extends Error implements Place {
  override readonly name = "PdfboundError";
  readonly outcome: Outcome;
  readonly stage: number | null = null;
  readonly filter: string | null = null;
  readonly offset: number | null = null;
  /** Whether lenient mode gets past this fault. */
  readonly repairable: boolean = false;

  constructor(outcome: Outcome, message: string, options?: ErrorOptions) {
    super(message, options);
    this.outcome = outcome;
  }
}

function parse(line: string): { outcome: Outcome; place: Place; flag: boolean; message: string } {
  const [outcome, stage, filter, offset, flag, message] = line.split("\t");
  const number = (text: string): number | null => (text === "-1" ? null : Number(text));
  const place = { stage: number(stage), filter: filter || null, offset: number(offset) };
  return { outcome: outcome as Outcome, place, flag: flag === "1", message };
}

/** The fault of the call that has just failed. */
export function lastError(): PdfboundError {
  const { outcome, place, flag, message } = parse(lines()[0]);
  return Object.assign(new PdfboundError(outcome, message), place, { repairable: flag });
}

/** The repairs of the work that has just ended well. */
export function lastRepairs(): Repair[] {
  return lines().map(parse).map(({ place, flag, message }) => ({ ...place, message, losesData: flag }));
}
