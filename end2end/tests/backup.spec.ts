import { readFile, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Person } from "../support/api.ts";
import { signIn } from "../support/browser.ts";
import { OpenNote } from "../support/editing.ts";
import { attach } from "../support/files.ts";
import { expect, test } from "../support/fixtures.ts";
import { ADMIN_EMAIL, DATABASES, Server } from "../support/server.ts";

for (const [from, to] of [DATABASES, DATABASES.toReversed()]) {
  test.describe(`from ${from} to ${to}`, () => {
    test.use({ serverOptions: { database: from } });

    test("a backup under load holds every write that was acknowledged before it", async ({
      server,
      admin,
      newPeer,
    }) => {
      const note = await admin.createNote("Log:");
      const peer = await newPeer(admin, note.id);
      let [typed, isBackingUp] = [0, true];
      const created: string[] = [];
      const write = async () => {
        peer.append(` ${typed}`);
        await peer.saved();
        typed++;
        created.push((await admin.createNote(`needle ${typed}`)).id);
      };
      while (typed < 5) await write();
      const [text, ids] = [peer.text.toString(), [...created]];
      const file = join(server.dataDir, "site.zip");
      const backup = server.run("backup", file).finally(() => (isBackingUp = false));
      while (isBackingUp && typed < 1000) await write();
      await backup;
      expect((await stat(file)).mode & 0o777).toBe(0o600);

      const restored = await Server.launch({ database: to, firstStart: true });
      try {
        await restored.stop();
        await restored.run("restore", file);
        await restored.start();
        const again = await Person.signIn(restored.url, ADMIN_EMAIL);
        expect(await again.read(note.id)).toContain(text);
        for (const [index, id] of ids.entries())
          expect(await again.read(id)).toBe(`needle ${index + 1}`);
        await expect(restored.run("restore", file)).rejects.toThrow("already a site");
      } finally {
        await restored.remove();
      }
    });
  });
}

test("a file that is not a whole backup is refused", async ({ server }) => {
  const file = join(server.dataDir, "site.zip");
  await server.run("backup", file);
  await writeFile(file, (await readFile(file)).subarray(0, -100));
  await expect(server.run("restore", file)).rejects.toThrow("not a whole Knotwork backup");
});

test("a backup that would lack the site or its attachments fails", async ({ server, admin }) => {
  const file = join(server.dataDir, "site.zip");
  const typo = `--database-url=sqlite:${server.dataDir}/typo.db`;
  await expect(server.run("backup", file, typo)).rejects.toThrow("there is no site");
  const note = await admin.createNote();
  for (const name of ["one.bin", "two.bin"]) await attach(admin, note.id, name, Buffer.from(name));
  await rm(join(server.dataDir, "uploads"), { recursive: true });
  await expect(server.run("backup", file)).rejects.toThrow("none of the attachments");
  await expect(stat(file)).rejects.toThrow("ENOENT");
});

test("an admin turns nightly backups on", async ({ server, page }) => {
  await page.goto("/admin/backups");
  await page.getByRole("switch", { name: "Back up every night" }).check();
  await expect(page.getByLabel("Backups to keep")).toHaveValue("7");
  await page.goto("about:blank");
  await server.stop();
  await server.start();
  const folder = () => readdir(join(server.dataDir, "backups")).catch(() => []);
  await expect.poll(folder).toEqual([expect.stringMatching(/^knotwork-.*zip$/)]);
  await page.goto("/admin/backups");
  await expect(page.getByRole("main").getByRole("listitem")).toContainText((await folder())[0]);
});

test("a tab from before a restore offers its text instead of merging it", async ({
  server,
  admin,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_|WebSocket|401/);
  const note = await OpenNote.create(page, admin, "alpha");
  const file = test.info().outputPath("site.zip");
  await server.run("backup", file);
  await note.type(" beta");
  await note.expectText("alpha beta");
  await server.stop();
  await note.type(" gamma");
  await rm(server.dataDir, { recursive: true });
  await server.run("restore", file);
  await server.start();
  const again = await server.admin();
  await signIn(page.context(), again);

  await expect(page.getByRole("alert")).toContainText("restored from a backup");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download my text" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("alpha beta gamma");
  expect(await again.read(note.id)).toBe("alpha");
});
