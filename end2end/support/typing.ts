// Typing in which no character comes twice, so that a missing or a doubled one is plain to see.

import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "@playwright/test";
import type { Peer } from "./peer.ts";
import type { Random } from "./random.ts";

const FIRST_IDEOGRAPH = 0x4e00;

export class Typing {
  count: number = 0;
  private readonly typed = new Map<Peer, string[]>();
  private readonly random: Random;
  private readonly maxPauseMs: number;

  constructor(random: Random, maxPauseMs: number = 12) {
    this.random = random;
    this.maxPauseMs = maxPauseMs;
  }

  async typeWhile(peer: Peer, keepGoing: () => boolean): Promise<void> {
    const keys = this.typed.get(peer) ?? [];
    this.typed.set(peer, keys);
    while (keepGoing()) {
      const key = String.fromCharCode(FIRST_IDEOGRAPH + this.count++);
      keys.push(key);
      peer.text.insert(this.random.below(peer.text.length + 1), key);
      await sleep(this.random.below(this.maxPauseMs));
    }
  }

  acknowledged(): string[] {
    return [...this.typed].flatMap(([peer, keys]) => keys.slice(0, peer.acknowledged));
  }

  expectKeptOnce(stored: string): void {
    const kept = new Set(stored);
    expect(this.acknowledged().filter((key) => !kept.has(key))).toEqual([]);
    expect(stored.length, "characters, counting doubles").toBe(kept.size);
  }
}
