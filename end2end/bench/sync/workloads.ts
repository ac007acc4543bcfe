// What both servers are put through. Each workload gets a fresh server.

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "../../support/random.ts";
import { KEYS_PER_SECOND, Room, prose } from "./room.ts";
import type { OpenNote, Subject } from "./subjects.ts";
import { percentile } from "../table.ts";
import { cpuMsDuring, exactCpuMsDuring, residentMiB } from "../usage.ts";

export interface Figure {
  label: string;
  unit: string;
  value: number;
}

export type Workload = (subject: Subject, random: Random, seconds: number) => Promise<Figure[]>;

/** Long enough for the saving that follows typing, which Hocuspocus puts off for two seconds. */
const SETTLE_MS = 3000;
/** Unmeasured typing that lets Node compile its hot paths. */
const WARM_UP_SECONDS = 5;

export const WORKLOADS: Record<string, Workload> = {
  idle,
  busy: typing("One note, 50 connections, 10 typists", { notes: 1, connections: 50, typists: 10 }),
  spread: typing("50 notes, a typist and a reader each", { notes: 50, connections: 2, typists: 1 }),
  memory,
  open,
  crash,
  boot,
};

/** The machine's speed drifts, so in these the servers take several turns each. */
export const TURNS: Record<string, number> = { idle: 3, busy: 3, spread: 3, boot: 3 };

async function idle(subject: Subject): Promise<Figure[]> {
  await subject.process.stop();
  await subject.process.start();
  await sleep(SETTLE_MS);
  return [
    { label: "Idle: memory", unit: "MiB", value: residentMiB(subject.process) },
    {
      label: "Idle: memory without pages of files",
      unit: "MiB",
      value: residentMiB(subject.process, "RssAnon"),
    },
  ];
}

/**
 * A file that was just written is cached in large blocks, which the kernel maps whole. This reads
 * the program from disk instead, so it comes last, where it cannot affect the other workloads.
 */
async function boot(subject: Subject): Promise<Figure[]> {
  const [program] = subject.process.command;
  await subject.process.stop();
  execFileSync("sync", [program]);
  execFileSync("dd", [`if=${program}`, "iflag=nocache", "count=0", "status=none"]);
  const [memory] = await idle(subject);
  return [{ ...memory, label: "Idle, with the program read from disk: memory" }];
}

function typing(
  name: string,
  shape: { notes: number; connections: number; typists: number },
): Workload {
  return async (subject, random, seconds) => {
    const rooms = await fillRooms(subject, shape.notes, shape.connections, random);
    const type = async (duration: number): Promise<void> => {
      await Promise.all(rooms.map((room) => room.type(shape.typists, duration, random)));
      await sleep(SETTLE_MS);
    };
    await type(WARM_UP_SECONDS);
    const cpuMs = await cpuMsDuring(subject.process, () => type(seconds));
    rooms.forEach((room) => room.close());
    const updates = shape.notes * shape.typists * seconds * KEYS_PER_SECOND;
    const deliveries = rooms.flatMap((room) => room.deliveries);
    return [
      { label: `${name}: CPU per update`, unit: "ms", value: cpuMs / updates },
      { label: `${name}: p99 delivery`, unit: "ms", value: percentile(deliveries, 99) },
    ];
  };
}

async function memory(subject: Subject, random: Random, seconds: number): Promise<Figure[]> {
  const rooms = await fillRooms(subject, 500, 2, random);
  await Promise.all(rooms.map((room) => room.type(1, seconds, random)));
  const value = residentMiB(subject.process);
  rooms.forEach((room) => room.close());
  return [{ label: "500 notes, a typist and a reader each: memory", unit: "MiB", value }];
}

async function open(subject: Subject, random: Random): Promise<Figure[]> {
  const [pieces, pieceBytes, restarts] = [10_000, 100, 10];
  const openNote = await subject.createNote();
  const writer = await openNote();
  writer.doc.transact(() => {
    // Yjs joins text typed in order, so each piece goes before the last.
    for (let piece = 0; piece < pieces; piece++) writer.text.insert(0, prose(random, pieceBytes));
  });
  await writer.saved();
  await sleep(SETTLE_MS);
  writer.close();
  const [opening, typing]: number[][] = [[], []];
  for (let restart = 0; restart < restarts; restart++) {
    await subject.process.stop();
    await subject.process.start();
    let peer = writer;
    opening.push(
      await exactCpuMsDuring(subject.process, async () => void (peer = await openNote())),
    );
    if (peer.text.length !== pieces * pieceBytes + restart) throw new Error("The note lost text");
    const typeKey = async (): Promise<void> => {
      peer.append("!");
      await peer.saved();
    };
    typing.push(opening[restart] + (await exactCpuMsDuring(subject.process, typeKey)));
    peer.close();
  }
  const label = "Open a 1 MB note of 10,000 pieces after a restart: CPU";
  return [
    { label, unit: "ms", value: percentile(opening, 50) },
    {
      label: "The same, and then its first keystroke: CPU",
      unit: "ms",
      value: percentile(typing, 50),
    },
  ];
}

async function crash(subject: Subject, random: Random): Promise<Figure[]> {
  const seconds = 9;
  const openNote = await subject.createNote();
  const room = await Room.fill(openNote, 1, random);
  await sleep(SETTLE_MS);
  await room.type(1, seconds, random);
  await subject.process.stop("SIGKILL");
  room.close();
  await subject.process.start();
  const lost = room.peers[0].acknowledged - (await lengthOf(openNote));
  const label = `Acknowledged keystrokes lost to kill -9, of ${seconds * KEYS_PER_SECOND}`;
  return [{ label, unit: "", value: lost }];
}

async function fillRooms(
  subject: Subject,
  notes: number,
  connections: number,
  random: Random,
): Promise<Room[]> {
  const rooms: Room[] = [];
  while (rooms.length < notes) {
    rooms.push(await Room.fill(await subject.createNote(), connections, random));
  }
  return rooms;
}

async function lengthOf(openNote: OpenNote): Promise<number> {
  const reader = await openNote();
  reader.close();
  return reader.text.length;
}
