import { once } from "node:events";
import WebSocket from "ws";
import { editor } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { collabUrl } from "../support/protocol.ts";

test.describe("in total", () => {
  test.use({ serverOptions: { env: { MAX_CONNECTIONS: "8" } } });

  test("a connection past the limit is told so, until another closes", async ({ server }) => {
    const sockets = [];
    const connect = async () => {
      const socket = new WebSocket(collabUrl(server.url));
      const refusal = once(socket, "unexpected-response").then(([, response]) => response);
      return Promise.race([once(socket, "open").then(() => void sockets.push(socket)), refusal]);
    };
    let refusal;
    while (!refusal && sockets.length <= 8) refusal = await connect();
    expect(refusal.statusCode).toBe(503);
    expect(refusal.headers["retry-after"]).toBe("5");
    expect((await refusal.toArray()).join("")).toContain("as many connections as it takes");

    sockets.pop().close();
    await expect.poll(connect).toBeUndefined();
    sockets.forEach((socket) => socket.close());
  });
});

test.describe("for one person", () => {
  test.use({ serverOptions: { env: { MAX_CONNECTIONS_PER_PERSON: "3" } } });

  test("a note past the limit says why it waits, and others are not held up", async ({
    admin,
    page,
    newPeer,
    expectedErrors,
  }) => {
    expectedErrors.push(/429.*\/api\/events/);
    const [{ id }, guest] = [await admin.createNote("alpha"), await admin.invite("guest")];
    const peers = [await newPeer(admin, id), await newPeer(admin, id), await newPeer(admin, id)];
    await expect(admin.call("GET", "/api/events")).rejects.toThrow("too many tabs");
    await page.goto(`/notes/${id}`);
    await expect(page.getByRole("alert")).toContainText("You have too many notes open");

    await admin.share(id, guest, "editor");
    await newPeer(guest, id);
    peers.forEach((peer) => peer.close());
    await expect(editor(page)).toContainText("alpha");
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
});
