// What finished work says about itself.

import { type Repair, lastRepairs } from "./error.js";
import { Reply, fields, name } from "./module.js";

/** What every result says. */
export interface Account {
  /** `repaired` exactly when there are repairs, which only lenient mode makes. */
  outcome: "ok" | "repaired";
  /** The verdict of the stream's checksum. With several in a chain, the least reassuring one. */
  checksum: "verified" | "absent" | "failed" | "not-computed";
  repairs: Repair[];
  /** The bytes charged to the budget, inner filters' output included. */
  decodedBytes: number;
}

/** The account of one stream. */
export interface Report extends Account {
  /** Input consumed. Bytes after the end of the encoded data are not. */
  inputBytes: number;
  outputBytes: number;
  /** The full name of the image codec that the output is still encoded with. */
  stopsAt: string | null;
}

/** The account of a lookup, or of building an index. */
export interface Summary extends Account {
  /** The most memory in use at once: decoder, objects and index. */
  peakBufferBytes: number;
  /** How often the stream was decoded from end to end. It is 0 if an index served the lookup. */
  passes: number;
}

function lastAccount(): Account {
  const repairs = lastRepairs();
  return {
    outcome: repairs.length > 0 ? "repaired" : "ok",
    checksum: name(Reply.Checksum) as Account["checksum"],
    repairs,
    decodedBytes: fields()[Reply.DecodedBytes],
  };
}

export function lastReport(): Report {
  const reply = fields();
  return Object.assign(lastAccount(), {
    inputBytes: reply[Reply.InputBytes],
    outputBytes: reply[Reply.OutputBytes],
    stopsAt: name(Reply.StopsAt) || null,
  });
}

export function lastSummary(): Summary {
  const reply = fields();
  return Object.assign(lastAccount(), {
    peakBufferBytes: reply[Reply.PeakBufferBytes],
    passes: reply[Reply.Passes],
  });
}
