import { createHash, randomUUID } from "node:crypto";
import type { Locator, Page } from "@playwright/test";
import { PASSWORD, type Person } from "../support/api.ts";
import { type Answer, Assistant } from "../support/assistant.ts";
import { button, visit } from "../support/browser.ts";
import { picture } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";
import { DATABASES } from "../support/server.ts";

const LEVELS = {
  inbox: "Add to Inbox",
  append: "Add only",
  read: "Read only",
  read_add: "Read and add",
  full: "Edit and organize",
};
type Level = keyof typeof LEVELS;

const ORGANIZERS: Level[] = ["full"];
const WRITERS: Level[] = ["read_add", "full"];
const READERS: Level[] = ["read", ...WRITERS];
const EVERYONE: Level[] = ["inbox", "append", ...READERS];

/** Who may call each tool, in an order in which the calls make sense, with its arguments. */
function script(place: Answer): [tool: string, levels: Level[], input?: object][] {
  const { thread_id, note_id, folder_id, version_id, request_id, group_id, image, file } = place;
  const write = (input: object): object => ({ operation_id: randomUUID(), ...input });
  const change = (input: object): object => write({ expected_revision: 1, ...input });
  const rule = { date: "2040-01-01", time: "09:00", repeat: { every: "week", interval: 2 } };
  return [
    ["get_access", EVERYONE],
    ["get_guide", EVERYONE, { topic: "formatting" }],
    ["get_operation", EVERYONE, { operation_id: randomUUID() }],
    ["create_note", ["inbox", "append", ...WRITERS], write({ content: "For the Inbox" })],
    ["list_threads", ["append", ...READERS]],
    ["upload_note_image", ["append", ...WRITERS], write({ thread_id, ...place.upload })],
    ["get_thread", READERS, { thread_id }],
    ["get_note", READERS, { note_id }],
    ["get_note_history", READERS, { note_id }],
    ["get_note_version", READERS, { note_id, version_id }],
    ["read_note_attachment", READERS, { note_id, attachment_id: image }],
    ["read_note_file", READERS, { note_id, file_id: file }],
    ["search", READERS, { query: "heron" }],
    ["list_folders", READERS],
    ["list_notes", READERS],
    ["list_trash", READERS],
    ["read_note_outline", READERS, { note_id }],
    ["read_note_section", READERS, { note_id, section_id: "_top" }],
    ["create_transfer_token", READERS, { note_id, purpose: "download" }],
    ["open_notes_as_files", READERS],
    ["set_reminder", WRITERS, write({ thread_id, rule })],
    ["list_reminders", READERS, { thread_id }],
    ["get_reminder", READERS, { thread_id }],
    ["remove_reminder", WRITERS, write({ thread_id })],
    ["list_requests", WRITERS],
    ["get_request", WRITERS, { request_id }],
    ["claim_request", WRITERS, write({ request_id })],
    ["report_request_status", WRITERS, write({ request_id, state: "running" })],
    ["complete_request", WRITERS, write({ request_id, content: "Counted." })],
    ["create_thread", WRITERS, write({ title: "Another" })],
    ["update_note", WRITERS, change({ note_id, content: "Two herons" })],
    ["restore_note_version", WRITERS, change({ note_id, version_id })],
    ["edit_note", WRITERS, { note_id, op: "append", markdown: "And an otter." }],
    ["copy_note", WRITERS, { note_id }],
    ["update_note_properties", ORGANIZERS, change({ note_id, properties: { done_at: null } })],
    ["move_note", WRITERS, change({ note_id, thread_id: folder_id })],
    ["trash_note", WRITERS, change({ note_id })],
    ["restore_note", WRITERS, change({ note_id })],
    ["move_note_to_group", ORGANIZERS, { note_id, group_id }],
    ["list_statuses", ORGANIZERS],
    ["update_thread", ORGANIZERS, change({ thread_id, properties: { status: "Done" } })],
    ["archive_thread", ORGANIZERS, change({ thread_id })],
    ["unarchive_thread", ORGANIZERS, change({ thread_id })],
    ["trash_thread", ORGANIZERS, change({ thread_id })],
    ["restore_thread", ORGANIZERS, change({ thread_id })],
    ["create_folder", ORGANIZERS, write({ name: "Another" })],
    ["rename_folder", ORGANIZERS, change({ folder_id, name: "Renamed" })],
    ["move_folder", ORGANIZERS, change({ folder_id })],
    ["trash_folder", ORGANIZERS, change({ folder_id })],
    ["restore_folder", ORGANIZERS, change({ folder_id })],
    ["delete_folder_container", ORGANIZERS, change({ folder_id })],
    ["move_thread", ORGANIZERS, change({ thread_id })],
  ];
}

