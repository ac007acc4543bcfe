// What one server is asked counts on the others, so a proxy may send any request anywhere.

import { send } from "../support/api.ts";
import { test as base, expect } from "../support/fixtures.ts";

const test = base.extend({
  other: async ({ server }, use) => {
    const other = await server.another();
    await use(other);
    await other.stop("SIGKILL");
    expect(other.output).not.toContain("panicked");
  },
});

test.use({ serverOptions: { database: "postgres" } });

test("appends that race on two servers all land, once each", async ({ server, other, admin }) => {
  const { id } = await admin.createNote("start");
  const lines = Array.from({ length: 40 }, (_, n) => `line ${n}`);
  const append = (markdown, n) =>
    admin
      .at([server, other][n % 2].url)
      .call("POST", `/api/notes/${id}/edits`, { op: "append", markdown });
  await Promise.all(lines.map(append));
  expect((await admin.read(id)).trim().split("\n\n").sort()).toEqual([...lines, "start"].sort());
});

test("a rate limit is spent on all servers together", async ({ other, admin, newPeer }) => {
  const { id } = await admin.createNote("alpha");
  const peer = await newPeer(admin, id);
  const edit = (markdown) =>
    admin.at(other.url).call("POST", `/api/notes/${id}/edits`, { op: "append", markdown });
  await admin.call("PATCH", "/api/admin/limits", { set: { rateSearch: 6 } });
  for (let search = 0; search < 6; search++)
    await admin.at(other.url).call("GET", "/api/search?q=a");
  // Notices keep their order, so once this edit has crossed, so have the searches.
  await edit("beta");
  await expect.poll(() => peer.text.toString()).toContain("beta");
  await expect(admin.call("GET", "/api/search?q=a")).rejects.toThrow("429");
});

test("an assistant shows wherever the note is open", async ({ other, admin, newPeer }) => {
  const [{ id }, token] = [await admin.createNote("alpha"), await admin.token("Helper")];
  const peer = await newPeer(admin, id);
  const [edit, headers] = [
    { op: "append", markdown: "beta" },
    { authorization: `Bearer ${token}` },
  ];
  await send("POST", `${other.url}/api/notes/${id}/edits`, edit, headers);
  const kinds = () =>
    [...peer.provider.awareness.getStates().values()].map((s) => s.knotebook?.kind);
  await expect.poll(kinds).toContain("agent");
});

test("a polled link works through another server, for its owner alone", async ({
  other,
  admin,
}) => {
  const [{ id }, guest] = [
    await admin.call("POST", "/api/collab/links"),
    await admin.invite("guest"),
  ];
  const [path, elsewhere] = [`/api/collab/links/${id}`, admin.at(other.url)];
  const [ping, pong] = ["CQ==", "Cg=="];
  await expect(guest.at(other.url).call("GET", path)).rejects.toThrow("404");
  await expect(elsewhere.call("POST", path, { frames: ["?"] })).rejects.toThrow("base64");
  await elsewhere.call("POST", path, { frames: Array(5000).fill(ping) });
  expect(await elsewhere.call("GET", path)).toEqual({ frames: Array(5000).fill(pong) });
  await elsewhere.call("DELETE", path);
  await expect(admin.call("GET", path)).rejects.toThrow("404");
});
