// What the three platforms' test files share: serving test files, and registering the checks.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { CHECKS } from "./checks.js";
import { FIXTURES, NO_SHARED, SHARED } from "./files.js";

/** The file that a check's `load` names. */
export function testFile(path: string): Buffer<ArrayBuffer> {
  return readFileSync(join(path.includes("cases/") ? join(SHARED, "cases") : FIXTURES, basename(path)));
}

export function registerChecks(platform: string, run: (name: string) => Promise<void>): void {
  for (const { name, needsShared } of CHECKS) {
    test(`${platform}: ${name}`, { skip: needsShared && NO_SHARED }, () => run(name));
  }
}