/** Something for every tool to work on. The note is the assistant's own, if it can add one. */
async function furnish(
  page: Page,
  admin: Person,
  assistant: Assistant,
  writes: boolean,
): Promise<Answer> {
  const create = async (path: string, body: object): Promise<string> =>
    (await admin.call<Answer>("POST", path, body)).id;
  const thread_id = await create("/api/threads", { title: "Birds", space: { kind: "personal" } });
  const post = (content: string): Promise<string> =>
    create(`/api/threads/${thread_id}/notes`, { content });
  const addition = { operation_id: randomUUID(), thread_id, content: "A heron" };
  const note_id = writes
    ? (await assistant.call("create_note", addition)).entity_id
    : await post("A heron");
  const attach = async (name: string, buffer: Buffer): Promise<string> => {
    const multipart = { file: { name, mimeType: "application/octet-stream", buffer } };
    return (await (await page.request.post(`/api/notes/${note_id}/uploads`, { multipart })).json())
      .id;
  };
  const png = Buffer.from((await picture(page, 60)).base64, "base64");
  const checksum = createHash("sha256").update(png).digest("hex");
  await post("@scout Count the herons");
  return {
    thread_id,
    note_id,
    folder_id: await create("/api/folders", { name: "Trips", space: { kind: "personal" } }),
    group_id: await create("/api/groups", { name: "Field team" }),
    version_id: await create(`/api/notes/${note_id}/versions`, {}),
    request_id: writes ? (await assistant.call("list_requests")).requests[0].id : randomUUID(),
    image: await attach("heron.png", png),
    file: await attach("count.txt", Buffer.from("Two")),
    upload: { mime_type: "image/png", checksum, data: png.toString("base64") },
  };
}

for (const [level, label] of Object.entries(LEVELS) as [Level, string][]) {
  test(`at ${label}, each of the 52 tools is listed, allowed or refused as it should be`, async ({
    page,
    admin,
    server,
  }) => {
    const writes = WRITERS.includes(level);
    const assistant = await Assistant.authorize(page, `${server.url}/mcp`, "Scout", async () => {
      await page.getByRole("radio", { name: label }).check();
      if (writes) await page.getByRole("switch", { name: "Receives requests" }).check();
      if (level !== "full") return;
      await page.getByRole("checkbox", { name: "Move notes into groups" }).check();
      await page.getByRole("checkbox", { name: "All shared places" }).check();
    });
    expect(await assistant.call("get_access")).toMatchObject({ level });
    const place = await furnish(page, admin, assistant, writes);
    const steps = script(place);
    expect(new Set(steps.map(([tool]) => tool)).size).toBe(52);
    const listed = steps.filter(([, levels]) => writes || levels.includes(level));
    expect(await assistant.tools()).toEqual(listed.map(([tool]) => tool).sort());

    let claim_id: string | undefined;
    for (const [tool, levels, given] of steps) {
      const input: Answer = { ...given };
      if (["update_note", "restore_note_version"].includes(tool)) {
        const read = writes
          ? await assistant.call("get_note", { note_id: place.note_id })
          : undefined;
        input.context_receipt = read?.context_receipt ?? "unread";
        input.expected_revision = read?.note.content_revision ?? 1;
      }
      if (["report_request_status", "complete_request"].includes(tool)) input.claim_id = claim_id;
      if (levels.includes(level)) {
        const answer = await assistant.call(tool, input);
        claim_id ??= answer.claim_id;
      } else {
        expect(await assistant.refusal(tool, input), tool).toMatchObject({
          status: "rejected",
          code: expect.stringMatching(/^(read|write|edit|organize)_not_allowed$/),
          details: { manage_url: expect.stringContaining(`${server.url}/settings/`) },
        });
      }
    }
  });
}

