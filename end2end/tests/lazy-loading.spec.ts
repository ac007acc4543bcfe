import { openNote } from "../support/browser.ts";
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

test("maths and HTML paste are fetched when first needed", async ({ admin, page, newPeer }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(...(request.url().match(/split_\w+/) ?? [])));
  const { id } = await admin.createNote();
  const editor = await openNote(page, id);
  await editor.click();
  expect(fetched).toEqual([]);

  await pasteHtml(editor, "<b>bold</b>", "bold");
  await expect.poll(() => admin.read(id)).toBe("**bold**");
  expect(fetched).toEqual(["split_paste"]);

  (await newPeer(admin, id)).text.insert(0, "So $x^2$.\n\n");
  await expect(page.locator("math msup")).toBeVisible();
  expect(fetched).toEqual(["split_paste", "split_maths"]);
});

test("a paste is plain text when its converter cannot be fetched", async ({
  admin,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_FAILED|Failed to fetch/);
  await page.route("**/split_paste.wasm", (route) => route.abort());
  const { id } = await admin.createNote();
  const editor = await openNote(page, id);
  await editor.click();

  await pasteHtml(editor, "<b>bold</b>", "bold");

  await expect.poll(() => admin.read(id)).toBe("bold");
});
