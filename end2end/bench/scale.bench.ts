// Each feature through each interface, at a usual size and at ten times that, worst ratio first.
// Flags: --seed=1, --databases=sqlite,postgres, --only=notes,thread (dimensions to run).

import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { launchOptions } from "../support/browser.ts";
import { DATABASES } from "../support/server.ts";
import { DIMENSIONS } from "./scale/dimensions.ts";
import { type Dimension, type Operation, Site } from "./scale/site.ts";
import { percentile, printTable } from "./table.ts";
import { timed } from "./usage.ts";

/** The most that ten times the size may cost. */
const TARGETS = { part: 2, whole: 12 };
const ROUNDS = 31;
/** A slow operation gets fewer rounds. */
const BUDGET_MS = 3000;

const { values: flags } = parseArgs({
  strict: false,
  options: {
    seed: { type: "string", default: "1" },
    databases: { type: "string", default: DATABASES.join() },
    only: { type: "string", default: Object.keys(DIMENSIONS).join() },
  },
});

interface Result {
  /** The share of its target that the ratio takes. */
  badness: number;
  cells: string[];
}

const browser = await chromium.launch(launchOptions());
try {
  for (const database of DATABASES.filter((name) => String(flags.databases).includes(name))) {
    const results: Result[] = [];
    for (const name of String(flags.only).split(",")) {
      console.error(`Running ${name} on ${database}`);
      const launch = (): Promise<Site> => Site.launch(database, Number(flags.seed), browser);
      const sites = [await launch(), await launch()];
      try {
        results.push(...(await compare(DIMENSIONS[name], sites)));
      } finally {
        await Promise.all(sites.map((site) => site.remove()));
      }
    }
    const head = [`Scale, ${database}, seed ${flags.seed}`, "Through", "Usual", "Ten times"];
    printTable(
      [...head, "Ratio", "Target", "Peak memory"],
      results.sort((one, other) => other.badness - one.badness).map(({ cells }) => cells),
    );
  }
} finally {
  await browser.close();
}

async function compare({ label, usual, fill }: Dimension, sites: Site[]): Promise<Result[]> {
  const [small, large] = [await fill(sites[0], usual), await fill(sites[1], usual * 10)];
  const results: Result[] = [];
  for (const [index, { name, through, on }] of small.entries()) {
    const pair = [small[index], large[index]];
    const [before, after] = await medians(pair);
    await Promise.all(pair.map(async ({ settle }) => settle?.()));
    const peaks = pair.flatMap(({ peakMiB }) => peakMiB?.toFixed(0) ?? []);
    results.push({
      badness: after / before / TARGETS[on],
      cells: [
        `${label}: ${name}`,
        through,
        `${before.toFixed(1)} ms`,
        `${after.toFixed(1)} ms`,
        (after / before).toFixed(2),
        String(TARGETS[on]),
        peaks.length > 0 ? `${peaks.join(", ")} MiB` : "",
      ],
    });
  }
  return results;
}

/** The two sizes take turns, so that the machine's other work weighs on them alike. */
async function medians(pair: Operation[]): Promise<number[]> {
  const [times, start] = [pair.map((): number[] => []), performance.now()];
  const hasTime = (round: number): boolean => round < 5 || performance.now() - start < BUDGET_MS;
  for (let round = 0; round < (pair[0].rounds ?? ROUNDS) && hasTime(round); round++) {
    for (const [size, { run }] of pair.entries()) times[size].push(await timed(() => run(round)));
  }
  return times.map((ms) => percentile(ms, 50));
}
