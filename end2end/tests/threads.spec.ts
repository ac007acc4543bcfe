import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import type { Person } from "../support/api.ts";
import { type Answer, Assistant } from "../support/assistant.ts";
import { button, editor, visit } from "../support/browser.ts";
import { inputMethod } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Workspace" });
const posts = (page: Page): Locator => page.getByRole("list", { name: "Timeline" }).locator("> li");
const post = (page: Page, text: string): Locator => posts(page).filter({ hasText: text });
const composer = (page: Page): Locator =>
  page.getByRole("textbox", { name: /Add a note|Jot something/ });

async function write(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

async function choose(page: Page, opener: Locator, command: string): Promise<void> {
  await opener.click();
  await page.getByRole("menuitem", { name: command, exact: true }).click();
}

async function createThread(person: Person, title: string, ...notes: string[]): Promise<string> {
  const { id } = await person.call<Answer>("POST", "/api/threads", {
    title,
    space: { kind: "personal" },
  });
  for (const content of notes) await person.call("POST", `/api/threads/${id}/notes`, { content });
  return id;
}

test.beforeEach(({ expectedErrors }) => {
  expectedErrors.push(/status of 40[49] .*\/api\/(notes|threads)\//);
});

test("a person limits an assistant to one thread, asks it for work, revokes it and undoes it", async ({
  page,
  admin,
  server,
}) => {
  const thread_id = await createThread(admin, "Survey", "Seven herons");
  const outside = await createThread(admin, "Private", "A secret");
  const assistant = await Assistant.authorize(page, `${server.url}/mcp`, "Scout", async () => {
    await page.getByRole("radio", { name: "Edit and organize" }).check();
    await page.getByRole("checkbox", { name: "Everything" }).uncheck();
    await page.getByRole("checkbox", { name: "Survey" }).check();
    await page.getByRole("switch", { name: "Receives requests" }).check();
  });
  const act = (tool: string, input: object): Promise<Answer> =>
    assistant.call(tool, { operation_id: randomUUID(), ...input });
  expect((await assistant.call("list_threads")).threads).toMatchObject([{ title: "Survey" }]);
  expect(await assistant.refusal("get_thread", { thread_id: outside })).toMatchObject({
    code: "unavailable",
  });

  await test.step("the request, its question and its result arrive live", async () => {
    await visit(page, `/threads/${thread_id}`);
    await button(page, "@scout").click();
    await page.keyboard.type("Tidy up the count");
    await expect(page.getByText("This goes to @scout as a request.")).toBeVisible();
    await page.keyboard.press("Enter");
    const progress = post(page, "Tidy up").getByRole("status");
    await expect(progress).toContainText("Waiting to be picked up");

    const request_id = (await assistant.call("list_requests")).requests[0].id;
    const { claim_id } = await act("claim_request", { request_id });
    await expect(progress).toContainText("Working");
    await act("report_request_status", {
      request_id,
      claim_id,
      state: "needs_input",
      question: "In **words** or digits?",
    });
    await expect(post(page, "In words or digits?")).toContainText("admin (scout)");
    await page.getByRole("textbox", { name: "Your answer" }).fill("Digits");
    await button(page, "Send the answer").click();
    await expect(posts(page)).toHaveCount(4);
    expect(
      (await assistant.call("get_request", { request_id })).request.notes.at(-1).content,
    ).toContain("Digits");

    const note_id = (await assistant.call("get_thread", { thread_id })).notes.find((note: Answer) =>
      note.preview.includes("Seven"),
    ).id;
    await act("edit_note", { note_id, op: "replace_text", old: "Seven", new: "7" });
    await act("create_note", { thread_id, content: "A stray thought" });
    await act("create_note", { thread_id, content: "A useful list" });
    await act("update_thread", { thread_id, expected_revision: 1, properties: { title: "Count" } });
    await act("complete_request", { request_id, claim_id, content: "It is in digits now." });
    await expect(post(page, "It is in digits now.")).toContainText("Result");
    await expect(progress).toContainText("Completed");
    await expect(post(page, "7 herons")).toBeVisible();
  });

  await test.step("the person builds on one of its notes", async () => {
    await button(post(page, "A useful list"), "Edit").click();
    await expect(editor(page)).toBeFocused();
    await page.keyboard.press("Control+End");
    await page.keyboard.type(", with my part");
    await expect(page.locator(".save-state")).toHaveText("Saved");
    await button(page, "Done").click();
  });

  await test.step("revoking and undoing keeps the person's work, and names it", async () => {
    await visit(page, "/settings/authorization");
    await page.getByRole("link", { name: "Scout" }).click();
    await button(page, "Revoke").click();
    await button(page.getByRole("dialog"), "Revoke").click();
    await expect(page.getByText("Revoked", { exact: true })).toBeVisible();
    await expect(assistant.call("list_threads")).rejects.toThrow();

    await button(page, "Undo everything since…").click();
    await button(page.getByRole("dialog"), "Undo").click();
    await expect(
      page.getByRole("status").getByRole("listitem").filter({ hasText: "A useful list" }),
    ).toBeVisible();
    await sidebar(page).getByRole("link", { name: "Survey" }).click();
    await expect(post(page, "Seven herons")).toBeVisible();
    await expect(post(page, "A useful list, with my part")).toBeVisible();
    await expect(post(page, "A stray thought")).toHaveCount(0);
  });
});

test("a thread is written in, marked, described, archived, trashed and restored", async ({
  page,
  admin,
  newPage,
}) => {
  await visit(page, "/threads");
  await button(page, "New thread").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Launch");
  await button(page, "Create").click();
  await write(page, "Book the **hall**");
  await write(page, "Print the map");
  const other = await newPage(admin);
  await visit(other, page.url());
  await expect(posts(other)).toHaveText([/Book the hall/, /Print the map/]);

  await button(post(page, "hall"), "Pin").click();
  await button(post(page, "map"), "Mark as done").click();
  await page.getByLabel("Description").fill("Before the spring");
  await page.keyboard.press("Enter");
  await choose(page, button(page, "To do"), "Edit statuses…");
  await button(page, "Add a status").click();
  await page.getByRole("dialog").getByLabel("Name").last().fill("Blocked");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await choose(page, button(page, "To do"), "Blocked");
  await expect(other.getByRole("group", { name: "Pinned notes" })).toHaveText("Book the hall");
  await expect(button(post(other, "map"), "Mark as done")).toHaveAttribute("aria-pressed", "true");
  await expect(other.getByLabel("Description")).toHaveValue("Before the spring");
  await expect(button(other, "Blocked")).toBeVisible();

  await write(page, "- [ ] Rope\n- [ ] Jars");
  await post(page, "Rope").getByRole("checkbox").last().click();
  await expect(post(other, "Rope").getByRole("checkbox").last()).toBeChecked();

  await button(post(page, "map"), "Edit").click();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type("Soon: ");
  await write(other, "Added meanwhile");
  await expect(post(page, "Added meanwhile")).toBeVisible();
  await page.keyboard.type("please ");
  await button(page, "Done").click();
  await expect(post(other, "Soon: please Print the map")).toBeVisible();

  await choose(page, button(page, "Thread actions"), "Archive");
  await expect(composer(other)).toBeHidden();
  await expect(button(other, "Edit")).toHaveCount(0);
  await expect(sidebar(page).getByText("Launch")).toBeHidden();
  await button(page, "Unarchive").click();
  await choose(page, button(page, "Thread actions"), "Delete");
  await expect(other.getByText("This thread is in the trash.")).toBeVisible();
  await sidebar(page).getByRole("link", { name: "Trash" }).click();
  await button(
    page.getByRole("listitem").filter({ has: page.getByText("Launch", { exact: true }) }),
    "Restore",
  ).click();
  await expect(posts(other)).toHaveCount(4);
});

test("what is captured in the Inbox is filed in one move", async ({ page, admin }) => {
  await createThread(admin, "Errands");
  await visit(page, "/");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("Buy rope");
  await page.getByRole("option", { name: "to the Inbox" }).click();
  await sidebar(page).getByRole("link", { name: "Inbox" }).click();

  await button(post(page, "Buy rope"), "File in…").click();
  await button(page.getByRole("dialog"), "Errands").click();
  await expect(page.getByText("Jot something down now")).toBeVisible();
  await sidebar(page).getByRole("link", { name: "Errands" }).click();
  await expect(posts(page)).toHaveText([/Buy rope/]);
});

test("the composer keeps text that an input method confirms, or that cannot be sent", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  await visit(page, "/inbox");
  await composer(page).focus();
  const { spell, commit } = await inputMethod(page);
  await spell("にほん");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await commit("日本");
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("trip");
  await expect(composer(page)).toHaveValue("日本\ntrip");

  await page.route("**/api/threads/*/notes", (route) => route.abort(), { times: 1 });
  await page.keyboard.press("Enter");
  await expect(page.locator(".toast.error")).toBeVisible();
  await expect(composer(page)).toHaveValue("日本\ntrip");
  await page.keyboard.press("Enter");
  await expect(posts(page)).toHaveText([/日本\s*trip/]);
});

test("a reminder that falls due is announced once, and can be snoozed and dismissed", async ({
  admin,
  newPage,
}) => {
  const id = await createThread(admin, "Permit");
  const page = await newPage(admin);
  const announced: string[] = [];
  await page.exposeFunction("announce", (title: string) => announced.push(title));
  // Headless Chromium shows no notifications, so this records them instead.
  await page.addInitScript(`window.Notification = class {
    static permission = "granted";
    constructor(title) { announce(title); }
  }`);
  await page.clock.install();
  await visit(page, `/threads/${id}`);
  await choose(page, button(page, "Thread actions"), "Remind me…");
  await page.getByLabel("Repeat").selectOption("Every week");
  await button(page, "Save").click();
  await expect(page.getByTitle("Reminder", { exact: true })).toBeVisible();
  const link = sidebar(page).getByRole("link", { name: "Reminders" });
  await link.click();
  await expect(page.getByRole("region", { name: "Coming up" })).toContainText("Every week");
  expect(announced).toEqual([]);

  await page.clock.fastForward("48:00:00");
  await expect(link).toHaveText("Reminders1");
  await expect.poll(() => announced).toEqual(["Permit"]);
  await page.reload();
  await choose(page, button(page, "Snooze"), "For an hour");
  await expect(link).toHaveText("Reminders");
  expect(announced).toEqual(["Permit"]);

  // The server's clock has not moved, so this makes the reminder due by that one too.
  await button(page, "Change the reminder").click();
  await page.getByLabel("Date").fill("2020-01-01");
  await page.getByLabel("Repeat").selectOption("Never");
  await button(page, "Save").click();
  await button(page.getByRole("region", { name: "Due" }), "Dismiss").click();
  await expect(page.getByText("No reminders.")).toBeVisible();
  expect(announced).toEqual(["Permit", "Permit"]);
});

test("the connections page offers the skill and each app's steps", async ({ page, server }) => {
  await visit(page, "/settings/authorization");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download SKILL.md" }).click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^---\nname: /);

  await page
    .getByRole("region", { name: "Connections" })
    .getByRole("link", { name: "Connect an assistant" })
    .click();
  for (const [app, path] of Object.entries({
    Claude: "/mcp",
    "Claude Code": "/api/mcp",
    ChatGPT: "/mcp",
    Codex: "/api/mcp",
    Cursor: "/api/mcp",
    "VS Code": "/api/mcp",
  })) {
    await button(page, app).click();
    await expect(page.getByRole("textbox").first()).toHaveValue(new RegExp(server.url + path));
  }
});
