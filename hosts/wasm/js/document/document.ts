// One open file.

import { checkKeys, count, misuse } from "../arguments.js";
import { PdfboundError, type Repair } from "../error.js";
import { Handle, type Pointer } from "../handle.js";
import { checkReportOf } from "./check.js";
import { wasm } from "./module.js";
import { CHECK_KEYS, type CallOptions, type CheckOptions, OPEN_KEYS, type OpenOptions } from "./options.js";
import { checkArguments, fileArguments } from "./options.js";
import type { CheckReport, Data, DataStream, Image } from "./results.js";
import { Session, answerNow } from "./session.js";
import { type Source, rangesOf } from "./source.js";
import { dataStream } from "./stream.js";
import { answerOf, valueOf } from "./tape.js";
import { type Dictionary, Reference, type Value, isDictionary } from "./value.js";

const MAX_NUMBER = 2 ** 32 - 1;
const CALL_KEYS = ["signal"];

interface State {
  lookupBytes: number;
  peakBufferBytes: number;
  encrypted: boolean;
  repairs: Repair[];
}

function numberOf(object: Reference | number): number {
  const number: unknown = object instanceof Reference ? object.number : object;
  if (typeof number !== "number") throw misuse("an object is named by a Reference or by its number");
  if (count("an object's number", number) > MAX_NUMBER) throw misuse(`an object's number is at most ${MAX_NUMBER}`);
  return number;
}

/**
 * A PDF file's objects and streams, decrypted, under one budget. It reads only the ranges that it
 * needs. Calls may overlap, and run in the order asked. It holds memory until it is closed.
 */
export class Document {
  /** The trailer's dictionary. It is empty if the file has none. */
  readonly trailer: Dictionary;
  /** Whether the file is encrypted. */
  readonly encrypted: boolean;
  readonly #session: Session;
  readonly #opened: Handle;

  private constructor(session: Session, opened: Handle, trailer: Value) {
    this.#session = session;
    this.#opened = opened;
    this.trailer = isDictionary(trailer) ? trailer : (Object.create(null) as Dictionary);
    this.encrypted = (this.#ask(wasm.document_state) as State).encrypted;
  }

  /** Reads the file's cross-reference data. `signal` goes on to bound the document's whole life. */
  static async open(source: Source, options: OpenOptions = {}): Promise<Document> {
    checkKeys(options, OPEN_KEYS);
    const { size, read } = rangesOf(source);
    const session = new Session(read, options.signal);
    try {
      const opened = await session.run(() => wasm.file_open(...fileArguments(size, options)), (call) => {
        const kept = new Handle(call.take(), wasm.call_free);
        session.onEnd(() => { kept.free(); });
        return kept;
      });
      const trailer = await session.run(() => wasm.document_trailer(opened.pointer), (call) => valueOf(call.pointer));
      return new Document(session, opened, trailer);
    } catch (error) {
      session.end(misuse("the document did not open"));
      throw error;
    }
  }

  /** The bytes charged to `maxDecoded` so far. */
  get decodedBytes(): number {
    return this.#ask(wasm.document_decoded_bytes) as number;
  }

  /** The bytes that lookups in object streams have decoded so far, with those that an index decoded again. */
  get lookupBytes(): number {
    return (this.#ask(wasm.document_state) as State).lookupBytes;
  }

  /** The most memory that lookups have used at once: decoder, objects and indexes. */
  get peakBufferBytes(): number {
    return (this.#ask(wasm.document_state) as State).peakBufferBytes;
  }

  /** The repairs of the file's structure so far. Those of a stream come with its data. */
  get repairs(): Repair[] {
    return (this.#ask(wasm.document_state) as State).repairs;
  }

  /** An object, parsed anew at each call. It is `null` if the file has none of that number. */
  async get(object: Reference | number, options: CallOptions = {}): Promise<Value> {
    const number = numberOf(object);
    return this.#run((opened) => wasm.document_value(opened, number), (call) => valueOf(call.pointer), options);
  }

  /** What `value` refers to, or else `value` itself. An entry that is absent gives `null`. */
  async resolve(value: Value | undefined, options: CallOptions = {}): Promise<Value> {
    checkKeys(options, CALL_KEYS);
    let resolved = value ?? null;
    for (let hops = 0; resolved instanceof Reference; hops++) {
      if (hops === wasm.reference_max_hops()) {
        throw new PdfboundError("damaged", `references to object ${resolved.number} never end`);
      }
      resolved = await this.get(resolved, options);
    }
    return resolved;
  }

  /** A stream's decoded data, of at most `maxStream` bytes. */
  async data(object: Reference | number, options: CallOptions = {}): Promise<Data> {
    const number = numberOf(object);
    return this.#run((opened) => wasm.document_data(opened, number), (call) => answerOf(call.pointer) as Data, options);
  }

  /** A stream's decoded data, no faster than it is read. Read it to its end, or cancel it. */
  stream(object: Reference | number, options: CallOptions = {}): DataStream {
    checkKeys(options, CALL_KEYS);
    return dataStream(this.#session, this.#opened, numberOf(object), options.signal);
  }

  /** The size of an image, found without decoding its pixels. It is `null` for any other stream. */
  async image(object: Reference | number, options: CallOptions = {}): Promise<Image | null> {
    const number = numberOf(object);
    const finish = (call: Handle): Image | null => answerOf(call.pointer) as Image | null;
    return this.#run((opened) => wasm.document_image(opened, number), finish, options);
  }

  /** The numbers of all streams, in the order of the file. It reads every object outside object streams. */
  async streamNumbers(options: CallOptions = {}): Promise<number[]> {
    return this.#run(wasm.document_stream_numbers, (call) => answerOf(call.pointer) as number[], options);
  }

  /** As the function `check`, on what is left of this document's budget. */
  async check(options: CheckOptions = {}): Promise<CheckReport> {
    checkKeys(options, [...CHECK_KEYS, ...CALL_KEYS]);
    const what = checkArguments(options);
    return this.#run((opened) => wasm.document_check(opened, ...what), checkReportOf, { signal: options.signal });
  }

  /** Frees the document at once. Calls and streams under way fail as `invalid-use`, as later ones do. */
  close(): void {
    this.#session.end(misuse("the document is closed"));
  }

  #ask(question: (opened: Pointer) => Pointer): unknown {
    this.#session.check();
    return answerNow(question(this.#opened.pointer));
  }

  #run<T>(start: (opened: Pointer) => Pointer, finish: (call: Handle) => T, options: CallOptions): Promise<T> {
    checkKeys(options, CALL_KEYS);
    return this.#session.run(() => start(this.#opened.pointer), finish, options.signal);
  }
}
