import { writeFile } from "node:fs/promises";
import { OpenNote, picture } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

test("a Google Docs clipboard keeps its one bold word and its nesting", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin);
  const html =
    '<b style="font-weight:normal" id="docs-internal-guid-1"><p><span>one </span>' +
    '<span style="font-weight:700">bold</span></p><ul><li>outer</li><ul><li>inner</li></ul></ul></b>';
  await note.paste({ text: { "text/html": html, "text/plain": "one bold\nouter\ninner" } });
  await note.expectText("one **bold**\n\n- outer\n  - inner");
});

test("cells become a table, even when a picture of them comes along", async ({ page, admin }) => {
  const table = /^\| a +\| b +\|\n\| -+ \| -+ \|\n\| 1 +\| 2 +\|$/;
  const plain = { "text/plain": "a\tb\r\n1\t2\r\n" };
  const html = "<table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table>";
  const files = [await picture(page, 50)];
  for (const clipboard of [{ text: plain }, { text: { ...plain, "text/html": html }, files }]) {
    const note = await OpenNote.create(page, admin);
    await note.paste(clipboard);
    await expect.poll(() => note.stored()).toMatch(table);
  }
});

test("a URL links the selection, and code takes plain text", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "see docs");
  await note.press("Control+Shift+ArrowLeft");
  await note.paste({ text: { "text/plain": "https://example.com" } });
  await note.type("\n```\n");
  await note.paste({ text: { "text/html": "<b>x</b>", "text/plain": "x\r\ny" } });
  await note.expectText("see [docs](https://example.com)\n```\nx\ny\n```");
});

test("copy gives the Markdown, hidden markup included", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "# A\n\n**b** $c$");
  await note.press("Control+a", "Control+x");
  await note.expectText("");
  await note.press("Control+v", "Control+v");
  await note.expectText("# A\n\n**b** $c$# A\n\n**b** $c$");
});

test("a paste that would pass the size limit is refused with the reason", async ({
  page,
  admin,
}) => {
  await admin.call("PATCH", "/api/admin/limits", { set: { noteMaxBytes: 2 ** 20 } });
  const note = await OpenNote.create(page, admin, "kept");
  await note.paste({ text: { "text/plain": "word ".repeat(2 ** 18) } });
  await expect(page.getByText(/Nothing was added.*limit is 1 MB/)).toBeVisible();
  await note.type("!");
  await note.expectText("kept!");
});

test("a pasted image is uploaded, shown, resized and copied to another note", async ({
  page,
  admin,
}) => {
  const note = await OpenNote.create(page, admin);
  await note.paste({ files: [await picture(page, 200)] });
  const image = note.content.getByRole("img", { name: "chart" });
  await expect(image).toHaveJSProperty("naturalWidth", 200);

  const { x, y, width, height } = (await image.boundingBox())!;
  await page.mouse.move(x + width - 8, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width + 92, y + height / 2, { steps: 3 });
  await page.mouse.up();
  const figure =
    /^<figure><img alt="chart" src="\/api\/uploads\/[\w-]+" width="300"><\/figure>\s*$/;
  await expect.poll(() => note.stored()).toMatch(figure);

  const original = await note.stored();
  const other = await OpenNote.create(page, admin);
  await other.paste({ text: { "text/plain": original } });
  await expect
    .poll(async () => {
      const copied = await other.stored();
      return figure.test(copied) && copied !== original;
    })
    .toBe(true);
});

test("files that are dropped are attached where they land", async ({ page, admin }, testInfo) => {
  const note = await OpenNote.create(page, admin, "first\n\n\n\nlast");
  const files = [testInfo.outputPath("photo.png"), testInfo.outputPath("data [1].csv")];
  await writeFile(files[0], (await picture(page, 120)).base64, "base64");
  await writeFile(files[1], "a,b\n1,2\n");

  const { x, y, height } = (await note.content.locator(".md-line").nth(2).boundingBox())!;
  const drag = { x: x + 40, y: y + height / 2, data: { items: [], files, dragOperationsMask: 1 } };
  const devtools = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await devtools.send("Input.dispatchDragEvent", { type, ...drag });
  }

  await expect(note.content.getByRole("img", { name: "photo" })).toHaveJSProperty(
    "naturalWidth",
    120,
  );
  await expect
    .poll(() => note.stored())
    .toMatch(/^first\n\n!\[photo\]\(\S+\)\n\n\[data \\\[1\\\]\.csv\]\(\S+\)\n+last$/);
});

test("the slash menu's picker attaches a file, and names one that is too large", async ({
  page,
  admin,
}) => {
  await admin.call("PATCH", "/api/admin/limits", { set: { uploadMaxBytes: 2 ** 20 } });
  const note = await OpenNote.create(page, admin);
  const picker = page.waitForEvent("filechooser");
  await note.type("/image");
  await page.getByRole("option", { name: "Image or file" }).waitFor();
  await note.press("Enter");
  await (
    await picker
  ).setFiles([
    { name: "film.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(2 ** 21) },
    { name: "list.txt", mimeType: "text/plain", buffer: Buffer.from("rope") },
  ]);

  await expect(page.getByText(/film\.bin.*1 MB/)).toBeVisible();
  await expect.poll(() => note.stored()).toMatch(/^\[list\.txt\]\(\S+\)\s*$/);
  const address = (await note.stored()).match(/\((.+)\)/)![1];
  expect(await (await page.request.get(address)).text()).toBe("rope");
});
