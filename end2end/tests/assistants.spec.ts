import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { PASSWORD, send } from "../support/api.ts";
import { type Answer, Assistant } from "../support/assistant.ts";
import { button, saveState, visit } from "../support/browser.ts";
import { OpenNote, picture } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";
import { ADMIN_EMAIL } from "../support/server.ts";

const PLAN = "# Route\n\nBy the river.\n\n# Kit\n\nRope.\n\n# Diary\n\nDay one:";

async function sectionNamed(
  assistant: Assistant,
  note_id: string,
  heading: string,
): Promise<Answer> {
  const { sections } = await assistant.call("read_note_outline", { note_id });
  const section_id = sections.find((section: Answer) => section.heading === heading).sectionId;
  const { section } = await assistant.call("read_note_section", { note_id, section_id });
  return { note_id, section_id, if_match: section.fingerprint };
}

async function grantEverything(page: Page): Promise<void> {
  await page.getByRole("radio", { name: "Edit and organize" }).check();
  await page.getByRole("checkbox", { name: "Move notes into groups" }).check();
  await page.getByRole("checkbox", { name: "All shared places" }).check();
}

test("given only the address, the SDK signs in, calls all 20 tools and refreshes", async ({
  page,
  admin,
  server,
}) => {
  const assistant = await Assistant.authorize(page, `${server.url}/api/mcp`, "Scout", () =>
    grantEverything(page),
  );
  const group = await admin.call<{ id: string }>("POST", "/api/groups", { name: "Field team" });

  const { folder } = await assistant.call("create_folder", { name: "Trips" });
  const { folder: inner } = await assistant.call("create_folder", { name: "Draft" });
  await assistant.call("rename_folder", { folder_id: inner.id, name: "Spring" });
  await assistant.call("move_folder", { folder_id: inner.id, parent_id: folder.id });
  expect((await assistant.call("list_folders")).folders).toContainEqual(
    expect.objectContaining({ name: "Spring", parentId: folder.id }),
  );

  const note_id = (await assistant.call("create_note", { title: "Plan", content: PLAN })).note.id;
  const kit = await sectionNamed(assistant, note_id, "Kit");
  await assistant.call("edit_note", { ...kit, op: "replace_section", markdown: "# Kit\n\nTent." });
  expect(await admin.read(note_id)).toBe(PLAN.replace("Rope", "Tent"));
  await assistant.call("move_note_to_folder", { note_id, folder_id: inner.id });
  expect((await assistant.call("list_notes")).notes).toMatchObject([
    { folder: { name: "Spring" } },
  ]);
  expect((await assistant.call("search_notes", { query: "tent" })).notes).toMatchObject([
    { id: note_id },
  ]);

  const ticket = await assistant.call("create_transfer_token", { note_id, purpose: "upload" });
  const [body, png] = [new FormData(), await picture(page, 60)];
  body.set("file", new Blob([Buffer.from(png.base64, "base64")], { type: png.type }), png.name);
  const headers = { authorization: `Bearer ${ticket.token}` };
  const upload = (await (
    await fetch(ticket.url, { method: "POST", headers, body })
  ).json()) as Answer;
  const image = await assistant.attempt("read_note_image", { note_id, upload_id: upload.id });
  expect(image.content).toContainEqual(
    expect.objectContaining({ type: "image", data: png.base64 }),
  );
  expect(await assistant.call("open_notes_as_files")).toMatchObject({ access: "write" });

  const copy = (await assistant.call("copy_note", { note_id })).note;
  const moved = await assistant.call("move_note_to_group", {
    note_id: copy.id,
    group_id: group.id,
  });
  expect(moved.note.owner).toMatchObject({ kind: "group", name: "Field team" });
  await assistant.call("delete_note", { note_id });
  expect((await assistant.call("list_trash")).items).toMatchObject([{ id: note_id }]);
  await assistant.call("restore_note", { note_id });
  expect(await assistant.call("delete_folder", { folder_id: folder.id })).toMatchObject({
    trashedNoteIds: [note_id],
    deletedFolderCount: 2,
  });
  expect([...assistant.called].sort()).toEqual(await assistant.tools());
  expect(assistant.called.size).toBe(20);

  const first = assistant.credentials!.issued!;
  assistant.credentials!.issued = { ...first, access_token: "knb_expired" };
  expect((await assistant.call("list_notes")).notes).toMatchObject([{ id: copy.id }]);
  expect(assistant.credentials!.issued.refresh_token).not.toBe(first.refresh_token);
});

