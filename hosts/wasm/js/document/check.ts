// The check of a file that need not open.

import { checkKeys, misuse } from "../arguments.js";
import type { Handle } from "../handle.js";
import { wasm } from "./module.js";
import { CHECK_KEYS, type CheckOptions, OPEN_KEYS, type OpenOptions } from "./options.js";
import { checkArguments, fileArguments } from "./options.js";
import type { CheckReport } from "./results.js";
import { Session } from "./session.js";
import { type Source, rangesOf } from "./source.js";
import { answerOf } from "./tape.js";

export function checkReportOf(call: Handle): CheckReport {
  return JSON.parse(answerOf(call.pointer) as string) as CheckReport;
}

/**
 * Decodes every stream of a file, keeps nothing, and reports as the command line does. Whatever is
 * wrong with the file is in the report. It rejects only for a wrong argument, or when `signal` aborts.
 */
export async function check(source: Source, options: OpenOptions & CheckOptions = {}): Promise<CheckReport> {
  checkKeys(options, [...CHECK_KEYS, ...OPEN_KEYS]);
  const [{ size, read }, what] = [rangesOf(source), checkArguments(options)];
  const session = new Session(read, options.signal);
  try {
    return await session.run(() => wasm.file_check(...fileArguments(size, options), ...what), checkReportOf);
  } finally {
    session.end(misuse("the check has ended"));
  }
}
