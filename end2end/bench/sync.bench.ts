// Knotwork beside a bare Hocuspocus, driven by the same stock clients.
// Flags: --seed=1, --seconds=20 (of measured typing), --only=busy,spread (workloads to run).

import { parseArgs } from "node:util";
import { Random } from "../support/random.ts";
import { type Subject, hocuspocus, knotwork } from "./sync/subjects.ts";
import { type Figure, TURNS, WORKLOADS, type Workload } from "./sync/workloads.ts";
import { percentile, printTable } from "./table.ts";

const { values: flags } = parseArgs({
  strict: false,
  options: {
    seed: { type: "string", default: "1" },
    seconds: { type: "string", default: "20" },
    only: { type: "string", default: Object.keys(WORKLOADS).join() },
  },
});

const rows: string[][] = [];
for (const name of String(flags.only).split(",")) {
  console.error(`Running ${name}`);
  const [ours, theirs]: Figure[][][] = [[], []];
  for (let turn = 0; turn < (TURNS[name] ?? 1); turn++) {
    const seed = Number(flags.seed) * 100 + turn;
    ours.push(await measure(knotwork, WORKLOADS[name], seed));
    theirs.push(await measure(hocuspocus, WORKLOADS[name], seed));
  }
  medians(ours).forEach((figure, index) => {
    const other = medians(theirs)[index];
    const ratio = other.value > 0 ? (figure.value / other.value).toFixed(2) : "";
    rows.push([figure.label, format(figure), format(other), ratio]);
  });
}
printTable([`Sync, seed ${flags.seed}`, "Knotwork", "Hocuspocus", "Ratio"], rows);

async function measure(
  launch: () => Promise<Subject>,
  workload: Workload,
  seed: number,
): Promise<Figure[]> {
  const subject = await launch();
  try {
    return await workload(subject, new Random(seed), Number(flags.seconds));
  } finally {
    await subject.remove();
  }
}

function medians(turns: Figure[][]): Figure[] {
  const values = (index: number): number[] => turns.map((figures) => figures[index].value);
  return turns[0].map((figure, index) => ({ ...figure, value: percentile(values(index), 50) }));
}

function format({ value, unit }: Figure): string {
  return `${Number(value.toPrecision(3))} ${unit}`.trim();
}
