// Main-thread time per keystroke, in our editor with live preview on and in CodeMirror 6.
// Ours runs in the whole app and saves to the server; CodeMirror has a bare page and no network.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type Page, chromium } from "@playwright/test";
import { buildSync } from "esbuild";
import type { Person } from "../support/api.ts";
import { launchOptions, openNote, signIn } from "../support/browser.ts";
import { Peer } from "../support/peer.ts";
import { Random } from "../support/random.ts";
import { Server } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { printTable } from "./table.ts";
import type { CodeMirrorPage } from "./typing-codemirror.ts";

const SIZES = [
  { name: "10 KB", bytes: 10_000, target: 1 },
  { name: "1 MB", bytes: 1_000_000, target: 0.5 },
];
const PLACES = { top: 0, middle: 0.5, end: 1 };
const WARM_UP = "warming up the compiler first, ";
const TYPED = "the quick brown fox jumps over the lazy dog and runs off. ".repeat(2);
const KEY_INTERVAL_MS = 100;
/** Both editors finish their background work after loading before the clock starts. */
const SETTLE_MS = 3000;
const LANDMARK = "Typing goes here:";
const WORDS = "note plan team draft review change list share write read week goal idea".split(" ");

/** A note of headings, prose, lists and tables, with the landmark `share` of the way through. */
function noteOf(bytes: number, share: number): string {
  const random = new Random(1);
  const words = (count: number): string =>
    Array.from({ length: count }, () => random.pick(WORDS)).join(" ");
  const row = (): string => `| ${words(1)} | ${words(2)} | ${words(3)} |`;
  const sections: string[] = [];
  for (let length = 0; length < bytes; length += sections[sections.length - 1].length + 2) {
    sections.push(
      [
        `## ${words(3)}`,
        `${words(20)} **${words(2)}** ${words(15)} [${words(2)}](https://example.com) ${words(10)}.`,
        `- ${words(6)}\n- ${words(4)} \`${words(1)}\`\n  - ${words(5)}\n- [ ] ${words(5)}`,
        `${words(25)} *${words(2)}* ${words(20)}.`,
        [row(), "| --- | --- | --- |", row(), row()].join("\n"),
      ].join("\n\n"),
    );
  }
  sections.splice(Math.round(share * sections.length), 0, LANDMARK);
  return sections.join("\n\n");
}

async function millisecondsPerKey(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async (): Promise<number> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")!.value;
  };
  const type = async (text: string): Promise<void> => {
    for (const key of text) await Promise.all([page.keyboard.press(key), sleep(KEY_INTERVAL_MS)]);
  };
  await sleep(SETTLE_MS);
  await type(WARM_UP);
  const before = await busySeconds();
  await type(TYPED);
  return (((await busySeconds()) - before) * 1000) / TYPED.length;
}

function typedInto(text: string): string {
  return text.replace(LANDMARK, LANDMARK + WARM_UP + TYPED);
}

async function measureOurs(browser: Browser, admin: Person, text: string): Promise<number> {
  const { id } = await admin.createNote();
  const writer = await Peer.open(admin, id);
  writer.append(text);
  await writer.saved();
  writer.close();

  const page = await browser.newPage({ baseURL: admin.site });
  await signIn(page.context(), admin);
  await (await openNote(page, id)).focus();
  await page.keyboard.press("Control+f");
  await page.getByRole("textbox", { name: "Find" }).fill(LANDMARK);
  await page.getByText("1 of 1").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowRight");
  const time = await millisecondsPerKey(page);
  await until("the typing is stored", async () => (await admin.read(id)) === typedInto(text));
  await page.close();
  return time;
}

async function measureCodeMirror(browser: Browser, script: string, text: string): Promise<number> {
  const page = await browser.newPage();
  await page.setContent('<!doctype html><body style="max-width: 46rem; margin: auto">');
  await page.addScriptTag({ content: script });
  const editor = await page.evaluateHandle(() => window as unknown as CodeMirrorPage);
  const caret = text.indexOf(LANDMARK) + LANDMARK.length;
  await editor.evaluate((editor, note) => editor.start(note.text, note.caret), { text, caret });
  const time = await millisecondsPerKey(page);
  if ((await editor.evaluate((editor) => editor.storedText())) !== typedInto(text)) {
    throw new Error("CodeMirror did not take the typing");
  }
  await page.close();
  return time;
}

const entryPoints = [join(import.meta.dirname, "typing-codemirror.ts")];
const script = buildSync({ entryPoints, bundle: true, minify: true, write: false }).outputFiles[0]
  .text;
const server = await Server.launch();
const browser = await chromium.launch(launchOptions());
try {
  const admin = await server.admin();
  await admin.raiseRateLimits();
  const rows: string[][] = [];
  for (const { name, bytes, target } of SIZES) {
    for (const [place, share] of Object.entries(PLACES)) {
      const text = noteOf(bytes, share);
      const ours = await measureOurs(browser, admin, text);
      const theirs = await measureCodeMirror(browser, script, text);
      const figures = [ours, theirs, ours / theirs, target].map((figure) => figure.toFixed(2));
      rows.push([`${name}, ${place}`, ...figures, ours / theirs <= target ? "met" : "missed"]);
    }
  }
  printTable(["ms per keystroke", "Knotwork", "CodeMirror 6", "Ratio", "Target", "Result"], rows);
} finally {
  await browser.close();
  await server.remove();
}
