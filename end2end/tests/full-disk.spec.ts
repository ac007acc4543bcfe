import { cp } from "node:fs/promises";
import { saveState } from "../support/browser.ts";
import { visibleDataDir, fillableDisk } from "../support/disk.ts";
import { OpenNote } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

const disk = fillableDisk();
test.use({ serverOptions: { wrapper: disk.wrapper } });

test("on a full disk nobody is told Saved, and room stores the waiting edits", async ({
  server,
  admin,
  page,
  newPeer,
}) => {
  const note = await OpenNote.create(page, admin, "alpha");
  const peer = await newPeer(admin, note.id);
  await expect(saveState(page)).toHaveText("Saved");

  disk.fill(server);
  await saveState(page).evaluate((state) => {
    window.shown = [];
    const watch = new MutationObserver(() => window.shown.push(state.textContent));
    watch.observe(state, { subtree: true, childList: true, characterData: true });
  });
  await note.type(" beta");
  await expect(saveState(page)).toHaveText("Not stored");
  await expect(page.getByRole("alert")).toContainText("its disk may be full");
  await expect.poll(() => peer.text.toString()).toBe("alpha beta");
  peer.append(" gamma");
  await expect(note.content).toContainText("alpha beta gamma");
  await expect(admin.createNote("refused")).rejects.toThrow(/: 5\d\d /);
  const failures = () => server.output.split("cannot store edits").length;
  const before = failures();
  await expect.poll(failures, "two more attempts fail").toBeGreaterThan(before + 1);
  expect(peer.acknowledged).toBe(0);
  expect(await page.evaluate(() => window.shown)).not.toContain("Saved");

  disk.makeRoom(server);
  await peer.saved();
  await expect(saveState(page)).toHaveText("Saved");
  await expect(page.getByRole("alert")).toHaveCount(0);

  // What a crash would leave now.
  const DATA_DIR = test.info().outputPath("data");
  process.kill(server.pid, "SIGSTOP");
  await cp(visibleDataDir(server), DATA_DIR, { recursive: true });
  const survivor = await server.another({ DATA_DIR });
  const stored = await admin
    .at(survivor.url)
    .read(note.id)
    .finally(() => survivor.stop());
  expect(stored).toBe("alpha beta gamma");
});
