// What the benchmarks of the editor share: the notes, and CodeMirror 6 to compare with.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";
import type { Person } from "../support/api.ts";
import { Peer } from "../support/peer.ts";
import { Random } from "../support/random.ts";
import { Corpus } from "./corpus.ts";

export const CODEMIRROR_PAGE = '<!doctype html><body style="max-width: 46rem; margin: auto">';
export const CODEMIRROR_SCRIPT = buildSync({
  entryPoints: [join(import.meta.dirname, "codemirror-page.ts")],
  bundle: true,
  minify: true,
  write: false,
}).outputFiles[0].text;

const { values } = parseArgs({
  options: { seed: { type: "string", default: "1" } },
  strict: false,
});
const corpus = new Corpus(new Random(Number(values.seed)));

const words = (count: number): string =>
  Array.from({ length: count }, () => corpus.word()).join(" ");
const chinese = (count: number): string =>
  Array.from({ length: count }, () => corpus.chineseWord()).join("");
const row = (): string => `| ${words(1)} | ${words(2)} | ${words(3)} |\n`;
const tableHead = (): string => `${row()}| --- | --- | --- |\n`;

const section = (): string =>
  [
    `## ${words(3)}`,
    `${words(20)} **${words(2)}** ${words(15)} [${words(2)}](https://example.com) ${words(10)}.`,
    `- ${words(6)}\n- ${words(4)} \`${words(1)}\`\n  - ${words(5)}\n- [ ] ${words(5)}`,
    `${words(25)} *${words(2)}* ${words(20)}.`,
    `${tableHead()}${row()}${row()}\n`,
  ].join("\n\n");

/** Each makes a note of about so many bytes, in pieces between which words may be put. */
export const SHAPES = {
  mixed: (bytes: number) => fill(bytes, section),
  CJK: (bytes: number) =>
    fill(bytes, () => `## ${chinese(3)}\n\n${chinese(30)}，**${chinese(2)}**${chinese(40)}。\n\n`),
  "one table": (bytes: number) => [tableHead(), ...fill(bytes, row)],
  "one line": (bytes: number) => fill(bytes, () => `${words(30)} **${words(2)}** ${words(10)}. `),
};

function fill(bytes: number, piece: () => string): string[] {
  const pieces: string[] = [];
  for (let length = 0; length < bytes; length += Buffer.byteLength(pieces[pieces.length - 1])) {
    pieces.push(piece());
  }
  return pieces;
}

/** Returns the id of a new note that holds `text`. */
export async function noteWith(person: Person, text: string): Promise<string> {
  const { id } = await person.createNote();
  const writer = await Peer.open(person, id);
  writer.append(text);
  await writer.saved();
  writer.close();
  return id;
}

/** Our figure, theirs, the ratio, its target and whether that is met. */
export function compare(ours: number, theirs: number, target: number): string[] {
  const figures = [ours, theirs, ours / theirs, target].map((figure) => figure.toFixed(2));
  return [...figures, ours / theirs <= target ? "met" : "missed"];
}

export const COMPARISON = ["Knotwork", "CodeMirror 6", "Ratio", "Target", "Result"];
