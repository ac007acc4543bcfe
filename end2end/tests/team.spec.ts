import { button, editor, saveState, visit } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

const section = (page, name) => page.getByRole("region", { name, exact: true });
const row = (within, text) => within.getByRole("listitem").filter({ hasText: text });
const dialog = (page) => page.getByRole("dialog").last();
const sidebar = (page) => page.getByRole("navigation", { name: "Workspace" });

async function choose(page, item, command) {
  await sidebar(page).getByText(item, { exact: true }).click({ button: "right" });
  await page.getByRole("menuitem", { name: command }).click();
}

async function addMember(page, person) {
  await page.getByLabel("Email").fill(person.user.email);
  await button(page, "Add member").click();
  await expect(row(section(page, "Members"), person.user.email)).toBeVisible();
}

async function search(page, words) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search and commands" }).fill(words);
}

test.beforeEach(({ expectedErrors }) => {
  expectedErrors.push(
    /status of 409 .*\/(members|apply)/,
    /status of 40[49] .*\/api\/(notes|groups)\//,
  );
});

test("a team of three organises, finds, revises and deletes its notes", async ({
  admin,
  page: lead,
  newPage,
}) => {
  test.slow();
  const people = [await admin.invite("writer"), await admin.invite("reader")];
  const [writer, reader] = [await newPage(people[0]), await newPage(people[1])];
  await Promise.all([visit(writer, "/"), visit(reader, "/")]);

  await test.step("the lead makes a group with a read-only role", async () => {
    await visit(lead, "/settings/groups");
    await lead.getByLabel("Group name").fill("Field team");
    await button(lead, "Create group").click();
    for (const person of people) await addMember(lead, person);
    await button(lead, "New role").click();
    await dialog(lead).getByLabel("Name").fill("Observer");
    await button(dialog(lead), "Save").click();
    await lead.getByLabel("Role of reader").selectOption({ label: "Observer" });
    await expect(row(section(lead, "Roles"), "Observer")).toContainText("1 member");
  });
  const groupPage = lead.url();

  await test.step("the last admin cannot step down", async () => {
    const role = lead.getByLabel("Role of admin");
    await role.selectOption({ label: "Member" });
    await expect(lead.locator(".toast.error")).toBeVisible();
    await expect(role.locator("option:checked")).toHaveText("Admin");
  });

  await test.step("the writer writes a note in a folder", async () => {
    await choose(writer, "Field team", "New folder");
    await dialog(writer).getByLabel("Name").fill("Surveys");
    await button(dialog(writer), "Create").click();
    await choose(writer, "Surveys", "New note");
    await writer.getByRole("textbox", { name: "Title" }).fill("River survey");
    await expect(editor(writer)).toHaveAttribute("contenteditable", "true");
    await editor(writer).click();
    await writer.keyboard.insertText(`${"Filler.\n\n".repeat(80)}## Birds\n\nWe saw three herons.`);
    await expect(saveState(writer)).toHaveText("Saved");
  });

  await test.step("the reader finds its section, and cannot edit it", async () => {
    await expect(async () => {
      await search(reader, "");
      await search(reader, "herons three");
      await expect(reader.getByRole("option").first()).toContainText("River survey › Birds", {
        timeout: 2000,
      });
    }).toPass();
    await reader.keyboard.press("Enter");
    await expect(reader.getByText("We saw three herons.")).toBeInViewport();
    await expect(saveState(reader)).toHaveText("Read only");
  });

  await test.step("the writer restores a version", async () => {
    await button(writer, "Show or hide the side panel").click();
    await writer.getByRole("tab", { name: "Versions" }).click();
    await button(writer, "Save a version").click();
    await expect(writer.getByText("Current", { exact: true })).toBeVisible();
    await editor(writer).press("ControlOrMeta+End");
    await writer.keyboard.type(" And otters.");
    await expect(reader.getByText("And otters.")).toBeVisible();

    await writer.getByRole("button", { name: /^Version 1/ }).click();
    await dialog(writer).getByLabel("Show").selectOption({ label: "What restoring would change" });
    await expect(dialog(writer).getByRole("deletion")).toContainText("And otters");
    await dialog(writer).getByLabel("Name").fill("First count");
    await button(writer, "Save name").click();
    await button(writer, "Restore this version").click();
    await expect(reader.getByText("And otters.")).toHaveCount(0);
    await expect(writer.getByRole("button", { name: /^First count/ })).toContainText("Current");
    await expect(writer.getByRole("button", { name: /^Version 2/ })).toContainText("writer");
  });

  await test.step("the writer publishes a note of their own under a name", async () => {
    await people[0].createNote("Bring boots.", "Kit list");
    await sidebar(writer).getByText("Kit list").click();
    await expect(editor(writer)).toHaveText("Bring boots.");
    await button(writer, "Share").click();
    await writer.getByRole("switch", { name: "Public link" }).check();
    await writer.getByLabel("Custom public name").fill("kit");
    await button(writer, "Set name").click();
    await expect(writer.getByLabel("Public address")).toHaveValue(/\/p\/writer\/kit$/);
    await button(dialog(writer), "Close").click();
    expect(await (await fetch(`${admin.site}/p/writer/kit`)).text()).toContain("Bring boots.");
  });

  await test.step("dragging it into the group gives it to everyone, and ends its link", async () => {
    await sidebar(writer).getByText("Kit list").dragTo(sidebar(writer).getByText("Field team"));
    await button(dialog(writer), "Move").click();
    await expect(sidebar(reader).getByText("Kit list")).toBeVisible();
    expect((await fetch(`${admin.site}/p/writer/kit`)).status).toBe(404);
  });

  await test.step("the lead deletes the folder, and restores the note into it", async () => {
    await choose(lead, "Surveys", "Delete");
    await expect(sidebar(writer).getByText("Surveys")).toHaveCount(0);
    await sidebar(lead).getByRole("link", { name: "Trash" }).click();
    const deleted = row(lead.getByRole("main"), "River survey");
    await expect(deleted).toContainText("Field team / Surveys");
    await button(deleted, "Restore").click();
    await expect(lead.getByText("The trash is empty.")).toBeVisible();
    await expect(sidebar(writer).getByText("Surveys")).toBeVisible();
  });

  await test.step("the reader leaves, and the lead takes the notes and ends the group", async () => {
    await visit(reader, groupPage);
    await button(reader, "Leave group").click();
    await button(dialog(reader), "Leave group").click();
    await expect(sidebar(reader).getByText("Field team")).toHaveCount(0);

    await visit(lead, groupPage);
    await expect(section(lead, "Members").getByRole("listitem")).toHaveCount(2);
    await button(lead, "Delete group").click();
    await button(dialog(lead), "Delete group").click();
    await expect(row(lead.getByRole("main"), "River survey")).toContainText("My notes");
    await expect(sidebar(writer).getByText("Field team")).toHaveCount(0);
  });
});

