// What the last call said: its fault, or the account of its work.

import { type Outcome, PdfboundError, type Place, type Repair } from "./error.js";
import { Handle, type Pointer } from "./handle.js";
import { Reply, fields, lines, name } from "./module.js";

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
  /** The bytes that an index decoded again, to reach the object and to read it. They count as work. */
  redecodedBytes: number;
  /** The most memory in use at once: decoder, objects and index. */
  peakBufferBytes: number;
  /** How often the stream was decoded from end to end. It is 0 if an index served the lookup. */
  passes: number;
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
function lastRepairs(): Repair[] {
  return lines().map(parse).map(({ place, flag, message }) => ({ ...place, message, losesData: flag }));
}

/** Takes the result of a call that allocates, or throws that call's error. */
export function owned(pointer: Pointer, free: (pointer: Pointer) => void): Handle {
  if (pointer === 0) throw lastError();
  return new Handle(pointer, free);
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
    redecodedBytes: reply[Reply.RedecodedBytes],
    peakBufferBytes: reply[Reply.PeakBufferBytes],
    passes: reply[Reply.Passes],
  });
}
