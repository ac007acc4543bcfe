import { openNote } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

async function sharedNote(admin) {
  const { id } = await admin.createNote("alpha");
  const guest = await admin.invite("guest");
  await admin.share(id, guest, "editor");
  return { id, guest };
}

const WAYS_TO_LOSE_ACCESS = [
  {
    name: "unsharing",
    reason: "knotebook:revoked",
    revoke: ({ admin, id, guest }) => admin.unshare(id, guest),
  },
  {
    name: "signing out",
    reason: "knotebook:revoked",
    revoke: ({ guest }) => guest.call("POST", "/api/auth/logout"),
  },
];

for (const { name, reason, revoke } of WAYS_TO_LOSE_ACCESS) {
  test(`after ${name} an open connection neither sends nor receives`, async ({
    admin,
    newPeer,
  }) => {
    const { id, guest } = await sharedNote(admin);
    const [owner, revoked] = [await newPeer(admin, id), await newPeer(guest, id)];

    await revoke({ admin, id, guest });
    await expect.poll(() => revoked.closeReasons).toContain(reason);
    revoked.append(" late");
    owner.append(" secret");
    await owner.saved();

    expect(await admin.read(id)).toBe("alpha secret");
    expect(revoked.text.toString()).toBe("alpha late");
  });
}

test("trashing a note closes its connections", async ({ admin, newPeer }) => {
  const { id, guest } = await sharedNote(admin);
  const peer = await newPeer(guest, id);

  await admin.call("DELETE", `/api/notes/${id}`);

  await expect.poll(() => peer.closeReasons).toContain("knotebook:note-deleted");
});

test("an open editor stops taking text when its note is unshared", async ({
  admin,
  newPage,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404/);
  const { id, guest } = await sharedNote(admin);
  const page = await newPage(guest);
  await openNote(page, id);

  await admin.unshare(id, guest);

  await expect(page.locator("[contenteditable=true]")).toHaveCount(0);
});

test("an open editor turns read-only for a new viewer, who still sees edits", async ({
  admin,
  newPage,
  newPeer,
}) => {
  const { id, guest } = await sharedNote(admin);
  const page = await newPage(guest);
  await openNote(page, id);

  await admin.share(id, guest, "viewer");
  await expect(page.locator("[contenteditable=true]")).toHaveCount(0);
  (await newPeer(admin, id)).append(" beta");

  await expect(page.getByText("alpha beta")).toBeVisible();
});
