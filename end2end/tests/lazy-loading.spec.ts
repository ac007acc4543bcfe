import { button, editor, openNote, typeAtEnd } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

function pasteHtml(editor, html, text) {
  return editor.evaluate(
    (element, [html, text]) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/html", html);
      clipboardData.setData("text/plain", text);
      const options = { clipboardData, bubbles: true, cancelable: true };
      element.dispatchEvent(new ClipboardEvent("paste", options));
    },
    [html, text],
  );
}

test("a note is written in before the rest of its page arrives", async ({
  admin,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_FAILED|Failed to fetch/);
  await page.route("**/split_deferred.wasm", (route) => route.abort());
  const { id } = await admin.createNote("First");
  const response = await page.goto(`/notes/${id}`);
  expect(response.headers()["content-encoding"]).toBe("br");
  await expect(editor(page)).toHaveAttribute("contenteditable", "true");

  await typeAtEnd(page, " words");
  await page.getByRole("textbox", { name: "Title" }).fill("Early");
  await expect.poll(() => admin.read(id)).toBe("First words");
  await expect(page.getByRole("link", { name: "Inbox" })).toBeVisible();
  await expect(page.locator("html[data-ready]")).toHaveCount(0);

  await page.unrouteAll();
  await expect(page.getByRole("navigation").getByRole("link", { name: "Early" })).toBeVisible();
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toBeVisible();
});

test("maths and HTML paste are fetched when first needed", async ({ admin, page, newPeer }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(...(request.url().match(/split_\w+/) ?? [])));
  const { id } = await admin.createNote();
  const text = await openNote(page, id);
  await text.click();
  expect(fetched).toEqual(["split_deferred"]);

  await pasteHtml(text, "<b>bold</b>", "bold");
  await expect.poll(() => admin.read(id)).toBe("**bold**");
  expect(fetched).toEqual(["split_deferred", "split_paste"]);

  (await newPeer(admin, id)).text.insert(0, "So $x^2$.\n\n");
  await expect(page.locator("math msup")).toBeVisible();
  expect(fetched).toEqual(["split_deferred", "split_paste", "split_maths"]);
});

test("a paste is plain text when its converter cannot be fetched", async ({
  admin,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_FAILED|Failed to fetch/);
  await page.route("**/split_paste.wasm", (route) => route.abort());
  const { id } = await admin.createNote();
  const text = await openNote(page, id);
  await text.click();

  await pasteHtml(text, "<b>bold</b>", "bold");

  await expect.poll(() => admin.read(id)).toBe("bold");
});
