// How long access and typing take to cross between two servers on PostgreSQL.
// It fails if unsharing ever takes a second to close the socket.

import { setTimeout as sleep } from "node:timers/promises";
import type { Person } from "../support/api.ts";
import { Peer } from "../support/peer.ts";
import { Random } from "../support/random.ts";
import { Server } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { Room } from "./sync/room.ts";
import { percentile, printTable } from "./table.ts";

const UNSHARINGS = 100;
const TYPING_SECONDS = 15;
const MAX_CLOSING_MS = 1000;

const random = new Random(1);

/** From sending the request until the guest is told that the note is closed. */
async function unshare(owner: Person, guest: Person): Promise<number[]> {
  const [{ id }, waits] = [await owner.createNote("text"), [] as number[]];
  for (let round = 1; round <= UNSHARINGS; round++) {
    await owner.share(id, guest, "editor");
    const peer = await Peer.open(guest, id);
    await sleep(random.below(100));
    const start = performance.now();
    peer.provider.on("close", () => (waits[round - 1] ??= performance.now() - start));
    await owner.unshare(id, guest);
    await until("the guest's note closes", () => waits.length === round);
    peer.close();
  }
  return waits;
}

async function type(typist: Person, reader: Person): Promise<number[]> {
  const [{ id }, people] = [await typist.createNote(), [typist, reader]];
  const room = await Room.fill(() => Peer.open(people.shift()!, id), people.length, random);
  await room.type(1, TYPING_SECONDS, random);
  room.close();
  return room.deliveries;
}

const server = await Server.launch({ database: "postgres" });
const other = await server.another();
try {
  const admin = await server.admin();
  const closings = await unshare(admin, (await admin.invite("guest")).at(other.url));
  const samples = {
    "Unsharing closes the note on another server": closings,
    "A key reaches a reader on the same server": await type(admin, admin),
    "A key reaches a reader on another server": await type(admin, admin.at(other.url)),
  };
  printTable(
    ["Two servers", "Median (ms)", "95th percentile (ms)", "Slowest (ms)"],
    Object.entries(samples).map(([name, waits]) => [
      name,
      ...[50, 95, 100].map((percent) => percentile(waits, percent).toFixed(1)),
    ]),
  );
  if (Math.max(...closings) > MAX_CLOSING_MS) throw new Error("Unsharing took over a second");
} finally {
  await other.stop("SIGKILL");
  await server.remove();
}
