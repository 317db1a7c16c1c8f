// All that the package exports, on every platform.

export { Budget } from "./budget.js";
export { type Decoded, decode, decodeSync } from "./decode.js";
export { type Outcome, PdfboundError, type Repair } from "./error.js";
export type { Filter, FilterEntries, Filters } from "./filters.js";
export { Index } from "./indexed.js";
export type { Container, Found, Slot } from "./job.js";
export { type Batch, lookup, lookupBatch } from "./lookup.js";
export { type MemoryUsage, memoryUsage } from "./module.js";
export type { Bounds, Options } from "./options.js";
export type { Read } from "./read.js";
export type { Report, Summary } from "./results.js";
export { DecodeStream } from "./stream.js";
