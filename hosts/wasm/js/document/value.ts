// PDF objects as JavaScript values.

/** `N G R`. */
export class Reference {
  constructor(readonly number: number, readonly generation = 0) {}
}

/** It has no prototype, so a key that the file lacks is always `undefined`. */
export interface Dictionary {
  [key: string]: Value | undefined;
}

/**
 * A parsed object. A name is a `string` without its slash, with one character for each byte. A PDF
 * string is a `Uint8Array`, since only its use says how it is encoded. A stream is its dictionary.
 */
export type Value = null | boolean | number | string | Uint8Array<ArrayBuffer> | Reference | Value[] | Dictionary;

/** Tells a dictionary from the other kinds of object. */
export function isDictionary(value: Value | undefined): value is Dictionary {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === null;
}
