// The two servers under test, behind one interface.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { Peer } from "../../support/peer.ts";
import { ServerProcess, freePort } from "../../support/process.ts";
import { Server } from "../../support/server.ts";

/** Opens a new connection to one note. */
export type OpenNote = () => Promise<Peer>;

export interface Subject {
  process: ServerProcess;
  createNote(): Promise<OpenNote>;
  remove(): Promise<void>;
}

/** Notes are spread over this many people, since each has a budget of collaboration tokens. */
const PEOPLE = 4;

export async function knotwork(): Promise<Subject> {
  const server = await Server.launch({ env: { MAX_CONNECTIONS_PER_PERSON: "2000" } });
  const admin = await server.admin();
  await admin.raiseRateLimits();
  const people = [admin];
  while (people.length < PEOPLE) people.push(await admin.invite(`writer-${people.length}`));
  let created = 0;
  return {
    process: server,
    async createNote() {
      const owner = people[created++ % PEOPLE];
      const { id } = await owner.createNote(undefined, `Note ${created}`);
      return () => Peer.open(owner, id);
    },
    remove: () => server.remove(),
  };
}

let installed: Promise<string> | undefined;

export async function hocuspocus(): Promise<Subject> {
  const port = await freePort();
  const dataDir = await mkdtemp(join(tmpdir(), "hocuspocus-"));
  const script = await (installed ??= installHocuspocus());
  const command = [process.execPath, script, String(port), join(dataDir, "notes.sqlite")];
  const server = new ServerProcess(command, { NODE_ENV: "production" }, `http://127.0.0.1:${port}`);
  await server.start();
  return {
    process: server,
    async createNote() {
      const name = randomUUID();
      return async () => {
        const peer = new Peer(`ws://127.0.0.1:${port}`, name, async () => "");
        await peer.saved();
        return peer;
      };
    },
    async remove() {
      await server.stop("SIGKILL");
      await rm(dataDir, { recursive: true });
    },
  };
}

/** Resolves with a plain script, so that no TypeScript loader counts toward its memory. */
async function installHocuspocus(): Promise<string> {
  const folder = join(import.meta.dirname, "../hocuspocus");
  execFileSync("npm", ["ci", "--silent"], { cwd: folder });
  const outfile = join(folder, "node_modules/.cache/server.mjs");
  await build({ entryPoints: [join(folder, "server.ts")], format: "esm", outfile });
  return outfile;
}
