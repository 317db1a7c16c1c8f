// A Worker that answers GET /NAME with the content of the first ten pages of the PDF of that name.
// It reads the file by ranges, through a service binding FILES, and so never holds it.

import { Document, PdfboundError, Reference, type Source, type Value, isDictionary } from "pdfbound/document";

export interface Env {
  FILES: { fetch: typeof fetch };
}

const PAGES = 10;
/** The nodes of the page tree that one request may visit. A tree can be a circle. */
const MAX_NODES = 1000;
/** The content that one answer may hold. `maxStream` bounds each stream, and this their sum. */
const MAX_CONTENT_BYTES = 8 << 20;

async function remoteFile({ FILES }: Env, url: string): Promise<Source | undefined> {
  const head = await FILES.fetch(url, { method: "HEAD" });
  if (!head.ok) return undefined;
  return {
    size: Number(head.headers.get("content-length")),
    async read(offset, length) {
      const response = await FILES.fetch(url, { headers: { range: `bytes=${offset}-${offset + length - 1}` } });
      if (response.status === 206) return response.arrayBuffer();
      await response.body?.cancel();
      throw new Error(`a range request got status ${response.status}`);
    },
  };
}

/** Each page's `/Contents`, in the order of the pages. */
async function* contentsOfPages(document: Document): AsyncGenerator<Value | undefined> {
  const catalog = await document.resolve(document.trailer.Root);
  if (!isDictionary(catalog)) throw new PdfboundError("damaged", "the file has no catalog");
  const pending = [catalog.Pages];
  for (let visits = 0; pending.length > 0; visits++) {
    if (visits === MAX_NODES) throw new PdfboundError("structure-limit", "the page tree has too few pages in it");
    const node = await document.resolve(pending.pop());
    if (!isDictionary(node)) continue;
    const kids = await document.resolve(node.Kids);
    if (Array.isArray(kids)) pending.push(...kids.slice(0, MAX_NODES).reverse());
    else yield node.Contents;
  }
}

async function firstPages(document: Document): Promise<string[]> {
  const pages: string[] = [];
  let total = 0;
  for await (const contents of contentsOfPages(document)) {
    // It is one stream, or an array of them.
    const resolved = await document.resolve(contents);
    const parts: string[] = [];
    for (const stream of Array.isArray(resolved) ? resolved : [contents]) {
      if (!(stream instanceof Reference)) continue;
      const { bytes } = await document.data(stream);
      total += bytes.length;
      if (total > MAX_CONTENT_BYTES) throw new PdfboundError("object-size-limit", "the pages have too much content");
      parts.push(new TextDecoder("latin1").decode(bytes));
    }
    if (pages.push(parts.join("\n")) === PAGES) break;
  }
  return pages;
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const source = await remoteFile(env, `http://files${new URL(request.url).pathname}`);
    if (!source) return Response.json({ outcome: "not-found" }, { status: 404 });
    let document: Document | undefined;
    try {
      document = await Document.open(source, { signal: AbortSignal.timeout(30_000), maxStream: MAX_CONTENT_BYTES });
      return Response.json({ pages: await firstPages(document) });
    } catch (error) {
      if (!(error instanceof PdfboundError)) throw error;
      return Response.json({ outcome: error.outcome, error: error.message }, { status: 422 });
    } finally {
      document?.close();
    }
  },
};
