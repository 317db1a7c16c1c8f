// What the checks that run on every platform use, in place of node:assert and node:fs.

import { type Outcome, PdfboundError, type Read } from "pdfbound";

export type Bytes = Uint8Array<ArrayBuffer>;

/** Fetches a file by its path: `fixtures/...`, `cases/...`, or `own/...` for one beside the tests. */
export type Load = (path: string) => Promise<Bytes>;
export type Checks = Record<string, (load: Load) => Promise<void> | void>;

export function holds(condition: boolean, what: string): asserts condition {
  if (!condition) throw new Error(`expected: ${what}`);
}

export function same(actual: unknown, expected: unknown, what = "a value"): void {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  holds(got === wanted, `${what} to be ${wanted}, not ${got}`);
}

/** The result of `work`, or the package's error. Any other error is a failure of the check. */
export async function attempt<T>(work: () => Promise<T> | T): Promise<T | PdfboundError> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PdfboundError) return error;
    throw error;
  }
}

export async function fails(outcome: Outcome, work: () => unknown): Promise<PdfboundError> {
  const result = await attempt(work);
  holds(result instanceof PdfboundError, `${work.toString()} to fail`);
  same(result.outcome, outcome, `the outcome of ${work.toString()}`);
  return result;
}

export const ascii = (text: string): Bytes => new TextEncoder().encode(text);
export const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
export const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 0));

export async function sha256(bytes: Bytes): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Encodes with the platform's own zlib. */
export async function zlib(bytes: Bytes): Promise<Bytes> {
  return collect(new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate")));
}

export function pieces(bytes: Bytes, size: number): ReadableStream<Bytes> {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at < bytes.length) controller.enqueue(bytes.subarray(at, (at += size)));
      else controller.close();
    },
  });
}

export async function collect(stream: ReadableStream<Bytes>): Promise<Bytes> {
  const chunks: Bytes[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** Reads from `file`, at most `most` bytes at a time. */
export function reading(file: Bytes, most = Infinity): Read {
  return (offset, length) => Promise.resolve(file.subarray(offset, offset + Math.min(length, most)));
}

/** The raw data of a fixture's first stream. */
export async function firstStream(load: Load, name: string): Promise<Bytes> {
  const file = await load(`fixtures/${name}`);
  const head = String.fromCharCode(...file.subarray(0, 1024));
  const match = /\/Length (\d+) .*\nstream\n/.exec(head);
  holds(match !== null, `a stream in ${name}`);
  return file.subarray(match.index + match[0].length).subarray(0, Number(match[1]));
}
