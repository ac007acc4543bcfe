import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "../support/fixtures.ts";
import { Random } from "../support/random.ts";
import { DATABASES } from "../support/server.ts";
import { Typing } from "../support/typing.ts";

const KILLS = 20;
const TYPISTS = 5;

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
