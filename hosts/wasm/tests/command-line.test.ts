// The check and the documents, on the shared files.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type CheckReport, Document, check, memoryUsage } from "pdfbound/document";
import { COMMAND_LINE, NO_SHARED, SHARED, jsonLines } from "./files.js";

const MODES = [
  { flags: ["--upload"], options: { upload: true }, folders: /^(cases|corpus|documents)\// },
  { flags: ["--sha256"], options: { sha256: true }, folders: /^(cases|documents\/(structure|real))\// },
  { flags: ["--lenient", "--size-only"], options: { lenient: true, sizeOnly: true }, folders: /^cases\// },
];

/** The command line's text, with each flag spelt as an option. */
function inJavaScript(text: string): string {
  return text
    .replaceAll("--password or --password-file", "password")
    .replaceAll("--max-page-text", "maxPageText")
    .replace(/--max-([a-z])/g, (_, letter: string) => `max${letter.toUpperCase()}`)
    .replace(/--(lenient|upload|timeout)/g, "$1");
}

for (const { flags, options, folders } of MODES) {
  test(`the report is that of check ${flags.join(" ")}`, { skip: NO_SHARED }, async (t) => {
    const files = readdirSync(SHARED, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".pdf") && folders.test(file));
    const command = ["check", "--json", "--timeout", "600", ...flags, ...files];
    const { stdout } = spawnSync(COMMAND_LINE, command, { cwd: SHARED, encoding: "utf8", maxBuffer: 1 << 30 });
    const lines = inJavaScript(stdout).trim().split("\n")
      .map((line) => JSON.parse(line) as CheckReport & { file: string });
    assert.deepEqual(lines.map(({ file }) => file).sort(), files.sort());
    for (const line of lines) {
      assert.deepEqual({ file: line.file, ...await check(readFileSync(join(SHARED, line.file)), options) }, line);
    }
    t.diagnostic(`${lines.length} files`);
    assert.equal(memoryUsage().liveBytes, 0);
  });
}

test("real encrypted files, and one with Brotli, give their streams", { skip: NO_SHARED }, async () => {
  const cases = jsonLines<{ name: string; streams: [number, number, string][] }>("documents/real/cases.jsonl");
  assert.ok(cases.length > 0);
  for (const { name, streams } of cases) {
    const document = await Document.open(readFileSync(join(SHARED, `documents/real/${name}.pdf`)));
    for (const [number, length, hash] of streams) {
      const { bytes } = await document.data(number);
      const digest = createHash("sha256").update(bytes).digest("hex");
      assert.deepEqual([name, bytes.length, digest.slice(0, 16)], [name, length, hash]);
    }
    document.close();
  }
});
