// Runs every benchmark, or those named: `npm run bench -- sync --seed=7`.
// Each `<name>.bench.ts` here is a script. It is passed the flags, and prints its own table.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const SUFFIX = ".bench.ts";

const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const flags = process.argv.slice(2).filter((argument) => argument.startsWith("--"));
const named = process.argv.slice(2).filter((argument) => !flags.includes(argument));

const unknown = named.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}`);

for (const name of named.length > 0 ? named : all) {
  const script = join(import.meta.dirname, name + SUFFIX);
  execFileSync(process.execPath, [script, ...flags], { stdio: "inherit" });
}
