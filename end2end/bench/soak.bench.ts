// Memory under 2,000 connections, of which some never read. It fails unless memory stays flat.
// Flags: --minutes=10

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Person } from "../support/api.ts";
import { Peer } from "../support/peer.ts";
import { freePort } from "../support/process.ts";
import { RawConnection } from "../support/protocol.ts";
import { Random } from "../support/random.ts";
import { Server } from "../support/server.ts";
import { prose } from "./sync/room.ts";
import { printTable } from "./table.ts";
import { residentMiB } from "./usage.ts";

const PEOPLE = 10;
const NOTES = 100;
/** In each note, beside its typist. */
const READERS = 17;
const NON_READERS = 2;
const KEY_PAUSE_MS = 500;
/** In these notes each key is a paste, so that a non-reader's buffers fill and it is dropped. */
const PASTING_NOTES = 5;
const PASTE_BYTES = 30_000;
const MAX_GROWTH = 0.1;

const options = { minutes: { type: "string", default: "10" } } as const;
const minutes = Number(parseArgs({ options, strict: false }).values.minutes);
if (!(minutes >= 3)) throw new Error("A soak takes at least 3 minutes");
const random = new Random(1);

class BusyNote {
  /** How many non-readers the server has hung up on. Each comes back. */
  dropped: number = 0;
  readonly readers: RawConnection[] = [];
  private readonly nonReaders: RawConnection[] = [];
  private readonly connect: () => Promise<RawConnection>;
  private readonly typist: Peer;
  private readonly key: string;

  private constructor(connect: () => Promise<RawConnection>, typist: Peer, key: string) {
    this.connect = connect;
    this.typist = typist;
    this.key = key;
  }

  static async open(owner: Person, key: string): Promise<BusyNote> {
    const { id } = await owner.createNote(prose(random, 10_000 + key.length));
    const note = new BusyNote(() => RawConnection.open(owner, id), await Peer.open(owner, id), key);
    note.readers.push(...(await Promise.all(Array.from({ length: READERS }, note.connect))));
    while (note.nonReaders.length < NON_READERS) note.nonReaders.push(await note.nonReader());
    return note;
  }

  /** What is typed is deleted again, since a longer note would rightly take more memory. */
  async typeUntil(deadline: number): Promise<void> {
    const { text } = this.typist;
    const length = text.length;
    await sleep(random.below(KEY_PAUSE_MS));
    while (Date.now() < deadline) {
      if (text.length > length + 50) text.delete(length, text.length - length);
      this.typist.append(this.key);
      await sleep(KEY_PAUSE_MS);
      for (const [index, connection] of this.nonReaders.entries()) {
        if (!connection.isClosed) continue;
        this.dropped++;
        this.nonReaders[index] = await this.nonReader();
      }
    }
    await this.typist.saved();
  }

  close(): void {
    [this.typist, ...this.readers, ...this.nonReaders].forEach((client) => client.close());
  }

  private async nonReader(): Promise<RawConnection> {
    const connection = await this.connect();
    connection.stopReading();
    return connection;
  }
}

const METRICS_ADDRESS = `127.0.0.1:${await freePort()}`;
const server = await Server.launch({ env: { METRICS_ADDRESS } });
const notes: BusyNote[] = [];
try {
  const people = [await server.admin()];
  while (people.length < PEOPLE) people.push(await people[0].invite(`writer-${people.length}`));
  while (notes.length < NOTES) {
    const key = notes.length < PASTING_NOTES ? prose(random, PASTE_BYTES) : "x";
    notes.push(await BusyNote.open(people[notes.length % PEOPLE], key));
  }
  const deadline = Date.now() + minutes * 60_000;
  const [memory] = await Promise.all([watch(), ...notes.map((note) => note.typeUntil(deadline))]);
  judge(memory);
} finally {
  notes.forEach((note) => note.close());
  await server.remove();
}

async function watch(): Promise<number[]> {
  const [memory, rows] = [[] as number[], [] as string[][]];
  while (memory.length < minutes) {
    await sleep(60_000);
    memory.push(residentMiB(server));
    const metrics = await (await fetch(`http://${METRICS_ADDRESS}/metrics`)).text();
    const connections = Number(metrics.match(/^knotwork_editors (\d+)/m)?.[1]);
    const dropped = notes.reduce((sum, note) => sum + note.dropped, 0);
    rows.push([memory.length, connections, dropped, memory.at(-1)!].map((n) => n.toFixed(0)));
  }
  printTable(["Minute", "Connections", "Non-readers dropped", "Memory (MiB)"], rows);
  return memory;
}

/** The first third is for buffers and caches to fill. */
function judge(memory: number[]): void {
  const third = Math.floor(memory.length / 3);
  const total = (samples: number[]): number => samples.reduce((sum, sample) => sum + sample);
  const growth = total(memory.slice(-third)) / total(memory.slice(-2 * third, -third)) - 1;
  console.log(
    `From the middle third to the last, memory changed by ${(growth * 100).toFixed(1)}%.`,
  );
  if (growth > MAX_GROWTH) throw new Error("Memory did not stay flat");
  const lost = notes.flatMap((note) => note.readers).filter((reader) => reader.isClosed);
  if (lost.length > 0) throw new Error(`${lost.length} connections that did read were closed`);
}