for (const [answer, expected] of Object.entries({ Allow: "code=", Deny: "error=access_denied" })) {
  test(`consent follows a sign-in, and ${answer} reaches an app's own scheme`, async ({
    newPage,
    server,
    expectedErrors,
  }) => {
    expectedErrors.push(/scheme does not have a registered handler/, /status of 410 /);
    const redirect_uri = "notes-app://sign-in/callback";
    const metadata = { client_name: "Desk app", redirect_uris: [redirect_uri] };
    const { client_id } = (await (
      await send("POST", `${server.url}/oauth/register`, metadata)
    ).json()) as Answer;
    const code_challenge = createHash("sha256").update("v".repeat(43)).digest("base64url");
    const query = {
      response_type: "code",
      client_id,
      redirect_uri,
      code_challenge,
      code_challenge_method: "S256",
      state: "s",
    };
    const page = await newPage();
    const devtools = await page.context().newCDPSession(page);
    const destinations: string[] = [];
    devtools.on("Page.frameRequestedNavigation", ({ url }) => destinations.push(url));
    await devtools.send("Page.enable");

    await visit(page, `/oauth/authorize?${new URLSearchParams(query)}`);
    await page.getByLabel("Email").fill(ADMIN_EMAIL);
    await page.getByLabel("Password").fill(PASSWORD);
    await button(page, "Sign in").click();
    await expect(page.getByRole("heading", { name: "Desk app" })).toBeVisible();
    await button(page, answer).click();
    await expect.poll(() => destinations.at(-1)).toMatch(new RegExp(`^notes-app:.*${expected}`));
    await expect(page.getByRole("link", { name: "Return to the app" })).toHaveAttribute(
      "href",
      destinations.at(-1)!,
    );
    await page.reload();
    await expect(page.getByRole("alert")).toContainText("expired");
  });
}

test("a token from the settings page works until it is lowered, paused or revoked", async ({
  page,
  admin,
  server,
}) => {
  await visit(page, "/settings/authorization");
  await button(page, "New token").click();
  await page.getByLabel("Name", { exact: true }).fill("Nightly report");
  await page.getByRole("radio", { name: "Edit and organize" }).check();
  await button(page, "Create token").click();
  const token = await page.getByRole("textbox", { name: "Token" }).inputValue();
  const assistant = await Assistant.withToken(`${server.url}/api/mcp`, token);
  const { note } = await assistant.call("create_note", { content: "Report" });
  expect(await admin.read(note.id)).toBe("Report");

  await button(page, "Close").click();
  await page.getByRole("link", { name: "Nightly report" }).click();
  await page.getByRole("radio", { name: "Read only" }).check();
  await button(page, "Save access").click();
  await expect.poll(() => assistant.tools()).not.toContain("create_note");

  const status = async (): Promise<number> =>
    (await fetch(`${server.url}/api/notes`, { headers: { authorization: `Bearer ${token}` } }))
      .status;
  await page.getByRole("switch", { name: "Paused" }).check();
  await expect.poll(status).toBe(403);
  await page.getByRole("switch", { name: "Paused" }).uncheck();
  await expect.poll(status).toBe(200);
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect.poll(status).toBe(401);
});

