// The fixtures and the shared data, found from the root of the checkout.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import type { Container } from "pdfbound";

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this through hosts/wasm/test or hosts/wasm/bench`);
  return value;
}

export const ROOT = variable("PDFBOUND_ROOT");
export const FIXTURES = join(ROOT, "fixtures/pdfs");
export const COMMAND_LINE = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/pdfbound");
export const SHARED = join(ROOT, "../shared");

/** Why tests of the shared data are skipped, or false. */
export const NO_SHARED = !existsSync(join(SHARED, "cases")) && "../shared is absent";

export function jsonLines<T>(path: string): T[] {
  return readFileSync(join(SHARED, path), "utf8").trim().split("\n").map((line) => JSON.parse(line) as T);
}

/** Every stream of a fixture, whose dictionaries are each on one line. `n` is 0 if it has no `/N`. */
export function fixture(name: string): { file: Buffer; streams: Container[] } {
  const file = readFileSync(join(FIXTURES, name));
  const streams = [...file.toString("latin1").matchAll(/<< \/Length (\d+) (.*)>>\nstream\n/g)].map((match) => ({
    filters: [...(match[2].match(/\w+Decode\b/g) ?? [])],
    offset: match.index + match[0].length,
    length: Number(match[1]),
    n: Number(/\/N (\d+)/.exec(match[2])?.[1] ?? 0),
    first: Number(/\/First (\d+)/.exec(match[2])?.[1] ?? 0),
  }));
  return { file, streams };
}

export function rawData(file: Uint8Array, { offset, length }: { offset: number; length: number }): Uint8Array {
  return file.subarray(offset, offset + length);
}

export const LARGE = "good-large-object-stream.pdf";

export interface Member {
  number: number;
  index: number;
  bytes: Buffer;
}

/** The large fixture, with its object stream's members as node:zlib decodes them. */
export function large(): { file: Buffer; container: Container; members: Member[] } {
  const { file, streams: [, container] } = fixture(LARGE);
  const data = inflateSync(rawData(file, container));
  const header = data.toString("latin1", 0, container.first).trim().split(" ").map(Number);
  const start = (index: number): number => container.first + (header.at(2 * index + 1) ?? data.length);
  const members = Array.from({ length: container.n }, (_, index) => (
    { number: header[2 * index], index, bytes: data.subarray(start(index), start(index + 1)) }
  ));
  return { file, container, members };
}
