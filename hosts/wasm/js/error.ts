// Failures and repairs, and the stable codes that they are reported under.

/** Why work failed. The codes are the same in every host of the library. */
export type Outcome =
  | "damaged"
  | "ambiguous"
  | "not-found"
  | "decoded-size-limit"
  | "work-limit"
  | "object-size-limit"
  | "image-size-limit"
  | "drawing-limit"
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
  /** Whether the output is only a prefix, or fails its checksum. */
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
  /** Whether a password is missing or wrong. */
  readonly needsPassword: boolean = false;

  constructor(outcome: Outcome, message: string, options?: ErrorOptions) {
    super(message, options);
    this.outcome = outcome;
  }
}
