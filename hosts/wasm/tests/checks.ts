// The checks that run alike in Node, Chromium and workerd.

import { memoryUsage } from "pdfbound";
import { memoryUsage as documentMemoryUsage } from "pdfbound/document";
import { cases } from "./check-cases.js";
import { decoding } from "./check-decode.js";
import { documents } from "./check-document.js";
import { entries } from "./check-entries.js";
import { lookups } from "./check-lookup.js";
import { streams } from "./check-stream.js";
import { type Checks, type Load, same } from "./support.js";

const ALL: Checks = { ...cases, ...decoding, ...entries, ...streams, ...lookups, ...documents };

export const CHECKS = Object.keys(ALL);

/** However a check's work ended, its memory must be back at once, with no help from the collector. */
export async function runCheck(name: string, load: Load): Promise<void> {
  await ALL[name](load);
  same([memoryUsage().liveBytes, documentMemoryUsage().liveBytes], [0, 0], "the live bytes afterwards");
}
