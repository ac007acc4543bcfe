// Importing 5,000 notes while someone types.

import { setTimeout as sleep } from "node:timers/promises";
import { Peer } from "../support/peer.ts";
import { Random } from "../support/random.ts";
import { DATABASES, Server } from "../support/server.ts";
import { Corpus } from "./corpus.ts";
import { percentile, printTable } from "./table.ts";
import { residentMiB } from "./usage.ts";

const NOTES = 5000;
const FOLDERS = 100;
// Longer than the pause after which the server commits at once.
const TYPING_PAUSE_MS = 450;

const corpus = new Corpus(new Random(1));
const form = new FormData();
for (let index = 0; index < NOTES; index++) {
  const text = `${corpus.note()}[[Note ${(index * 7) % NOTES}]]\n`;
  form.append("file", new Blob([text]), `Folder ${index % FOLDERS}/Note ${index}.md`);
}

const rows: string[][] = [];
for (const database of DATABASES) {
  const server = await Server.launch({ database });
  try {
    const admin = await server.admin();
    const typist = await Peer.open(admin, (await admin.createNote()).id);
    const [waits, memory, start] = [[] as number[], [residentMiB(server)], performance.now()];
    const headers = { cookie: `${admin.cookie.name}=${admin.cookie.value}` };
    await fetch(`${server.url}/api/import/personal`, { method: "POST", headers, body: form });
    let report = { finished: false, notes: 0 };
    while (!report.finished) {
      const typedAt = performance.now();
      typist.append("x");
      await typist.saved();
      waits.push(performance.now() - typedAt);
      memory.push(residentMiB(server));
      await sleep(TYPING_PAUSE_MS);
      report = await admin.call("GET", "/api/import");
    }
    typist.close();
    if (report.notes !== NOTES) throw new Error(`The import failed: ${JSON.stringify(report)}`);
    rows.push([
      database,
      `${((performance.now() - start) / 1000).toFixed(1)} s`,
      `${memory[0].toFixed(0)} to ${Math.max(...memory).toFixed(0)} MiB`,
      `${percentile(waits, 99).toFixed(0)} ms`,
    ]);
  } finally {
    await server.remove();
  }
}
printTable(["5,000 notes of 5 kB", "Import", "Server memory", '"Saved" meanwhile, p99'], rows);
