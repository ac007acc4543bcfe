/** Prints a Markdown table, its first column to the left and its figures to the right. */
export function printTable(head: string[], rows: string[][]): void {
  const widths = head.map((_, column) =>
    Math.max(...[head, ...rows].map((row) => row[column].length)),
  );
  const rule = widths.map((width, column) => (column ? ":" : "-").padStart(width, "-"));
  for (const row of [head, rule, ...rows]) {
    const cells = row.map((cell, column) =>
      column ? cell.padStart(widths[column]) : cell.padEnd(widths[0]),
    );
    console.log(`| ${cells.join(" | ")} |`);
  }
  console.log();
}

export function percentile(samples: number[], percent: number): number {
  return Float64Array.from(samples).sort()[Math.ceil((samples.length * percent) / 100) - 1];
}
