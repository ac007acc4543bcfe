import { setTimeout as sleep } from "node:timers/promises";
import { Cable } from "../mocks/cable.ts";
import { editor, openNote, typeAtEnd } from "../support/browser.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { Peer } from "../support/peer.ts";
import { Postgres } from "../support/postgres.ts";
import { Random } from "../support/random.ts";
import { Typing } from "../support/typing.ts";

const test = base.extend({
  serverOptions: { database: "postgres" },

  /** Starts another server, whose link to the database can be cut. */
  join: async ({ server }, use) => {
    const [nodes, peers] = [[], []];
    await use(async () => {
      const cable = await Cable.to(server.env.DATABASE_URL);
      const other = await server.another({ DATABASE_URL: cable.url });
      nodes.push({ cable, other });
      const open = async (person, id) => {
        const peer = await Peer.open(person.at(other.url), id);
        peers.push(peer);
        return peer;
      };
      return { cable, other, open };
    });
    peers.forEach((peer) => peer.close());
    for (const { cable, other } of nodes) {
      await other.stop("SIGKILL");
      cable.remove();
      expect(other.output).not.toContain("panicked");
    }
  },
});

const restartable = test.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  postgres: async ({}, use) => {
    const postgres = await Postgres.start();
    await use(postgres);
    await postgres.remove();
  },
  serverOptions: ({ postgres }, use) => use({ env: { DATABASE_URL: postgres.url } }),
});

restartable(
  "twenty typists on three servers converge through kills, cuts and database restarts",
  async ({ postgres, admin, join }) => {
    test.slow();
    const nodes = [await join(), await join(), await join()];
    const ids = [(await admin.createNote()).id, (await admin.createNote()).id];
    const peers = await Promise.all(
      Array.from({ length: 20 }, (_, n) => nodes[n % 3].open(admin, ids[n % 2])),
    );
    // The stock provider gives up if its token cannot be had or checked. A tab tries again.
    for (const { provider, socket } of peers)
      provider.on("authenticationFailed", () => socket.webSocket?.close());
    const typing = new Typing(new Random(1), 400);
    let isTyping = true;
    const typists = peers.map((peer) => typing.typeWhile(peer, () => isTyping));
    const everyoneIsAcknowledged = async () => {
      const before = peers.map((peer) => peer.acknowledged);
      const isPast = () => peers.every((peer, n) => peer.acknowledged > before[n]);
      await expect.poll(isPast, { timeout: 60_000 }).toBe(true);
    };
    const stored = async () => (await Promise.all(ids.map((id) => admin.read(id)))).join("");

    for (const { other } of nodes) {
      await everyoneIsAcknowledged();
      await other.stop("SIGKILL");
      const acknowledged = typing.acknowledged();
      expect([...(await stored())]).toEqual(expect.arrayContaining(acknowledged));
      await other.start();
    }
    for (const cut of [nodes.slice(0, 1), nodes]) {
      await everyoneIsAcknowledged();
      cut.forEach(({ cable }) => cable.cut());
      // This one has to come back while its server has no database.
      peers[0].socket.webSocket.close();
      await sleep(2000);
      cut.forEach(({ cable }) => cable.mend());
    }
    for (const mode of ["fast", "immediate"]) {
      await everyoneIsAcknowledged();
      await postgres.restart(mode);
    }
    await everyoneIsAcknowledged();
    isTyping = false;
    await Promise.all(typists);
    await Promise.all(peers.map((peer) => peer.saved()));

    expect(typing.acknowledged()).toHaveLength(typing.count);
    typing.expectKeptOnce(await stored());
    for (const [n, peer] of peers.entries())
      await expect.poll(() => peer.text.toString()).toBe(await admin.read(ids[n % 2]));
  },
);

test("unsharing on one server closes the socket on another", async ({ admin, join }) => {
  const [{ open }, { id }, guest] = [
    await join(),
    await admin.createNote("alpha"),
    await admin.invite("guest"),
  ];
  await admin.share(id, guest, "editor");
  const peer = await open(guest, id);
  await admin.unshare(id, guest);
  await expect.poll(() => peer.closeReasons).toContain("knotebook:revoked");
});

test("a server that was cut off catches up on edits, access and limits", async ({
  admin,
  join,
}) => {
  const [{ cable, other, open }, guest] = [await join(), await admin.invite("guest")];
  const { id } = await admin.createNote("alpha");
  await admin.share(id, guest, "editor");
  const [owner, revoked] = [await open(admin, id), await open(guest, id)];
  cable.cut();
  await admin.unshare(id, guest);
  await admin.call("POST", `/api/notes/${id}/edits`, { op: "append", markdown: "secret" });
  await admin.call("PATCH", "/api/admin/limits", { set: { rateSearch: 77 } });
  await expect(other.run("health")).rejects.toThrow("not ready");
  await expect(admin.at(other.url).read(id)).rejects.toThrow("503");
  cable.mend();

  await expect.poll(() => owner.text.toString()).toContain("secret");
  await expect.poll(() => revoked.closeReasons).not.toEqual([]);
  expect(revoked.text.toString()).toBe("alpha");
  const { items } = await admin.at(other.url).call("GET", "/api/admin/limits");
  expect(items).toContainEqual(expect.objectContaining({ key: "rateSearch", value: 77 }));
});

test("of two writes with one if_match on two servers, one wins", async ({
  server,
  admin,
  join,
}) => {
  const [{ other }, { id }] = [await join(), await admin.createNote("start")];
  for (let round = 0; round < 10; round++) {
    const { fingerprint } = await admin.call("GET", `/api/notes/${id}/content`);
    const write = ({ url }) =>
      admin.at(url).call("POST", `/api/notes/${id}/edits`, {
        op: "replace_all",
        markdown: `${round} ${url}`,
        if_match: fingerprint,
      });
    const outcomes = await Promise.allSettled([server, other].map(write));
    const winners = [server, other].filter((_, n) => outcomes[n].status === "fulfilled");
    expect(winners).toHaveLength(1);
    for (const { url } of [server, other])
      expect(await admin.at(url).read(id)).toContain(`${round} ${winners[0].url}`);
  }
});

test("a tab sees the typing, the people and the new notes of another server", async ({
  admin,
  page,
  join,
}) => {
  const [{ other, open }, { id }, guest] = [
    await join(),
    await admin.createNote("alpha"),
    await admin.invite("guest"),
  ];
  await admin.share(id, guest, "editor");
  const peer = await open(guest, id);
  peer.provider.setAwarenessField("user", {});
  await openNote(page, id);
  const people = page.locator(".presence > *");
  await expect(people).toHaveCount(1);
  await typeAtEnd(page, " beta");
  await expect.poll(() => peer.text.toString()).toBe("alpha beta");
  peer.append(" gamma");
  await expect(editor(page)).toContainText("alpha beta gamma");
  await admin.at(other.url).createNote("text", "Made elsewhere");
  await expect(page.getByText("Made elsewhere")).toBeVisible();
  peer.close();
  await expect(people).toHaveCount(0);
});
