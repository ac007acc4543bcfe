import { expect, test } from "../support/fixtures.ts";

test("a version replaces all of a note in which a peer has split an emoji", async ({
  admin,
  newPeer,
}) => {
  const { id } = await admin.createNote("first");
  const version = await admin.call("POST", `/api/notes/${id}/versions`, {});
  const peer = await newPeer(admin, id);
  peer.append(" 😀 end");
  await peer.saved();
  peer.text.delete("first ".length, 1);
  await peer.saved();

  const choice = { versionId: version.id, discardUnsaved: true };
  await admin.call("POST", `/api/notes/${id}/versions/${version.seq}/apply`, choice);
  expect(await admin.read(id)).toBe("first");
});
