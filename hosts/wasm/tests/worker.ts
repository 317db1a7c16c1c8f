// A Worker that reads PDFs through a service binding that serves ranges.

import { Budget, type Container, DecodeStream, Index, PdfboundError, type Read, type Slot } from "pdfbound";
import { lookup, memoryUsage } from "pdfbound";
import { runCheck } from "./checks.js";
import { type Answer, differences } from "./compare.js";
import { type Bytes, attempt, holds, sha256, text } from "./support.js";

interface Env {
  FILES: { fetch: typeof fetch };
}

export type Task =
  | { kind: "check"; name: string }
  | { kind: "extract"; file: string; container: Container; root: number; scattered: Slot[]; answers: Answer[] }
  | { kind: "refuse"; file: string; streams: Container[] };

export interface Result {
  value: unknown;
  reads: number;
  readBytes: number;
  wasmBytes: number;
  liveBytes: number;
}

const LOOKUP_LIMIT = 1 << 20;

/** Follows the catalog to the page, as a parser would, and then takes the scattered objects. */
async function extract(task: Extract<Task, { kind: "extract" }>, read: Read): Promise<object> {
  const index = await Index.build(task.container, read);
  const got: Answer[] = [];
  const take = async (wanted: Slot): Promise<string> => {
    const { bytes } = await index.lookup(wanted, { budget: new Budget(LOOKUP_LIMIT) });
    got.push({ number: wanted.number, sha256: await sha256(bytes) });
    return text(bytes);
  };
  try {
    const catalog = await take({ number: task.root });
    const pages = await take({ number: Number(/\/Pages (\d+) 0 R/.exec(catalog)?.[1]) });
    await take({ number: Number(/\/Kids \[(\d+) 0 R\]/.exec(pages)?.[1]) });
    for (const wanted of task.scattered) await take(wanted);
    return { got, differences: differences(got, task.answers) };
  } finally {
    index.close();
  }
}

/** Reads a file's streams under one default budget, and gives the outcome. */
async function refuse(streams: Container[], read: Read, range: (at: Container) => Promise<Response>): Promise<string> {
  const budget = new Budget();
  const result = await attempt(async () => {
    for (const stream of streams) {
      if (stream.n > 0) {
        await lookup(stream, read, { number: 1 }, { budget });
      } else {
        const { body } = await range(stream);
        await body?.pipeThrough(new DecodeStream(stream.filters, { budget })).pipeTo(new WritableStream());
      }
    }
  });
  return result instanceof PdfboundError ? result.outcome : "ok";
}

async function perform(task: Task, { FILES }: Env): Promise<Result> {
  const counts = { reads: 0, readBytes: 0 };
  if (task.kind === "check") {
    const load = async (path: string): Promise<Bytes> =>
      new Uint8Array(await (await FILES.fetch(`http://files/${path}`)).arrayBuffer());
    await runCheck(task.name, load);
    return { value: "passed", ...counts, ...memoryUsage() };
  }
  const range = async ({ offset, length }: { offset: number; length: number }): Promise<Response> => {
    const headers = { range: `bytes=${offset}-${offset + length - 1}` };
    const response = await FILES.fetch(`http://files/fixtures/${task.file}`, { headers });
    holds(response.status === 206, "a partial response");
    counts.reads += 1;
    counts.readBytes += length;
    return response;
  };
  const read: Read = async (offset, length) => (await range({ offset, length })).arrayBuffer();
  const value = await (task.kind === "extract" ? extract(task, read) : refuse(task.streams, read, range));
  return { value, ...counts, ...memoryUsage() };
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    try {
      return Response.json(await perform((await request.json()) as Task, env));
    } catch (error) {
      return new Response(error instanceof Error ? error.stack : String(error), { status: 500 });
    }
  },
};
