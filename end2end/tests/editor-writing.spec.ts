import { openNote } from "../support/browser.ts";
import { OpenNote } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

test("markup shows only where the caret is", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "# Title\nsome **bold** and [a link](/a)\nend");
  const shown = (): Promise<string> => note.content.innerText();
  await expect.poll(shown).toBe("Title\nsome bold and a link\nend");
  await note.press("ArrowUp", "Home", ...Array<string>(5).fill("ArrowRight"));
  await expect.poll(shown).toBe("Title\nsome **bold** and a link\nend");
  await note.press("End");
  await note.type("!");
  await note.expectText("# Title\nsome **bold** and [a link](/a)!\nend");
});

test("lists continue, nest and end, and tasks tick", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin);
  await note.type("1. one\n");
  await note.press("Tab");
  await note.type("inner\n\ntwo\n\n- [ ] task\n\nafter");
  await note.content.locator(".md-task").click();
  await note.type("!");
  await note.expectText("1. one\n   1. inner\n2. two\n\n- [x] task\n\nafter!");
});

test("the caret moves and deletes by grapheme", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "a👩‍👩‍👧e\u0301🇯🇵");
  await note.press("ArrowLeft", "ArrowLeft", "Backspace");
  await note.type("-");
  await note.expectText("a-e\u0301🇯🇵");
});

test("arrow keys enter a rendered block from either side", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "top\n$$\nx\n$$\nend");
  await expect(note.content.locator("math")).toBeVisible();
  await note.press("ArrowUp", "ArrowUp", "End");
  await note.type("y");
  await note.press("Control+Home", "ArrowDown", "ArrowDown", "Home");
  await note.type("w");
  await note.expectText("top\n$$\nwxy\n$$\nend");
});

test("the slash menu makes a table, which Tab and the controls edit", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin);
  await note.type("/tab\n");
  await note.press(...[..."abc123"].flatMap((cell) => [cell, "Tab"]));
  await page.getByRole("button", { name: "Delete row" }).click();
  await page.getByRole("button", { name: "Delete column" }).click();
  await note.expectText("| b | c |\n| --- | --- |\n| 2 | 3 |");
});

test("Ctrl+End leaves a maths block that ends the note", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin);
  await note.type("$$\nx = 1");
  await expect(note.content.locator("math")).toBeVisible();
  await note.press("Control+End");
  await note.type("\nafter");
  await note.expectText("$$\nx = 1\n$$\nafter");
});

test("a click beside a cell's text puts the caret at that text", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "| wide header | other |\n| - | - |\n|  | b |\n");
  const cells = note.content.locator(".md-row").last().locator(".md-cell");
  await cells.first().click();
  await note.type("a");
  await cells.last().click({ position: { x: 1, y: 10 } });
  await note.type("(");
  await cells.last().click();
  await note.type(")");
  await note.expectText("| wide header | other |\n| - | - |\n| a | (b) |\n");
});

test("a dragged selection covers hidden markup, and can be dragged elsewhere", async ({
  page,
  admin,
}) => {
  const note = await OpenNote.create(page, admin, "one **two** three\n\nend ");
  const box = async (text: string): Promise<{ x: number; y: number; width: number }> => {
    const { x, y, width, height } = (await note.content.getByText(text).boundingBox())!;
    return { x, y: y + height / 2, width };
  };
  const drag = async (from: [number, number], to: [number, number]): Promise<void> => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 8 });
    await page.mouse.up();
  };
  const [first, last] = [await box("one"), await box("end")];
  await drag([first.x + first.width - 5, first.y], [first.x + 1, first.y]);
  expect(await note.copy()).toBe("one **two** three");
  await drag([first.x + 10, first.y], [last.x + 200, last.y]);
  await note.expectText("\n\nend one **two** three");
});

test("an address with a section's id opens the note there", async ({ page, admin }) => {
  const { id } = await admin.createNote(
    `${"line\n\n".repeat(300)}## Far down\n${"\nline\n".repeat(300)}`,
  );
  type Content = { outline: { sectionId: string }[] };
  const { outline } = await admin.call<Content>("GET", `/api/notes/${id}/content`);
  await page.goto(`/notes/${id}#b-${outline[outline.length - 1].sectionId}`);
  await expect(page.locator(".md-h2")).toBeInViewport();
});

test("Escape lets Tab leave the editor", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "text");
  await note.press("Escape", "Shift+Tab");
  await expect(page.getByRole("textbox", { name: /title/i })).toBeFocused();
  await note.press("Tab");
  await note.type("!");
  await note.expectText("text!");
});

test("the toolbar and the shortcuts format a selection", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "one two");
  await note.press("Control+Shift+ArrowLeft");
  await page.getByRole("button", { name: "Bold" }).click();
  await note.press("Control+i", "Control+Alt+2");
  await note.expectText("## one ***two***");
});

test("the wikilink picker links a note, or creates it", async ({ page, admin }) => {
  const target = await admin.createNote(undefined, "Roadmap");
  const note = await OpenNote.create(page, admin);
  await note.type("[[road");
  await page.getByRole("option", { name: "Roadmap" }).waitFor();
  await note.type("\n and [[Budget");
  await page.getByRole("option", { name: /Create.*Budget/ }).click();
  await note.type(".");
  await note.expectText("[[Roadmap]] and [[Budget]].");
  await expect(note.content.getByRole("link", { name: "Budget" })).toBeVisible();
  await note.content.getByRole("link", { name: "Roadmap" }).click();
  await expect(page.getByRole("textbox", { name: /title/i })).toHaveValue(target.title);
});

