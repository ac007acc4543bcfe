// One note with people typing in it and reading it.

import { setTimeout as sleep } from "node:timers/promises";
import * as Y from "yjs";
import type { Peer } from "../../support/peer.ts";
import type { Random } from "../../support/random.ts";
import { until } from "../../support/wait.ts";
import type { OpenNote } from "./subjects.ts";

export const KEYS_PER_SECOND = 10;
const NOTE_BYTES = 10_000;
const WORDS = "the plan for next week is to write down what we learned and share it".split(" ");

export function prose(random: Random, bytes: number): string {
  let text = "";
  while (text.length < bytes) text += random.pick(WORDS) + (random.below(30) ? " " : ".\n\n");
  return text.slice(0, bytes);
}

export class Room {
  /** For each keystroke and each other connection, the milliseconds it took to arrive. */
  deliveries: number[] = [];
  private readonly typedAt: Map<string, number> = new Map();
  readonly peers: Peer[];

  private constructor(peers: Peer[]) {
    this.peers = peers;
    for (const { doc } of peers) doc.on("afterTransaction", (change) => this.onChange(change));
  }

  static async fill(open: OpenNote, connections: number, random: Random): Promise<Room> {
    const peers = [await open()];
    peers[0].append(prose(random, NOTE_BYTES));
    await peers[0].saved();
    while (peers.length < connections) peers.push(await open());
    return new Room(peers);
  }

  /** Each typist writes on from a place of their own. Resolves once everyone has all of it. */
  async type(typists: number, seconds: number, random: Random): Promise<void> {
    this.deliveries = [];
    await Promise.all(
      this.peers.slice(0, typists).map((peer) => this.typeAs(peer, seconds, random)),
    );
    const agree = (peer: Peer): boolean => peer.text.length === this.peers[0].text.length;
    await until("every keystroke is delivered", () => this.peers.every(agree));
  }

  close(): void {
    this.peers.forEach((peer) => peer.close());
  }

  private async typeAs(peer: Peer, seconds: number, random: Random): Promise<void> {
    const { doc, text } = peer;
    const interval = 1000 / KEYS_PER_SECOND;
    const caret = Y.createRelativePositionFromTypeIndex(text, random.below(text.length));
    let due = performance.now() + random.below(interval);
    for (const key of prose(random, seconds * KEYS_PER_SECOND)) {
      await sleep(Math.max(0, due - performance.now()));
      due += interval;
      this.typedAt.set(`${doc.clientID}:${Y.getState(doc.store, doc.clientID)}`, performance.now());
      text.insert(Y.createAbsolutePositionFromRelativePosition(caret, doc)?.index ?? 0, key);
    }
    await peer.saved();
  }

  private onChange({ local, beforeState, afterState }: Y.Transaction): void {
    if (local) return;
    for (const [client, end] of afterState) {
      for (let clock = beforeState.get(client) ?? 0; clock < end; clock++) {
        const typedAt = this.typedAt.get(`${client}:${clock}`);
        if (typedAt !== undefined) this.deliveries.push(performance.now() - typedAt);
      }
    }
  }
}
