// Main-thread time per keystroke and per paste, in our editor with live preview on and in CodeMirror 6.
// Ours runs in the whole app and saves to the server; CodeMirror has a bare page and no network.
// `--only=paste` runs the rows whose names match, and `--seed=7` makes other notes.

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Page, chromium } from "@playwright/test";
import { launchOptions, openNote, signIn } from "../support/browser.ts";
import { Server } from "../support/server.ts";
import { until } from "../support/wait.ts";
import type { CodeMirrorPage } from "./codemirror-page.ts";
import {
  CODEMIRROR_PAGE,
  CODEMIRROR_SCRIPT,
  COMPARISON,
  SHAPES,
  compare,
  noteWith,
} from "./editors.ts";
import { percentile, printTable } from "./table.ts";

const MB = 1_000_000;
const PLACES = { top: 0, middle: 0.5, end: 1 };
const WARM_UP = "warming up the compiler first, ";
const TYPED = "the quick brown fox jumps over the lazy dog and runs off. ".repeat(2);
const KEY_INTERVAL_MS = 100;
/** Long enough for both editors to finish their background work, after loading or a paste. */
const SETTLE_MS = 3000;
const LANDMARK = "Typing goes here:";

interface Workload {
  name: string;
  target: number;
  /** How many pages to take the median of. */
  rounds: number;
  /** The note, with the caret to go after its landmark. */
  text: string;
  /** What `measure` puts there. */
  added: string;
  measure(page: Page): Promise<Time>;
}

/** In milliseconds. Outside scripts, the browser takes input, styles, lays out and paints. */
interface Time {
  all: number;
  inScripts: number;
}

function typing(name: string, pieces: string[], share: number, target: number): Workload {
  const place = Math.round(share * pieces.length);
  // In a note of sections, the landmark is a paragraph of its own.
  const landmark = LANDMARK + (pieces[0].endsWith("\n\n") ? "\n\n" : " ");
  return {
    name: `Keystroke, ${name}`,
    target,
    rounds: 1,
    text: pieces.slice(0, place).join("") + landmark + pieces.slice(place).join(""),
    added: WARM_UP + TYPED,
    async measure(page) {
      const type = async (text: string): Promise<void> => {
        for (const key of text)
          await Promise.all([page.keyboard.press(key), sleep(KEY_INTERVAL_MS)]);
      };
      await type(WARM_UP);
      const { all, inScripts } = await busyTime(page, () => type(TYPED));
      return { all: all / TYPED.length, inScripts: inScripts / TYPED.length };
    },
  };
}

function pasting(name: string, pieces: string[]): Workload {
  const added = `\n\n${pieces.join("")}`;
  return {
    name: `Paste, ${name}`,
    target: 0.5,
    rounds: 5,
    text: LANDMARK,
    added,
    async measure(page) {
      const paste = await page.evaluateHandle((text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        return new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
      }, added);
      return busyTime(page, async () => {
        await paste.evaluate(
          (event) => void setTimeout(() => document.activeElement!.dispatchEvent(event)),
        );
        await sleep(SETTLE_MS);
      });
    },
  };
}

async function busyTime(page: Page, work: () => Promise<void>): Promise<Time> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const soFar = async (): Promise<Time> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const ms = (wanted: string): number =>
      metrics.find(({ name }) => name === wanted)!.value * 1000;
    return { all: ms("TaskDuration"), inScripts: ms("ScriptDuration") };
  };
  const before = await soFar();
  await work();
  const after = await soFar();
  return { all: after.all - before.all, inScripts: after.inScripts - before.inScripts };
}

function outcome({ text, added }: Workload): string {
  return text.replace(LANDMARK, LANDMARK + added);
}

async function measureOurs(workload: Workload): Promise<Time> {
  const id = await noteWith(admin, workload.text);
  const page = await browser.newPage({ baseURL: admin.site });
  await signIn(page.context(), admin);
  await (await openNote(page, id)).focus();
  await page.keyboard.press("Control+f");
  await page.getByRole("textbox", { name: "Find" }).fill(LANDMARK);
  await page.getByText("1 of 1").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowRight");
  await sleep(SETTLE_MS);
  const time = await workload.measure(page);
  await until("the text is stored", async () => (await admin.read(id)) === outcome(workload));
  await page.close();
  return time;
}

async function measureCodeMirror(workload: Workload): Promise<Time> {
  const page = await browser.newPage();
  await page.setContent(CODEMIRROR_PAGE);
  await page.addScriptTag({ content: CODEMIRROR_SCRIPT });
  const editor = await page.evaluateHandle(() => window as unknown as CodeMirrorPage);
  const { text } = workload;
  const caret = text.indexOf(LANDMARK) + LANDMARK.length;
  await editor.evaluate((editor, note) => editor.start(note.text, note.caret), { text, caret });
  await sleep(SETTLE_MS);
  const time = await workload.measure(page);
  if ((await editor.evaluate((editor) => editor.storedText())) !== outcome(workload)) {
    throw new Error("CodeMirror did not take the text");
  }
  await page.close();
  return time;
}

const shapes = [
  ["1 MB of CJK", SHAPES.CJK(MB)],
  ["a 1 MB table", SHAPES["one table"](MB)],
  ["a 100 KB line", SHAPES["one line"](MB / 10)],
] as const;
const places = Object.entries(PLACES);
const workloads = [
  ...places.map(([place, share]) => typing(`10 KB, ${place}`, SHAPES.mixed(10_000), share, 1)),
  ...places.map(([place, share]) => typing(`1 MB, ${place}`, SHAPES.mixed(MB), share, 0.5)),
  ...shapes.map(([name, pieces]) => typing(name, pieces, PLACES.middle, 0.5)),
  pasting("1 MB", SHAPES.mixed(MB)),
  ...shapes.map(([name, pieces]) => pasting(name, pieces)),
];
const { only } = parseArgs({
  options: { only: { type: "string", default: "" } },
  strict: false,
}).values;

const server = await Server.launch();
const browser = await chromium.launch(launchOptions());
const admin = await server.admin();
try {
  await admin.raiseRateLimits();
  const rows: string[][] = [];
  for (const workload of workloads.filter(({ name }) => new RegExp(String(only), "i").test(name))) {
    const [ours, theirs]: Time[][] = [[], []];
    for (let round = 0; round < workload.rounds; round++) {
      ours.push(await measureOurs(workload));
      theirs.push(await measureCodeMirror(workload));
    }
    const [own, other] = [ours, theirs].map((times) =>
      percentile(
        times.map(({ all }) => all),
        50,
      ),
    );
    const outside = percentile(
      ours.map(({ all, inScripts }) => all - inScripts),
      50,
    );
    rows.push([workload.name, ...compare(own, other, workload.target), outside.toFixed(2)]);
  }
  printTable(["Main-thread ms", ...COMPARISON, "Outside scripts"], rows);
} finally {
  await browser.close();
  await server.remove();
}