test("a refusal's link proposes the next level, and raising it takes the password", async ({
  page,
  admin,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[13] .*\/api\/auth\/tokens\//);
  const assistant = await Assistant.authorize(page, `${server.url}/mcp`, "Scout");
  const { id: note_id } = await admin.createNote("Mine");
  const edit = { note_id, op: "append", markdown: "And theirs" };
  const { code, details } = await assistant.refusal("edit_note", edit);
  expect([code, details.needs]).toEqual(["edit_not_allowed", "full"]);

  await visit(page, details.manage_url);
  await expect(page.getByRole("radio", { name: LEVELS.full })).toBeChecked();
  await page.getByLabel("Password").fill("not the password");
  await button(page, "Save access").click();
  await expect(page.getByRole("alert")).toBeVisible();
  expect(await assistant.call("get_access")).toMatchObject({ level: "read_add" });
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Save access").click();
  await expect(page.getByLabel("Password")).toBeHidden();
  await assistant.call("edit_note", edit);
  expect(await admin.read(note_id)).toContain("And theirs");
});

for (const database of DATABASES) {
  test.describe(database, () => {
    test.use({ serverOptions: { database } });

    test("one operation sent twenty times at once, and after kill -9, makes one note", async ({
      admin,
      server,
    }) => {
      const token = await admin.token("Script", { level: "read_add" });
      const assistant = await Assistant.withToken(`${server.url}/mcp`, token);
      const input = { operation_id: randomUUID(), content: "Once" };
      const send = (): Promise<Answer> => assistant.call("create_note", input);
      const receipts = await Promise.all(Array.from({ length: 20 }, send));
      await server.stop("SIGKILL");
      await server.start();
      receipts.push(
        await send(),
        await assistant.call("get_operation", { operation_id: input.operation_id }),
      );

      expect(receipts).toEqual(Array(22).fill(receipts[0]));
      expect(await admin.call("GET", "/api/notes")).toMatchObject([{ id: receipts[0].entity_id }]);
    });
  });
}

test("unticking a place hides it and all that it holds", async ({ page, admin, server }) => {
  const space = { kind: "personal" };
  const diary = await admin.call<Answer>("POST", "/api/folders", { name: "Diary", space });
  const group = await admin.call<Answer>("POST", "/api/groups", { name: "Field team" });
  await admin.call("POST", "/api/threads", { title: "Dreams", parentId: diary.id });
  await admin.call("POST", "/api/notes", { title: "Monday", folderId: diary.id });
  await admin.call("POST", "/api/notes", { title: "Rota", groupId: group.id });
  await admin.createNote("Rope", "Kit list");
  const place = (name: string): Locator =>
    page.getByRole("group", { name: "Where", exact: true }).getByRole("checkbox", { name });
  const assistant = await Assistant.authorize(page, `${server.url}/mcp`, "Scout", async () => {
    await place("Everything").uncheck();
    await place("My notes").check();
    await place("Diary").uncheck();
    await expect(place("Dreams")).not.toBeChecked();
  });
  const titles = async (): Promise<string[]> =>
    (await assistant.call("list_notes")).notes.map((note: Answer) => note.title).sort();
  expect(await titles()).toEqual(["Kit list"]);
  expect((await assistant.call("list_threads")).threads).toEqual([]);

  await visit(page, "/settings/authorization");
  await page.getByRole("link", { name: "Scout" }).click();
  await expect(place("Diary")).not.toBeChecked();
  await place("Field team").check();
  await place("Dreams").check();
  await button(page, "Save access").click();
  await expect.poll(titles).toEqual(["Kit list", "Rota"]);
  expect((await assistant.call("list_threads")).threads).toMatchObject([{ title: "Dreams" }]);
});
