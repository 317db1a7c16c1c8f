// Times the package beside its peers, on the same Flate streams in one run.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { unzlibSync } from "fflate";
import { inflate } from "pako";
import { DecodeStream, decode, decodeSync } from "pdfbound";
import { LARGE, NO_SHARED, SHARED, fixture, jsonLines, rawData } from "../tests/files.js";

type Chunks = Uint8Array[];
type Pair = ReadableWritablePair<Uint8Array, Uint8Array<ArrayBuffer>>;

const ROUNDS = 7;
/** A round repeats its streams until it has this much output, so that it outlasts timer noise. */
const ROUND_BYTES = 8 << 20;

async function through({ readable, writable }: Pair, raw: Uint8Array): Promise<Chunks> {
  const [writer, reader, chunks] = [writable.getWriter(), readable.getReader(), [] as Chunks];
  const drain = async (): Promise<void> => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  };
  await Promise.all([writer.write(raw as Uint8Array<ArrayBuffer>), writer.close(), drain()]);
  return chunks;
}

/** Hands `output` over with no decoding. No stream of this shape can be faster. */
function idle(output: Uint8Array): Pair {
  let reader: ReadableStreamDefaultController<Uint8Array>;
  return {
    readable: new ReadableStream({ start: (controller) => { reader = controller; } }, { highWaterMark: 0 }),
    writable: new WritableStream({ write: () => { reader.enqueue(output); }, close: () => { reader.close(); } }),
  };
}

const DECODERS: Record<string, (raw: Uint8Array, expected: Uint8Array) => Promise<Chunks> | Chunks> = {
  decode: async (raw) => [(await decode("FlateDecode", raw, { maxStream: Infinity })).bytes],
  decodeSync: (raw) => [decodeSync("FlateDecode", raw, { maxStream: Infinity }).bytes],
  DecodeStream: (raw) => through(new DecodeStream("FlateDecode"), raw),
  DecompressionStream: (raw) => through(new DecompressionStream("deflate"), raw),
  "idle streams": (raw, expected) => through(idle(expected), raw),
  pako: (raw) => [inflate(raw)],
  fflate: (raw) => [unzlibSync(raw)],
};

interface Sample {
  raw: Uint8Array;
  expected: Buffer;
}

interface CorpusFile {
  file: string;
  encrypted: boolean;
  streams: { offset: number; length: number; filters: string[]; kind: string; notes?: string[] }[];
}

function sample(raw: Uint8Array): Sample {
  return { raw: new Uint8Array(raw), expected: inflateSync(raw) };
}

/** Streams with oddities, such as trailing bytes, are left out, since some peers refuse them. */
function corpus(): Sample[] {
  return jsonLines<CorpusFile>("corpus/expected.jsonl").filter((entry) => !entry.encrypted).flatMap((entry) => {
    const file = readFileSync(join(SHARED, "corpus/pdfs", entry.file));
    return entry.streams
      .filter(({ kind, filters }) => kind === "clean" && filters.join() === "FlateDecode")
      .filter(({ length, notes }) => length > 0 && !notes?.length)
      .map((stream) => sample(rawData(file, stream)));
  });
}

async function measure(title: string, samples: Sample[]): Promise<void> {
  const bytes = samples.reduce((sum, { expected }) => sum + expected.length, 0);
  const repeats = Math.ceil(ROUND_BYTES / bytes);
  const runs = Object.entries(DECODERS).map(([name, run]) => ({ name, run, rates: [] as number[] }));
  for (const { name, run } of runs) {
    for (const { raw, expected } of samples) {
      const output = Buffer.concat(await run(raw, expected));
      if (!expected.equals(output)) throw new Error(`${name} disagrees with node:zlib`);
    }
  }
  // The decoders take turns, so that a change in the machine's load falls on all of them.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { run, rates } of runs) {
      globalThis.gc?.();
      const start = performance.now();
      for (let repeat = 0; repeat < repeats; repeat++) {
        for (const { raw, expected } of samples) await run(raw, expected);
      }
      rates.push((bytes * repeats) / 1e3 / (performance.now() - start));
    }
  }
  const median = Object.fromEntries(runs.map(({ name, rates }) => [name, rates.sort((a, b) => a - b)[ROUNDS >> 1]]));
  const cells = [title, samples.length, (bytes / 1e6).toFixed(1), ...Object.values(median).map(Math.round)];
  const faster = Math.max(median.pako, median.fflate);
  const ratios = [median.decode / faster, median.DecodeStream / median.DecompressionStream];
  ratios.push(median.DecodeStream / median.decode);
  row([...cells, ...ratios.map((ratio) => `${ratio.toFixed(2)}×`)]);
}

function row(cells: (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

console.log(`Node ${process.version}, ${cpus()[0].model}. MB/s of output, the median of ${ROUNDS} rounds.`);
console.log("Every output is first compared with node:zlib's. fflate does not verify the checksum.");
console.log("Idle streams are a readable and a writable that decode nothing: the platform's own cost.\n");
const heads = ["Input", "Streams", "MB", ...Object.keys(DECODERS)];
heads.push("decode ÷ faster of pako and fflate", "DecodeStream ÷ DecompressionStream", "DecodeStream ÷ decode");
row(heads);
row(heads.map(() => "---"));
if (NO_SHARED) {
  console.error(`The corpus is skipped: ${NO_SHARED}.`);
} else {
  const samples = corpus();
  const sized = (least: number, most: number): Sample[] =>
    samples.filter(({ expected }) => expected.length >= least && expected.length < most);
  await measure("corpus", samples);
  await measure("corpus, under 4 KiB", sized(0, 4096));
  await measure("corpus, 4 to 64 KiB", sized(4096, 65536));
  await measure("corpus, from 64 KiB", sized(65536, Infinity));
}
const { file, streams } = fixture(LARGE);
await measure("large fixture", [sample(rawData(file, streams[1]))]);