test("several selected notes move into a folder at once", async ({ admin, page }) => {
  const folder = await admin.call("POST", "/api/folders", {
    name: "Trips",
    space: { kind: "personal" },
  });
  for (const title of ["Rome", "Oslo", "Taxes"]) await admin.createNote("text", title);
  await visit(page, "/");

  for (const title of ["Rome", "Oslo"]) {
    await sidebar(page)
      .getByText(title)
      .click({ modifiers: ["ControlOrMeta"] });
  }
  await choose(page, "Oslo", "Move to…");
  await dialog(page).getByText("Trips").click();

  const filed = async () =>
    (await admin.call("GET", `/api/notes?folderId=${folder.id}`)).map((note) => note.title);
  await expect.poll(async () => (await filed()).sort()).toEqual(["Oslo", "Rome"]);
});

test("emptying the trash deletes its notes for good", async ({ admin, page }) => {
  for (const title of ["Draft", "Scrap"]) {
    await admin.call("DELETE", `/api/notes/${(await admin.createNote("text", title)).id}`);
  }
  await visit(page, "/");
  await search(page, "trash");
  await page.keyboard.press("Enter");

  await button(page, "Empty trash").click();
  await button(dialog(page), "Delete for good").click();

  await expect(page.getByText("The trash is empty.")).toBeVisible();
  expect((await admin.call("GET", "/api/trash")).items).toEqual([]);
});

test("an admin sets plans, retention and limits", async ({ admin, page, newPage }) => {
  const member = await newPage(await admin.invite("member"));
  const open = (tab) =>
    page.getByRole("main").getByRole("link", { name: tab, exact: true }).click();
  await visit(page, "/admin/storage");

  await button(page, "New plan").click();
  await dialog(page).getByLabel("Name").fill("Tiny");
  await dialog(page).getByLabel("Limit in MB").fill("5");
  await button(dialog(page), "Save").click();
  await open("People");
  await page.getByLabel("Plan of member").selectOption({ label: "Tiny" });
  await expect(row(section(page, "Accounts"), "member@example.com")).toContainText("of 5 MB");
  await visit(member, "/settings/storage");
  await expect(member.getByText("0 B of 5 MB")).toBeVisible();

  await open("Versions");
  await page.getByLabel("Days to keep all of them").fill("3");
  await button(page, "Save").click();
  await expect
    .poll(() => admin.call("GET", "/api/admin/versions/settings"))
    .toMatchObject({ keepAllDays: 3 });

  await open("Trash");
  await page.getByLabel("Days to keep deleted notes").fill("");
  await button(page, "Save").click();
  await expect
    .poll(() => admin.call("GET", "/api/admin/trash/settings"))
    .toEqual({ retentionDays: null });

  await open("Limits");
  await page.getByLabel("Largest note").fill("2");
  await button(page, "Save").click();
  await expect(row(section(page, "Latest changes"), "Largest note")).toContainText("5 → 2");
});

test("an invitation can put its person in a group", async ({ admin, page }) => {
  const group = await admin.call("POST", "/api/groups", { name: "Field team" });
  await visit(page, "/admin/users");

  await page.getByRole("checkbox", { name: "Field team" }).check();
  await button(page, "Create invitation").click();

  await expect(page.getByLabel("Invitation link")).toBeVisible();
  expect(await admin.call("GET", "/api/admin/invites")).toMatchObject([{ groupIds: [group.id] }]);
});
