// The checks in headless Chromium, on a page that loads the package with no bundler.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { registerChecks, testFile } from "./host.js";

const installed = "/node_modules/pdfbound/";
const manifest = JSON.parse(readFileSync(`.${installed}package.json`, "utf8")) as {
  exports: Record<"." | "./document", { default: string }>;
};
const imports = {
  pdfbound: installed + manifest.exports["."].default,
  "pdfbound/document": installed + manifest.exports["./document"].default,
};
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`;

const server = createServer((request, response) => {
  const path = new URL(request.url ?? "/", "http://127.0.0.1").pathname;
  try {
    const isTestFile = /^\/(cases|fixtures|own)\//.test(path);
    const body = path === "/" ? PAGE : isTestFile ? testFile(path) : readFileSync(`.${path}`);
    response.writeHead(200, { "content-type": path.endsWith(".js") ? "text/javascript" : "text/html" }).end(body);
  } catch {
    response.writeHead(404).end();
  }
}).listen(0, "127.0.0.1");
await once(server, "listening");

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);

after(async () => {
  await browser.close();
  server.close();
});

registerChecks("Chromium", (name) => page.evaluate(async (check) => {
  const { runCheck } = await import("./checks.js");
  await runCheck(check, async (path) => new Uint8Array(await (await fetch(path)).arrayBuffer()));
}, name));
