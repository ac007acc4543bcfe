import { button, openNote, saveState, visit } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

const sidebar = (page) => page.getByRole("navigation", { name: "Workspace" });
const link = (page, name) => sidebar(page).getByRole("link", { name, exact: true });
const titles = async (admin, query) =>
  (await admin.call("GET", `/api/notes?${query}`)).map((note) => note.title).sort();

test("notes are selected, moved, renamed and deleted by keyboard, with undo", async ({
  admin,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404 .*\/api\/notes\//);
  const space = { kind: "personal" };
  const folder = await admin.call("POST", "/api/folders", { name: "Trips", space });
  for (const title of ["Taxes", "Oslo", "Rome"]) await admin.createNote("text", title);
  await page.goto("/");
  await page.locator("html[data-ready]").waitFor();

  await button(sidebar(page), "Trips").focus();
  for (const key of ["ArrowDown", "Shift+ArrowDown", "m"]) await page.keyboard.press(key);
  await button(page.getByRole("dialog"), "Trips").press("Enter");
  await expect.poll(() => titles(admin, `folderId=${folder.id}`)).toEqual(["Oslo", "Rome"]);
  await button(page, "Undo").click();
  await expect.poll(() => titles(admin, `folderId=${folder.id}`)).toEqual([]);

  await link(page, "Taxes").press("F2");
  await page.getByRole("dialog").getByLabel("Name").fill("Receipts");
  await page.keyboard.press("Enter");
  await link(page, "Receipts").press("Delete");
  await expect.poll(() => titles(admin, "")).toEqual(["Oslo", "Rome"]);
  await button(page, "Undo").click();
  await expect(link(page, "Receipts")).toBeVisible();
});

test("a long list loads a page at a time, and an edit moves a note to the top", async ({
  admin,
  page,
  newPeer,
}) => {
  const oldest = await admin.createNote("text", "Oldest");
  for (let number = 0; number < 15; number++) await admin.createNote("text", `Note ${number}`);
  await page.goto("/");
  await page.locator("html[data-ready]").waitFor();
  await expect(link(page, "Oldest")).toHaveCount(0);
  await button(sidebar(page), "Show more").click();
  await expect(link(page, "Oldest")).toBeVisible();

  (await newPeer(admin, oldest.id)).text.insert(0, "new ");
  await expect(page.getByRole("main").getByRole("link").first()).toContainText("Oldest");
});

test("the Enter that confirms a conversion stays in the title", async ({ admin, page }) => {
  await openNote(page, (await admin.createNote("text")).id);
  const title = page.getByRole("textbox", { name: "Title" });
  await title.focus();
  await title.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await expect(title).toBeFocused();
  await title.press("Enter");
  await expect(title).not.toBeFocused();
});

test("leaving notes before they connect is not taken for blocked WebSockets", async ({
  admin,
  page,
}) => {
  const left = ["First", "Second", "Third"];
  for (const title of [...left, "Last"]) await admin.createNote("text", title);
  await page.addInitScript((slow) => {
    window.sockets = 0;
    window.WebSocket = new Proxy(WebSocket, {
      construct: (Real, args) =>
        window.sockets++ < slow
          ? Object.assign(new EventTarget(), { close() {} })
          : new Real(...args),
    });
  }, left.length);
  await visit(page, "/");
  for (const [index, title] of [...left, "Last"].entries()) {
    await link(page, title).click();
    await expect.poll(() => page.evaluate(() => window.sockets)).toBe(index + 1);
  }
  await expect(saveState(page)).toHaveText("Saved");
});
