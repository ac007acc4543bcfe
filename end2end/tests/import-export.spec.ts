import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { picture } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

async function writeFolder(root: string, files: Record<string, string | Buffer>): Promise<string> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  return root;
}

test("a vault is imported from a folder, and its note exported", async ({ page, server }) => {
  const vault = await writeFolder(join(server.dataDir, "Vault"), {
    "trips/Rome.md": "Start\n\n![[map 1.png|100]]\n\nSee [[會議]].\n\nEnd",
    "會議.md": "Minutes",
    "assets/map 1.png": Buffer.from((await picture(page, 200)).base64, "base64"),
    "old.md": Buffer.from("café", "latin1"),
  });
  await page.goto("/settings/files");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Choose a folder" }).click();
  await (await chooser).setFiles(vault);
  await expect(
    page.getByText("Notes imported: 2. Attachments: 1. Files skipped: 1."),
  ).toBeVisible();
  await expect(page.getByRole("main").getByRole("listitem")).toContainText("Vault/old.mdNot UTF-8");

  await page.goto("/");
  await page.getByRole("main").getByRole("link", { name: "Rome" }).click();
  await expect(page.getByRole("img", { name: "map 1" })).toHaveJSProperty("naturalWidth", 200);
  for (const [format, content] of [
    ["ZIP", "attachments/map 1.png"],
    ["HTML", "data:image/png"],
  ]) {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Note actions" }).click();
    await page.getByRole("menuitem", { name: `Export as ${format}` }).click();
    expect((await download).suggestedFilename()).toBe(`Rome.${format.toLowerCase()}`);
    expect(await readFile(await (await download).path(), "latin1")).toContain(content);
  }
});

test("the command line imports and exports beside a running server", async ({ server, admin }) => {
  const member = await admin.invite("member");
  await member.call("POST", "/api/groups", { name: "Team" });
  const folder = await writeFolder(join(server.dataDir, "notes"), {
    "a/One.md": "one",
    ".git/HEAD": "main",
  });
  expect((await server.run("import", "--user", admin.user.email, folder)).stdout).toBe(
    'Skipped ".git/": hidden\nNotes imported: 1. Attachments: 0.\n',
  );

  const file = join(server.dataDir, "notes.zip");
  await server.run("export", "--user", admin.user.email, file);
  await expect(
    server.run("import", "--user", admin.user.email, "--group", "Team", file),
  ).rejects.toThrow("no group of that name");
  await server.run("import", "--user", member.user.email, "--group", "team", file);
  const [note] = await member.call<{ id: string }[]>("GET", "/api/notes");
  expect(note).toMatchObject({ title: "One", group: { name: "Team" } });
  expect(await member.read(note.id)).toBe("one");
});
