// A tagged book of about 150 MB, made in memory. Its pages and their tree lie spread through one
// object stream of 45 MB, among the structure elements, and its catalog ends that stream.

import { deflateSync } from "node:zlib";

export const PAGES = 1344;
/** The page tree has three levels: 12 parts of 7 chapters of 16 pages. */
const [PARTS, CHAPTERS, PAGES_IN_CHAPTER] = [12, 84, 16];
const ELEMENTS_ON_PAGE = 120;
const IMAGE_SIDE = 328;

const content = (page: number): number => 1 + 2 * page;
const image = (page: number): number => 2 + 2 * page;
const CONTAINER = 1 + 2 * PAGES;
const pageObject = (page: number): number => CONTAINER + 1 + page;
const chapterObject = (chapter: number): number => pageObject(PAGES) + chapter;
const partObject = (part: number): number => chapterObject(CHAPTERS) + part;
const TREE = partObject(PARTS);
const element = (index: number): number => TREE + 1 + index;
const CATALOG = element(PAGES * ELEMENTS_ON_PAGE);
const XREF = CATALOG + 1;

export function contentOf(page: number): string {
  const lines = Array.from({ length: 40 }, (_, line) => `(Page ${page + 1}, line ${line + 1}) '`);
  return `/Im Do BT 12 TL 72 720 Td\n${lines.join("\n")}\nET`;
}

function node(parent: number | null, first: number, kids: number, pages: number): string {
  const list = Array.from({ length: kids }, (_, kid) => `${first + kid} 0 R`).join(" ");
  return `<< /Type /Pages ${parent ? `/Parent ${parent} 0 R ` : ""}/Kids [${list}] /Count ${pages} >>\n`;
}

function* members(): Generator<[number, string]> {
  const chaptersInPart = CHAPTERS / PARTS;
  for (let page = 0; page < PAGES; page++) {
    const chapter = Math.floor(page / PAGES_IN_CHAPTER);
    const part = Math.floor(chapter / chaptersInPart);
    yield [pageObject(page), `<< /Type /Page /Parent ${chapterObject(chapter)} 0 R /MediaBox [0 0 612 792] ` +
      `/Resources << /XObject << /Im ${image(page)} 0 R >> >> /Contents ${content(page)} 0 R >>\n`];
    for (let mark = 0; mark < ELEMENTS_ON_PAGE; mark++) {
      const index = page * ELEMENTS_ON_PAGE + mark;
      const id = (Math.imul(index, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
      yield [element(index), `<< /Type /StructElem /S /P /ID <${id}> /Pg ${pageObject(page)} 0 R /K ${mark} ` +
        "/A << /O /Layout /Placement /Block /WritingMode /LrTb /TextAlign /Justify /SpaceBefore 6 /SpaceAfter 6 " +
        "/StartIndent 0 /EndIndent 0 /TextIndent 12 /LineHeight 14.4 >> /Lang (en-GB) /C /Body /T (Text) >>\n"];
    }
    if ((page + 1) % PAGES_IN_CHAPTER === 0) {
      const first = pageObject(chapter * PAGES_IN_CHAPTER);
      yield [chapterObject(chapter), node(partObject(part), first, PAGES_IN_CHAPTER, PAGES_IN_CHAPTER)];
    }
    if ((page + 1) % (PAGES / PARTS) === 0) {
      yield [partObject(part), node(TREE, chapterObject(part * chaptersInPart), chaptersInPart, PAGES / PARTS)];
    }
  }
  yield [TREE, node(null, partObject(0), PARTS, PAGES)];
  yield [CATALOG, `<< /Type /Catalog /Pages ${TREE} 0 R >>`];
}

/** The file, and the decoded size of its object stream. */
export function book(): { file: Buffer; containerBytes: number } {
  const parts: Uint8Array[] = [];
  const rows = Buffer.alloc((XREF + 1) * 9);
  let length = 0;
  const write = (part: string | Uint8Array): void => {
    parts.push(typeof part === "string" ? Buffer.from(part) : part);
    length += part.length;
  };
  const list = (number: number, type: number, place: number, index: number): void => {
    rows.writeUInt32BE(index, rows.writeUInt32BE(place, rows.writeUInt8(type, number * 9)));
  };
  const stream = (number: number, entries: string, data: () => Uint8Array): void => {
    list(number, 1, length, 0);
    const raw = data();
    write(`${number} 0 obj\n<< ${entries} /Length ${raw.length} >>\nstream\n`);
    write(raw);
    write("\nendstream\nendobj\n");
  };

  write("%PDF-1.7\n");
  const pixels = Buffer.alloc(IMAGE_SIDE ** 2, 0x80);
  const picture = `/Subtype /Image /Width ${IMAGE_SIDE} /Height ${IMAGE_SIDE} /ColorSpace /DeviceGray`;
  for (let page = 0; page < PAGES; page++) {
    stream(content(page), "/Filter /FlateDecode", () => deflateSync(contentOf(page)));
    stream(image(page), `${picture} /BitsPerComponent 8`, () => pixels);
  }

  const [pairs, texts]: string[][] = [[], []];
  let offset = 0;
  for (const [number, text] of members()) {
    list(number, 2, CONTAINER, texts.length);
    pairs.push(`${number} ${offset} `);
    texts.push(text);
    offset += text.length;
  }
  const header = pairs.join("");
  const container = `/Type /ObjStm /N ${texts.length} /First ${header.length} /Filter /FlateDecode`;
  stream(CONTAINER, container, () => deflateSync(header + texts.join(""), { level: 1 }));

  const start = length;
  const trailer = `/Type /XRef /W [1 4 4] /Size ${XREF + 1} /Root ${CATALOG} 0 R /Filter /FlateDecode`;
  stream(XREF, trailer, () => deflateSync(rows, { level: 1 }));
  write(`startxref\n${start}\n%%EOF\n`);
  return { file: Buffer.concat(parts), containerBytes: header.length + offset };
}
