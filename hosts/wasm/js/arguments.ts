// Checks what callers pass, since WebAssembly would turn a wrong value into a number in silence.

import { PdfboundError } from "./error.js";

export function misuse(message: string): PdfboundError {
  return new PdfboundError("invalid-use", message);
}

export function count(name: string, value: number): number {
  if (!Number.isSafeInteger(value) || value < 0) throw misuse(`${name} must be a whole number, 0 or more`);
  return value;
}

export function limit(name: string, value: number): number {
  return value === Infinity ? value : count(name, value);
}

export function flag(name: string, value: unknown = false): boolean {
  if (typeof value !== "boolean") throw misuse(`${name} must be true or false`);
  return value;
}

/** A view of any typed array or buffer, from this realm or another. Otherwise undefined. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (value instanceof Uint8Array) return value;
  try {
    // The constructor takes only a true buffer, where `instanceof` knows only this realm's.
    const view = ArrayBuffer.isView(value) ? value : new DataView(value as ArrayBuffer);
    return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  } catch {
    return undefined;
  }
}

export function bytesOf(name: string, value: unknown): Uint8Array {
  const bytes = asBytes(value);
  if (!bytes) throw misuse(`${name} must be a Uint8Array or an ArrayBuffer`);
  return bytes;
}

export function object<T extends object>(name: string, value: T): T {
  if (typeof value !== "object" || (value as unknown) === null) throw misuse(`${name} must be an object`);
  return value;
}

/** Refuses a key that is not `known`, since a misspelt limit would otherwise be no limit. */
export function checkKeys(options: { signal?: AbortSignal }, known: readonly string[]): void {
  for (const key of Object.keys(object("options", options))) {
    if (!known.includes(key)) throw misuse(`the option ${JSON.stringify(key)} is unknown; use ${known.join(", ")}`);
  }
  const signal = options.signal as Partial<AbortSignal> | null | undefined;
  if (signal !== undefined && signal !== null && typeof signal.addEventListener !== "function") {
    throw misuse("signal must be an AbortSignal");
  }
}
