import { randomBytes } from "node:crypto";
import { readdir } from "node:fs/promises";
import { Cable } from "../mocks/cable.ts";
import { expect, test } from "../support/cluster.ts";
import { attach, download, sendFiles } from "../support/files.ts";
import { Server } from "../support/server.ts";

// Large enough to be stored in parts.
const CONTENT = randomBytes(7 * 2 ** 20);

async function noteWithFile(person) {
  const note = await person.createNote();
  const file = await attach(person, note.id, "data.bin", CONTENT);
  const markdown = `[data](/api/uploads/${file})`;
  await person.call("POST", `/api/notes/${note.id}/edits`, { op: "append", markdown });
  return { note, file };
}

async function expectWhole(person, file) {
  expect(CONTENT.equals(await download(person, `/api/uploads/${file}`))).toBe(true);
}

async function linkedFile(person, noteId) {
  return (await person.read(noteId)).match(/uploads\/([\w-]+)/)[1];
}

test("a file is uploaded on one server, and read, copied and purged on another", async ({
  store,
  servers,
  admin,
}) => {
  const { note, file } = await noteWithFile(admin);
  const elsewhere = admin.at(servers[1].url);
  const stored = () => store.list(servers[0].env, "uploads");
  await expectWhole(elsewhere, file);
  for (const { dataDir } of servers) expect(await readdir(dataDir)).toEqual([]);

  const copy = await elsewhere.call("POST", `/api/notes/${note.id}/copy`, {});
  const copiedFile = await linkedFile(admin, copy.id);
  expect(await stored()).toEqual([file, copiedFile].sort());

  await elsewhere.call("DELETE", `/api/notes/${note.id}`);
  await elsewhere.call("POST", "/api/trash/purge", { ids: [note.id] });
  await expect.poll(stored).toEqual([copiedFile]);
  await expect(download(admin, `/api/uploads/${file}`)).rejects.toThrow("404");
  await expectWhole(admin, copiedFile);
});

test("an export from one server is imported on another with its file", async ({
  servers,
  admin,
}) => {
  await noteWithFile(admin);
  const guest = await admin.invite("guest");
  const zip = await download(admin.at(servers[1].url), "/api/export");
  await sendFiles(guest, "/api/import/personal", { "notes.zip": zip });
  await expect
    .poll(() => guest.call("GET", "/api/import"))
    .toMatchObject({ finished: true, notes: 1, attachments: 1 });
  const [{ id }] = await guest.call("GET", "/api/notes");
  await expectWhole(guest.at(servers[1].url), await linkedFile(guest, id));
});

test("a backup takes files from a bucket to a data folder, and on to a bucket", async ({
  store,
  server,
  admin,
}) => {
  const { file } = await noteWithFile(admin);
  const [backup, place] = [test.info().outputPath("site.zip"), store.newPlace()];
  await server.run("backup", backup);
  for (const storage of [{}, place]) {
    const restored = await Server.launch({
      env: { APP_SECRET: server.env.APP_SECRET, ...storage },
      prepare: (empty) => empty.run("restore", backup),
    });
    try {
      await expectWhole(await restored.admin(), file);
      await restored.run("backup", backup);
    } finally {
      await restored.remove();
    }
  }
  expect(await store.list(place, "uploads")).toEqual([file]);
});

test("a command without the server's bucket is refused", async ({ server, admin }) => {
  const { STORAGE_URL } = server.env;
  const file = test.info().outputPath("site.zip");
  delete server.env.STORAGE_URL;
  for (const command of [["backup"], ["import", "--user", admin.user.email]])
    await expect(server.run(...command, file)).rejects.toThrow(`its files at ${STORAGE_URL}`);
});

test("the nightly backup goes to the bucket, where each server finds it", async ({
  store,
  servers,
  admin,
}) => {
  await admin.call("PATCH", "/api/admin/backups", { keep: 7 });
  await Promise.all(servers.map((server) => server.stop()));
  await Promise.all(servers.map((server) => server.start()));
  const stored = () => store.list(servers[0].env, "backups");
  await expect.poll(stored).toEqual([expect.stringMatching(/^knotwork-.*zip$/)]);
  for (const { url } of servers) {
    const listed = await admin.at(url).call("GET", "/api/admin/backups");
    expect(JSON.stringify(listed)).toContain((await stored())[0]);
  }
});

test("a wrong key stops the start", async ({ server }) => {
  await expect(server.another({ AWS_SECRET_ACCESS_KEY: "wrong" })).rejects.toThrow("STORAGE_URL");
});

test("while the store is away, uploads fail and notes carry on", async ({ server, admin }) => {
  const cable = await Cable.to(server.env.AWS_ENDPOINT);
  const other = await server.another({ AWS_ENDPOINT: new URL(cable.url).origin });
  try {
    const person = admin.at(other.url);
    cable.cut();
    const { id } = await person.createNote("alpha");
    await expect(attach(person, id, "data.bin", Buffer.from("lost"))).rejects.toThrow(/: 5\d\d /);
    expect(await person.read(id)).toBe("alpha");
    cable.mend();
    await expectWhole(person, await attach(person, id, "data.bin", CONTENT));
    expect(await person.call("GET", "/api/storage")).toMatchObject({ usedBytes: CONTENT.length });
  } finally {
    await other.stop("SIGKILL");
    cable.remove();
  }
});