test("an assistant shows in the note, and the history reverts its edit", async ({
  page,
  admin,
  server,
}) => {
  const note = await OpenNote.create(page, admin, PLAN);
  const assistant = await Assistant.withToken(`${server.url}/api/mcp`, await admin.token("Scout"));
  const kit = await sectionNamed(assistant, note.id, "Kit");
  await assistant.call("edit_note", { ...kit, op: "replace_section", markdown: "# Kit\n\nTent." });
  await expect(page.getByRole("img", { name: "admin (scout)" })).toBeVisible();
  await expect(page.locator(".md-peer-name")).toHaveText("admin (scout)");
  await note.type(" rain.");

  await button(page, "Show or hide the side panel").click();
  await page.getByRole("tab", { name: "Edits" }).click();
  const edit = page
    .getByRole("tabpanel")
    .getByRole("listitem")
    .filter({ hasText: "admin (scout)" });
  await edit.getByText("Kit").click();
  await expect(edit.locator("del")).toContainText("Rope");
  await expect(edit.locator("ins")).toContainText("Tent");
  await button(edit, "Revert").click();
  await note.expectText(`${PLAN} rain.`);
  await expect(edit.getByText("Reverted", { exact: true })).toBeVisible();
});

test("200 edits and reverts apply while a person types without pause", async ({
  page,
  admin,
  server,
}) => {
  test.slow();
  const note = await OpenNote.create(page, admin, PLAN);
  const assistant = await Assistant.withToken(`${server.url}/api/mcp`, await admin.token("Scout"));
  const diary = await sectionNamed(assistant, note.id, "Diary");
  let [typed, isTyping] = ["", true];
  const typing = (async () => {
    for (let word = 0; isTyping; word++) {
      await page.keyboard.type(` w${word}`, { delay: 20 });
      typed += ` w${word}`;
    }
  })();

  try {
    for (let round = 0; round < 100; round++) {
      const heading = round % 2 ? "Kit" : "Route";
      const change = { op: "replace_section", markdown: `# ${heading}\n\nRound ${round}.` };
      const { editId } = await assistant.call("edit_note", {
        ...(await sectionNamed(assistant, note.id, heading)),
        ...change,
      });
      expect(await note.stored()).toContain(`Round ${round}.`);
      await admin.call("POST", `/api/notes/${note.id}/edits/${editId}/revert`);
    }
    const intrusion = { ...diary, op: "replace_section", markdown: "# Diary\n\nNothing." };
    expect(await assistant.refusal("edit_note", intrusion)).toMatchObject({
      code: "fingerprint_mismatch",
    });
  } finally {
    isTyping = false;
    await typing;
  }
  expect(typed.length).toBeGreaterThan(20);
  await note.expectText(PLAN + typed);
});

test("a file changed with sed merges with what was typed meanwhile", async ({
  page,
  admin,
  server,
}, testInfo) => {
  const note = await OpenNote.create(page, admin, PLAN);
  const assistant = await Assistant.withToken(`${server.url}/api/mcp`, await admin.token("Scout"));
  const files = await assistant.call("open_notes_as_files");
  const headers = { authorization: `Bearer ${files.token}` };
  const folder = testInfo.outputPath("notes");
  const archive = await (await fetch(files.export.url, { headers })).arrayBuffer();
  await mkdir(folder, { recursive: true });
  execFileSync("tar", ["-xzf", "-", "-C", folder], { input: Buffer.from(archive) });
  const file = join(folder, "My notes", "Test note.md");
  execFileSync("sed", ["-i.bak", "s/river/coast/", file]);

  await note.type(" rain.");
  await expect(saveState(page)).toHaveText("Saved");
  const request = { method: "PUT", headers: { ...headers, "content-type": "text/markdown" } };
  const sent = await fetch(files.write.url, { ...request, body: await readFile(file) });
  expect(await sent.json()).toMatchObject({ result: "applied" });
  await note.expectText(`${PLAN.replace("river", "coast")} rain.`);
});
