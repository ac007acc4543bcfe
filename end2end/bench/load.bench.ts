// Opening a note with a cold cache on a slow link: what it downloads before it can be typed in, and
// how soon it can be read, beside the time that CodeMirror 6 takes to show an empty editor.

import { createServer } from "node:http";
import { brotliCompressSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { close, listen } from "../mocks/listen.ts";
import { launchOptions, signIn } from "../support/browser.ts";
import { Server } from "../support/server.ts";
import {
  CODEMIRROR_PAGE,
  CODEMIRROR_SCRIPT,
  COMPARISON,
  SHAPES,
  compare,
  noteWith,
} from "./editors.ts";
import { percentile, printTable } from "./table.ts";

const BUDGET_KB = 500;
const ROUNDS = 9;
const BYTES_PER_SECOND = 10_000_000 / 8;
const LINK = {
  offline: false,
  latency: 40,
  downloadThroughput: BYTES_PER_SECOND,
  uploadThroughput: BYTES_PER_SECOND,
};
const NOTES = {
  "10 KB": SHAPES.mixed(10_000),
  "1 MB": SHAPES.mixed(1_000_000),
  "1 MB of CJK": SHAPES.CJK(1_000_000),
  "a 1 MB table": SHAPES["one table"](1_000_000),
  "a 100 KB line": SHAPES["one line"](100_000),
};

/** It marks when the editor takes typing, and the end of the first frame that shows the text. */
const WATCHER = `
  new MutationObserver((_, observer) => {
    if (!document.querySelector("[contenteditable=true]")) return;
    performance.mark("editable");
    observer.disconnect();
  }).observe(document, { subtree: true, childList: true, attributes: true });
  requestAnimationFrame(function look() {
    const text = document.querySelector(".editor-preview > *, .md-line:not(:only-child), .cm-line");
    if (!text?.checkVisibility({ visibilityProperty: true })) return requestAnimationFrame(look);
    scheduler.postTask(() => performance.mark("readable"), { priority: "user-blocking" });
  });`;

interface Visit {
  readable: number;
  editable: number;
  /** The size of each response, with its headers, that was asked for before `editable`. */
  downloads: [url: string, bytes: number][];
}

async function visit(url: string): Promise<Visit> {
  const page = await browser.newPage();
  await signIn(page.context(), admin);
  await page.addInitScript(WATCHER);
  // Starting the browser's process for this site is no part of either page.
  await page.goto(new URL("/healthz", url).href);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", LINK);
  await page.goto(url);
  await page.waitForFunction(() => performance.getEntriesByType("mark").length === 2, null, {
    polling: 200,
  });
  // A request has an entry only once it has ended.
  if (url.startsWith(server.url)) await page.locator("html[data-ready]").waitFor();
  const found = await page.evaluate(() => {
    const [readable, editable] = ["readable", "editable"].map(
      (name) => performance.getEntriesByName(name)[0].startTime,
    );
    const requests = ["navigation", "resource"].flatMap(
      (type) => performance.getEntriesByType(type) as PerformanceResourceTiming[],
    );
    const downloads = requests
      .filter(({ startTime }) => startTime < editable)
      .map(({ name, transferSize }): [string, number] => [name, transferSize]);
    return { readable, editable, downloads };
  });
  await page.close();
  return found;
}

const median = (visits: Visit[], figure: (visit: Visit) => number): number =>
  percentile(visits.map(figure), 50);

function kilobytes({ downloads }: Visit, pattern = /./): number {
  return downloads.reduce((sum, [url, bytes]) => sum + (pattern.test(url) ? bytes : 0), 0) / 1000;
}

const script = brotliCompressSync(`${CODEMIRROR_SCRIPT};start("", 0)`);
const rival = createServer(({ url }, response) => {
  if (url === "/editor.js") {
    response
      .writeHead(200, { "content-type": "text/javascript", "content-encoding": "br" })
      .end(script);
  } else {
    const page = url === "/" ? `${CODEMIRROR_PAGE}<script src="/editor.js"></script>` : "ok";
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  }
});
const rivalUrl = `http://127.0.0.1:${await listen(rival)}/`;
const server = await Server.launch();
const browser = await chromium.launch(launchOptions());
const admin = await server.admin();
try {
  await admin.raiseRateLimits();
  const [sizes, times]: string[][][] = [[], []];
  for (const [name, pieces] of Object.entries(NOTES)) {
    const url = `${server.url}/notes/${await noteWith(admin, pieces.join(""))}`;
    const [ours, theirs]: Visit[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await visit(url));
      theirs.push(await visit(rivalUrl));
    }
    const [readable, empty] = [ours, theirs].map((visits) =>
      median(visits, (visit) => visit.readable),
    );
    const editable = median(ours, (visit) => visit.editable);
    times.push([name, ...compare(readable, empty, 0.5), editable.toFixed(0)]);
    const kinds = [/(?<!api)\/notes\/|\.css$/, /\.js$/, /\.wasm$/, /./];
    const parts = kinds.map((kind) => Math.max(...ours.map((visit) => kilobytes(visit, kind))));
    const result = parts[kinds.length - 1] <= BUDGET_KB ? "met" : "missed";
    sizes.push([name, ...[...parts, BUDGET_KB].map((part) => part.toFixed(1)), result]);
  }
  printTable(
    ["KB before editable", "HTML and CSS", "JS", "WASM", "All", "Budget", "Result"],
    sizes,
  );
  printTable(["ms until readable", ...COMPARISON, "Editable"], times);
} finally {
  await browser.close();
  await server.remove();
  close(rival);
}
