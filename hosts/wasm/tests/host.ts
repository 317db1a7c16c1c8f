// What the three platforms' test files share: serving test files, and registering the checks.

import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { CHECKS } from "./checks.js";
import { FIXTURES, ROOT } from "./files.js";

const FOLDERS: Record<string, string> = {
  cases: join(ROOT, "fixtures/cases"),
  fixtures: FIXTURES,
  own: join(ROOT, "hosts/wasm/tests"),
};

/** The file that a check's `load` names. */
export function testFile(path: string): Buffer<ArrayBuffer> {
  return readFileSync(join(FOLDERS[basename(dirname(path))], basename(path)));
}

export function registerChecks(platform: string, run: (name: string) => Promise<void>): void {
  for (const name of CHECKS) test(`${platform}: ${name}`, () => run(name));
}
