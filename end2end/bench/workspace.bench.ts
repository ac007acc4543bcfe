// Search, the first paint and opening a note, in an account of 10,000 notes, on each database.
// Flags: --seed=1, --notes=10000, --databases=sqlite,postgres.

import { parseArgs } from "node:util";
import { type Browser, chromium } from "@playwright/test";
import type { Person } from "../support/api.ts";
import { editor, launchOptions, signIn } from "../support/browser.ts";
import { Random } from "../support/random.ts";
import { DATABASES, Server, type ServerOptions } from "../support/server.ts";
import { Corpus } from "./corpus.ts";
import { percentile, printTable } from "./table.ts";
import { timed, untilIdle } from "./usage.ts";

const FEW_NOTES = 10;
const SEARCHES_OF_A_KIND = 100;
const VISITS = 15;

const { values: flags } = parseArgs({
  strict: false,
  options: {
    seed: { type: "string", default: "1" },
    notes: { type: "string", default: "10000" },
    databases: { type: "string", default: DATABASES.join() },
  },
});
const corpus = new Corpus(new Random(Number(flags.seed)));

const QUERIES: Record<string, () => Record<string, string>> = {
  "A common word": () => ({ q: corpus.commonWord() }),
  "A rare word": () => ({ q: corpus.rareWord() }),
  "A phrase": () => ({ q: `${corpus.commonWord()} ${corpus.word()}` }),
  "Two words in any order": () => ({ q: `${corpus.word()} ${corpus.rareWord()}`, mode: "words" }),
  "Two letters": () => ({ q: corpus.rareWord().slice(0, 2) }),
  "Two Chinese characters": () => ({ q: corpus.chineseWord() }),
  "Two letters that no note has": () => ({ q: "qx" }),
};

interface Account {
  person: Person;
  noteIds: string[];
}

const browser = await chromium.launch(launchOptions());
try {
  for (const database of DATABASES.filter((name) => String(flags.databases).includes(name))) {
    await withAccount({ database }, Number(flags.notes), async (large) => {
      printTable(
        [`Search in ${flags.notes} notes, ${database}`, "Median", "p99"],
        await searches(large),
      );
      await withAccount({ database }, FEW_NOTES, async (small) => {
        const head = [`Pages, ${database}`, `${FEW_NOTES} notes`, `${flags.notes} notes`, "Ratio"];
        printTable(head, await pages(browser, small, large));
      });
    });
  }
} finally {
  await browser.close();
}

async function withAccount(
  options: ServerOptions,
  notes: number,
  use: (account: Account) => Promise<void>,
): Promise<void> {
  const server = await Server.launch(options);
  try {
    const person = await server.admin();
    await person.raiseRateLimits();
    const noteIds: string[] = [];
    let started = 0;
    const write = async (): Promise<void> => {
      while (started++ < notes)
        noteIds.push((await person.createNote(corpus.note(), corpus.title())).id);
    };
    await Promise.all([write(), write(), write()]);
    await untilIdle(server);
    await use({ person, noteIds });
  } finally {
    await server.remove();
  }
}

async function searches({ person }: Account): Promise<string[][]> {
  const times: Record<string, number[]> = {};
  for (let round = 0; round < SEARCHES_OF_A_KIND; round++) {
    for (const [kind, query] of Object.entries(QUERIES)) {
      const path = `/api/search?${new URLSearchParams(query())}`;
      (times[kind] ??= []).push(await timed(() => person.call("GET", path)));
    }
  }
  times["All"] = Object.values(times).flat();
  return Object.entries(times).map(([kind, ms]) => [
    kind,
    format(percentile(ms, 50)),
    format(percentile(ms, 99)),
  ]);
}

/** Visits both accounts in turn, so that the machine's other work weighs on them alike. */
async function pages(browser: Browser, ...accounts: Account[]): Promise<string[][]> {
  const times: Record<string, number[][]> = {};
  const tabs = await Promise.all(
    accounts.map(({ person }) => browser.newPage({ baseURL: person.site })),
  );
  for (let visit = 0; visit < VISITS; visit++) {
    for (const [index, { person, noteIds }] of accounts.entries()) {
      const page = tabs[index];
      const record = (label: string, ms: number): void =>
        void (times[label] ??= [[], []])[index].push(ms);
      await signIn(page.context(), person);
      await page.goto("/");
      await page.locator("html[data-ready]").waitFor();
      const paint = await page.waitForFunction(
        () => performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
      );
      record("First paint", await paint.jsonValue());
      record(
        "The server's part of it",
        await page.evaluate(() => {
          const [navigation] = performance.getEntriesByType(
            "navigation",
          ) as PerformanceNavigationTiming[];
          return navigation.responseStart - navigation.requestStart;
        }),
      );
      await page.goto(`/notes/${noteIds[visit % noteIds.length]}`, { waitUntil: "commit" });
      const element = await editor(page).elementHandle();
      const ready = await page.waitForFunction(
        (box) => (box as HTMLElement).isContentEditable && performance.now(),
        element,
      );
      record("Opening a note, until it can be typed in", Number(await ready.jsonValue()));
      await page.goto("about:blank");
    }
  }
  await Promise.all(tabs.map((page) => page.close()));
  return Object.entries(times).map(([label, samples]) => {
    const [small, large] = samples.map((ms) => percentile(ms, 50));
    return [label, format(small), format(large), (large / small).toFixed(2)];
  });
}

function format(ms: number): string {
  return `${ms.toFixed(1)} ms`;
}
