// All that `pdfbound/document` exports, on every platform.

export { type Outcome, PdfboundError, type Repair } from "../error.js";
export type { MemoryUsage } from "../module.js";
export type { Read } from "../read.js";
export { check } from "./check.js";
export { Document } from "./document.js";
export { memoryUsage } from "./module.js";
export type { CallOptions, CheckOptions, DrawingLimits, Limits, OpenOptions } from "./options.js";
export type { CheckReport, Data, DataReport, DataStream, Drawing, Image, StreamReport } from "./results.js";
export type { Source } from "./source.js";
export { type Dictionary, Reference, type Value, isDictionary } from "./value.js";
