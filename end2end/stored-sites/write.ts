// Stores a site on each database, as today's binary writes it. `./dev store-site NAME` runs this.

import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Peer } from "../support/peer.ts";
import { DATABASES, Server } from "../support/server.ts";
import { fill } from "./fill.ts";
import { DUMP, PUBLIC_URL, type Recording, STORED_SITES, answersOf, filesOf } from "./site.ts";

/** Longer than a note stays in memory once it is empty, after which it has a snapshot. */
const COMPACTION_MS = 35_000;
/** Longer than the last edit and the links take to follow typing. */
const DERIVATION_MS = 3000;

const name = process.argv[2];
if (!name) throw new Error("Name the stored site after its newest migration, such as 0005");
// This fails if the name is taken: a stored site is never written again.
await mkdir(join(STORED_SITES, name));
await Promise.all(DATABASES.map(store));

async function store(database: (typeof DATABASES)[number]): Promise<void> {
  const server = await Server.launch({ database, env: { PUBLIC_URL } });
  try {
    const recording = await record(server);
    // A crash leaves the log, and SQLite's own, as they are.
    await server.stop("SIGKILL");
    if (database === "postgres") await dump(server);
    const files = filesOf(name, database);
    const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
    execFileSync("tar", ["-czf", files.archive, ...anonymous, "-C", server.dataDir, "."]);
    await writeFile(files.recording, JSON.stringify(recording, null, 1) + "\n");
  } finally {
    await server.remove();
  }
}

async function record(server: Server): Promise<Recording> {
  const admin = await server.admin();
  const { paths, ...keys } = await fill(admin);
  const type = async (text: string): Promise<Peer> => {
    const peer = await Peer.open(admin, keys.typedNote);
    for (const key of text) peer.append(key);
    await peer.saved();
    return peer;
  };
  (await type("\n\nIn the snapshot 😀.")).close();
  await sleep(COMPACTION_MS);
  (await type(" In the log 字.")).close();
  await sleep(DERIVATION_MS);
  const answers: Recording["answers"] = {};
  for (const email in paths) answers[email] = await answersOf(server.url, email, paths[email]);
  return { ...keys, answers };
}

/** As plain statements, which any client can run. */
async function dump({ env, dataDir }: Server): Promise<void> {
  const flags = ["--inserts", "--no-owner", "--no-privileges"];
  const sql = execFileSync("pg_dump", [...flags, env.DATABASE_URL], { encoding: "utf8" });
  await writeFile(join(dataDir, DUMP), sql.replace(/^\\(un)?restrict .*\n/gm, ""));
}
