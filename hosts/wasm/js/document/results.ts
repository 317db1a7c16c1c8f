// What calls answer with. document/src/answers.rs writes these shapes.

import type { Outcome } from "../error.js";
import type { Account, Report } from "../results.js";

/** The account of one stream of a document. Its repairs include those of its dictionary and length. */
export type DataReport = Pick<Report, "outcome" | "checksum" | "repairs" | "stopsAt">;

/** A stream's decoded data. */
export interface Data {
  bytes: Uint8Array<ArrayBuffer>;
  report: DataReport;
}

/** A stream's decoded data in chunks of at most 64 KiB. They are provisional until it closes. */
export interface DataStream extends ReadableStream<Uint8Array<ArrayBuffer>> {
  /** Resolves when the stream ends well, and otherwise rejects with the stream's error. */
  readonly report: Promise<DataReport>;
}

/** An image's size in pixels, and in bytes once it is decoded. */
export interface Image {
  width: number;
  height: number;
  bytes: number;
}

/** What a check found in one stream. */
export interface StreamReport {
  object: number;
  /** With `upload`. False for a stream that no current table lists. */
  listed?: boolean;
  outcome: Account["outcome"] | Outcome;
  bytes: number;
  /** With `sha256`. */
  sha256?: string | null;
  stops_at: string | null;
  image: Image | null;
  /** Why the size of the image is the dictionary's alone. */
  image_note?: string;
  checksum: Account["checksum"];
  repairs: string[];
  loses_data: boolean;
  /** Whenever the stream is refused. */
  error?: string;
}

/** What a file's pages ask of a parser, with every use counted. If it is refused, the counts so far. */
export interface Drawing {
  pages: number;
  operations: number;
  steps: number;
  text_bytes: number;
  image_bytes: number;
  /** The media box of the page with the largest area, in points. */
  largest_page: { width: number; height: number } | null;
}

/** What a check found: the line of `pdfbound check --json`, without its `file`. */
export interface CheckReport {
  /** The file passes if this is `ok` or `repaired`. */
  outcome: Account["outcome"] | Outcome;
  /** Whenever the file is refused. */
  error?: string;
  decoded_bytes: number;
  encrypted: boolean;
  needs_password: boolean;
  /** With `upload`, or with a limit on the drawing. It is null if the file did not open. */
  drawing?: Drawing | null;
  repairs: string[];
  streams: StreamReport[];
  /** How many more streams were checked than `streams` has room for. */
  streams_left_out: number;
}
