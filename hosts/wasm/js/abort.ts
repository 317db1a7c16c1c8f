// Turns an AbortSignal into the library's outcomes.

import { PdfboundError } from "./error.js";

/** The error for work that was stopped for `reason`. */
export function stopped(reason: unknown): PdfboundError {
  if (reason instanceof PdfboundError) return reason;
  return (reason as { name?: unknown } | null | undefined)?.name === "TimeoutError"
    ? new PdfboundError("extraction-timeout", "the deadline passed", { cause: reason })
    : new PdfboundError("cancelled", "the work was cancelled", { cause: reason });
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw stopped(signal.reason);
}

/** Waits for `promise`, but no longer than until `signal` aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => { reject(stopped(signal.reason)); };
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    promise.finally(() => { signal.removeEventListener("abort", abort); }).then(resolve, reject);
  });
}
