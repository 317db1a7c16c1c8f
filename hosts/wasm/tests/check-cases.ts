// Every shared case, in both modes and through every interface. The answers come with the cases.

import { type Container, DecodeStream, type Decoded, Index, PdfboundError } from "pdfbound";
import { decode, lookup, lookupBatch } from "pdfbound";
import { type Bytes, type Checks, attempt, collect, holds, pieces, reading, same, sha256, text } from "./support.js";

type Verdict = "ok" | "partial" | "error";

interface Case {
  name: string;
  offset: number;
  length: number;
  filters: string[];
  parms: (Record<string, number> | null)[];
  strict: Verdict;
  lenient: Verdict;
  decoded_sha256: string;
  min_len?: number;
  min_sha256?: string;
  n: number;
  first: number;
  lookups?: { number: number; index: number; strict: Verdict; lenient: Verdict; sha256: string | null }[];
}

function chain({ filters, parms }: Case): string[] {
  return filters.map((name, at) => [name, ...Object.entries(parms[at] ?? {}).map((pair) => pair.join("="))].join());
}

async function checkStream(item: Case, file: Bytes, lenient: boolean): Promise<void> {
  const raw = file.subarray(item.offset, item.offset + item.length);
  const streamed = async (): Promise<Decoded> => {
    const stream = new DecodeStream(chain(item), { lenient });
    return { bytes: await collect(pieces(raw, 333).pipeThrough(stream)), report: await stream.report };
  };
  const verdict = lenient ? item.lenient : item.strict;
  const results = [
    await attempt(() => decode(chain(item), raw, { lenient })),
    await attempt(() => decode({ name: item.filters, parms: item.parms }, raw, { lenient })),
    await attempt(streamed),
  ];
  for (const result of results) {
    same(result instanceof PdfboundError, verdict === "error", `the failure of ${item.name}`);
    if (result instanceof PdfboundError) {
      same(result.outcome, "damaged", item.name);
      continue;
    }
    const [bytes, answer] = verdict === "ok"
      ? [result.bytes, item.decoded_sha256]
      : [result.bytes.subarray(0, item.min_len), item.min_sha256];
    same(await sha256(bytes), answer, item.name);
    same(result.report.outcome, item.strict === "ok" ? "ok" : "repaired", item.name);
    same(result.report.repairs.length > 0, item.strict !== "ok", `the repairs of ${item.name}`);
  }
}

async function checkLookups(item: Case, file: Bytes, lenient: boolean): Promise<void> {
  const [container, read] = [{ ...item, filters: chain(item) } satisfies Container, reading(file, 50)];
  const wanted = item.lookups ?? [];
  const batch = await attempt(() => lookupBatch(container, read, wanted, { lenient }));
  const index = await attempt(() => Index.build(container, read, { lenient }));
  for (const [place, one] of wanted.entries()) {
    const results = [
      await attempt(async () => (await lookup(container, read, one, { lenient })).bytes),
      batch instanceof PdfboundError ? batch : batch.objects[place],
      index instanceof PdfboundError ? index : await attempt(async () => (await index.lookup(one)).bytes),
    ];
    for (const result of results) {
      const got = result instanceof PdfboundError ? "error" : await sha256(result);
      same(got, (lenient ? one.lenient : one.strict) === "ok" ? one.sha256 : "error", `${item.name} ${one.number}`);
    }
  }
  if (index instanceof Index) index.close();
}

export const cases: Checks = Object.fromEntries(["strict", "lenient"].map((mode) => [
  `every shared case in ${mode} mode`,
  async (load) => {
    const items = text(await load("cases/cases.jsonl")).trim().split("\n").map((line) => JSON.parse(line) as Case);
    holds(items.some((item) => item.lookups), "cases with lookups");
    for (const item of items) {
      const file = await load(`cases/${item.name}.pdf`);
      await checkStream(item, file, mode === "lenient");
      if (item.lookups) await checkLookups(item, file, mode === "lenient");
    }
  },
]));