test("undo takes back one's own edits, and the caret keeps its place", async ({
  page,
  admin,
  newPeer,
}) => {
  const note = await OpenNote.create(page, admin, "é😀字");
  const peer = await newPeer(admin, note.id);
  await note.type(" mine");
  peer.text.insert(0, "theirs\n");
  await note.expectText("theirs\né😀字 mine");
  await note.press("Control+z");
  await note.type("!");
  await note.expectText("theirs\né😀字!");
});

test("a peer's cursor shows with their name, and a viewer cannot type", async ({
  page,
  admin,
  newPage,
}) => {
  const note = await OpenNote.create(page, admin, "shared");
  const viewer = await admin.invite("viewer");
  await admin.share(note.id, viewer, "viewer");
  const viewing = await newPage(viewer);
  await viewing.goto(`/notes/${note.id}`);
  await expect(viewing.locator(".md-peer-name")).toHaveText(admin.user.displayName);
  await viewing.locator(".md-line").click();
  await viewing.keyboard.type("x\n\t");
  await note.type("!");
  await expect(viewing.locator(".md-content")).toHaveText("shared!");
});

test("a long note is drawn in part, yet found, outlined and replaced whole", async ({
  page,
  admin,
}) => {
  const sections = Array.from(
    { length: 600 },
    (_, index) => `## Part ${index}\n\nAn apple a day.\n`,
  );
  const note = await OpenNote.create(page, admin, sections.join("\n"));
  await expect(page.getByText("3600 words")).toBeVisible();
  expect(await note.content.locator(".md-line").count()).toBeLessThan(200);

  await page.getByRole("button", { name: /outline|panel/i }).click();
  await page.getByRole("button", { name: "Part 300", exact: true }).click();
  await expect(note.content.getByText("Part 300")).toBeInViewport();

  await note.press("Control+f");
  await note.type("part 42\n");
  await expect(page.getByText("3 of 11")).toBeVisible();
  await expect(note.content.getByText("Part 421")).toBeInViewport();
  await page.getByRole("textbox", { name: "Find" }).fill("apple");
  await page.getByRole("textbox", { name: "Replace with" }).fill("orange");
  await page.getByRole("button", { name: "Replace all" }).click();
  await expect.poll(() => note.stored()).toBe(sections.join("\n").replaceAll("apple", "orange"));
});

test("the text stays still while a peer writes above it", async ({ page, admin, newPeer }) => {
  const note = await OpenNote.create(page, admin, "line\n".repeat(500) + "last");
  const peer = await newPeer(admin, note.id);
  const last = note.content.getByText("last");
  await expect(last).toBeInViewport();
  const before = (await last.boundingBox())!.y;
  peer.text.insert(0, "# more\n".repeat(30));
  await expect(note.content.locator(".md-line").first()).toContainText("more");
  expect(Math.abs((await last.boundingBox())!.y - before)).toBeLessThan(2);
});

test("direction is per block, and code stays left to right", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "- مرحبا\n\nhello\n\n```\nمرحبا\n```\n");
  const lines = note.content.locator(".md-line");
  await expect(lines.nth(0)).toHaveCSS("direction", "rtl");
  await expect(lines.nth(2)).toHaveCSS("direction", "ltr");
  await expect(lines.nth(5)).toHaveCSS("direction", "ltr");
});

test("opening a note in every mode and closing it changes no byte", async ({
  page,
  admin,
  newPeer,
}) => {
  const markdown =
    "---\ntags: [a,  b]\n---\n\nTitle\n===\n\n*  odd\tspacing  \n\n|a|`x\\|y`|\n|-|:-|\n|$a\\|b$|\u00a0|\n\n" +
    "$$\na \\\\ b\n$$\n\n<custom>kept</custom>\n\n\n";
  const { id } = await admin.createNote(markdown);
  const peer = await newPeer(admin, id);
  let updates = 0;
  peer.doc.on("update", () => updates++);
  await (await openNote(page, id)).focus();
  for (let line = 0; line < 20; line++) await page.keyboard.press("ArrowDown");
  for (const mode of ["Source", "Split", "Reading", "Live preview"]) {
    await page.getByRole("button", { name: mode, exact: true }).click();
  }
  await page.goto("/");
  expect(await admin.read(id)).toBe(markdown);
  expect(updates).toBe(0);
});

test("reading mode ticks tasks, and printing has the whole note", async ({ page, admin }) => {
  const note = await OpenNote.create(
    page,
    admin,
    "- [ ] task\n\n" + "line\n\n".repeat(400) + "the end",
  );
  await note.press("Control+Home");
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await page.emulateMedia({ media: "print" });
  await expect(page.getByText("line", { exact: true }).filter({ visible: true })).toHaveCount(400);
  await page.emulateMedia({ media: "screen" });

  await page.getByRole("button", { name: "Reading" }).click();
  await page.getByRole("checkbox", { name: "Done" }).click();
  await expect.poll(() => note.stored()).toMatch(/^- \[x\] task\n/);
});
