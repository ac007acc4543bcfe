import * as Y from "yjs";
import { expect, test } from "../support/fixtures.ts";
import { RawConnection } from "../support/protocol.ts";

const NOTE_MAX_BYTES = 1024 * 1024;

function inserting(text) {
  const doc = new Y.Doc();
  doc.getText("markdown").insert(0, text);
  return Y.encodeStateAsUpdate(doc);
}

const CASES = [
  { name: "a viewer's update", role: "viewer", update: inserting("intruding"), answer: /refused/ },
  {
    name: "a truncated update",
    role: "editor",
    update: inserting("cut short").slice(0, -5),
    answer: /closed/,
  },
  {
    name: "an update past the size limit",
    role: "editor",
    update: inserting("x".repeat(NOTE_MAX_BYTES + 1)),
    answer: /refused|closed/,
  },
  {
    name: "a frame far past the size limit",
    role: "editor",
    update: inserting("x".repeat(40 * NOTE_MAX_BYTES)),
    answer: /refused|closed/,
  },
];

test.use({ serverOptions: { env: { NOTE_MAX_BYTES: String(NOTE_MAX_BYTES) } } });

for (const { name, role, update, answer } of CASES) {
  test(`${name} changes nothing and harms no other connection`, async ({
    server,
    admin,
    newPeer,
  }) => {
    const { id } = await admin.createNote("alpha");
    const sender = await admin.invite(role);
    await admin.share(id, sender, role);
    const [writer, reader] = [await newPeer(admin, id), await newPeer(sender, id)];
    const connection = await RawConnection.open(sender, id);

    expect(await connection.sendUpdate(update)).toMatch(answer);

    writer.append(" beta");
    await writer.saved();
    await expect.poll(() => reader.text.toString()).toBe("alpha beta");
    expect([...writer.closeReasons, ...reader.closeReasons]).toEqual([]);

    [writer, reader].forEach((peer) => peer.close());
    await server.stop("SIGKILL");
    await server.start();
    expect(await admin.read(id)).toBe("alpha beta");
  });
}

test("an editor's sound update is applied over the same kind of connection", async ({ admin }) => {
  const { id } = await admin.createNote();
  const connection = await RawConnection.open(admin, id);

  expect(await connection.sendUpdate(inserting("sound"))).toBe("applied");
  expect(await admin.read(id)).toBe("sound");
});
