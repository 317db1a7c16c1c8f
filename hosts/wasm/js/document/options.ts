// The settings that a document and a check take. Their defaults and ranges are the library's.

import { asBytes, flag, limit, misuse } from "../arguments.js";
import { type CheckArguments, type FileArguments, input } from "./module.js";

/** Sizes in bytes. */
export interface Limits {
  /** All that is decoded from the file, over all calls: 128 MiB by default. */
  maxDecoded?: number;
  /** One stream that `data` holds in memory: 32 MiB by default. */
  maxStream?: number;
  /** One object: 16 MiB by default. */
  maxObject?: number;
  /** All that is decoded for one object: by default the larger of 128 MiB and twice `maxStream`. */
  maxLookup?: number;
  /** One image, were it decoded: 256 MiB by default, but none in a check without `upload`. */
  maxImage?: number;
  /** The indexes of all object streams together: 8 MiB by default. */
  indexMemory?: number;
}

/** A check applies them all with `upload`, or if one is given. A number does not grow with the file. */
export interface DrawingLimits {
  /** Operations that the pages draw, with every use of a form: by default 1 Mi, and 32 a byte of the file. */
  maxOperations?: number;
  /** Steps that a parser takes to go through the pages: by default 18 Mi, and 1,024 a byte of the file. */
  maxSteps?: number;
  /** Bytes of text that the pages show: by default 1 MiB, and 32 a byte of the file. */
  maxText?: number;
  /** Bytes of text that one page shows: by default 256 KiB, and the file's size. */
  maxPageText?: number;
  /** Forms within forms: by default 64. */
  maxNesting?: number;
  /** Graphics states that are saved at once: by default 65,536. */
  maxSaves?: number;
  /** Codes in the ranges of fonts: by default 4 Mi, and 16 a byte of the file. */
  maxCodes?: number;
  /** Values in object streams: by default 1 Mi, and 16 a byte of the file. */
  maxValues?: number;
  /** Decoded bytes of all images that are drawn, with every use: by default 512 MiB, and 8,192 a byte of the file. */
  maxPixels?: number;
}

export interface CallOptions {
  /** A `TimeoutError` as its reason gives `extraction-timeout`, and any other `cancelled`. */
  signal?: AbortSignal;
}

export interface OpenOptions extends Limits, DrawingLimits, CallOptions {
  /** The user's or the owner's. A file that opens without one in a viewer needs none. */
  password?: string | Uint8Array;
  /** Whether damaged stream data is repaired, with each repair reported. By default it is refused. */
  lenient?: boolean;
}

export interface CheckOptions extends CallOptions {
  /** For files from strangers, as `--upload` on the command line. */
  upload?: boolean;
  /** Counts without producing bytes where it can. Checksums are then not computed. */
  sizeOnly?: boolean;
  /** Hashes each stream's output. */
  sha256?: boolean;
}

/** In the order of document/src/calls.rs. */
const SIZES = [
  "maxDecoded",
  "maxStream",
  "maxObject",
  "maxLookup",
  "maxImage",
  "indexMemory",
  "maxOperations",
  "maxSteps",
  "maxText",
  "maxPageText",
  "maxNesting",
  "maxSaves",
  "maxCodes",
  "maxValues",
  "maxPixels",
] as const;
const DEFAULT = -1;

export const OPEN_KEYS = ["password", "signal", "lenient", ...SIZES];
export const CHECK_KEYS = ["upload", "sizeOnly", "sha256"];

/** Checks everything before it allocates, so pass the result straight to the module. */
export function fileArguments(size: number, options: OpenOptions): FileArguments {
  const sizes = Float64Array.from(SIZES, (key) => (options[key] === undefined ? DEFAULT : limit(key, options[key])));
  const { password = "" } = options;
  const secret = typeof password === "string" ? new TextEncoder().encode(password) : asBytes(password);
  if (!secret) throw misuse("password must be a string or a Uint8Array");
  const lenient = flag("lenient", options.lenient);
  return [size, input(new Uint8Array(sizes.buffer)), lenient, input(secret)];
}

export function checkArguments({ upload, sizeOnly, sha256 }: CheckOptions): CheckArguments {
  return [flag("upload", upload), flag("sizeOnly", sizeOnly), flag("sha256", sha256)];
}
