import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "../support/fixtures.ts";
import { Random } from "../support/random.ts";
import { DATABASES } from "../support/server.ts";

const KILLS = 20;
const TYPISTS = 5;
const FIRST_IDEOGRAPH = 0x4e00;

// No character is typed twice, so a missing or a doubled one is plain to see.
class Typing {
  typed = new Map();
  count = 0;

  constructor(random) {
    this.random = random;
  }

  async typeWhile(peer, keepGoing) {
    if (!this.typed.has(peer)) this.typed.set(peer, []);
    while (keepGoing()) {
      const key = String.fromCharCode(FIRST_IDEOGRAPH + this.count++);
      this.typed.get(peer).push(key);
      peer.text.insert(this.random.below(peer.text.length + 1), key);
      await sleep(this.random.below(12));
    }
  }

  acknowledged() {
    return [...this.typed].flatMap(([peer, keys]) => keys.slice(0, peer.acknowledged));
  }

  expectKeptOnce(stored) {
    const kept = new Set(stored);
    expect(this.acknowledged().filter((key) => !kept.has(key))).toEqual([]);
    expect(stored.length, "characters, counting doubles").toBe(kept.size);
  }
}

for (const database of DATABASES) {
  test.describe(database, () => {
    test.use({ serverOptions: { database } });

    test("kill -9 loses nothing acknowledged and doubles nothing", async ({
      server,
      admin,
      newPeer,
    }) => {
      test.slow();
      const random = new Random(1);
      const typing = new Typing(random);
      const { id } = await admin.createNote();
      const peers = await Promise.all(Array.from({ length: TYPISTS }, () => newPeer(admin, id)));

      for (let kill = 0; kill < KILLS; kill++) {
        let alive = true;
        const typists = peers.map((peer) => typing.typeWhile(peer, () => alive));
        const before = typing.acknowledged().length;
        await expect.poll(() => typing.acknowledged().length).toBeGreaterThan(before);
        await sleep(random.below(300));
        await server.stop("SIGKILL");
        alive = false;
        await Promise.all(typists);

        // The clients stay away until the check is done, or they would send again what was lost.
        peers.forEach((peer) => peer.socket.disconnect());
        await server.start();
        typing.expectKeptOnce(await admin.read(id));

        await Promise.all(peers.map((peer) => peer.socket.connect()));
        await Promise.all(peers.map((peer) => peer.saved()));
      }

      const stored = await admin.read(id);
      expect(typing.acknowledged()).toHaveLength(typing.count);
      typing.expectKeptOnce(stored);
      for (const peer of peers) await expect.poll(() => peer.text.toString()).toBe(stored);
    });

    test("a graceful stop during typing exits cleanly and keeps the text", async ({
      server,
      admin,
      newPeer,
    }) => {
      const typing = new Typing(new Random(2));
      const { id } = await admin.createNote();
      const peer = await newPeer(admin, id);
      let alive = true;
      const typist = typing.typeWhile(peer, () => alive);
      await expect.poll(() => peer.acknowledged).toBeGreaterThan(20);

      const exitCode = await server.stop("SIGTERM");
      alive = false;
      await typist;
      peer.close();
      await server.start();

      expect(exitCode).toBe(0);
      typing.expectKeptOnce(await admin.read(id));
    });
  });
}
