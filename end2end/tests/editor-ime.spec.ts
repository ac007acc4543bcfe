import { devices } from "@playwright/test";
import { compose } from "../support/browser.ts";
import { OpenNote, inputMethod } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";

test("only the chosen spelling remains, beside any markup", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin);
  for (const markup of ["#", " [[", "]] **bold**", "\n- ", "\n\n> "]) {
    await note.type(markup);
    await compose(page, ["b", "bi", "bi j", "bi ji"], "笔记");
  }
  await note.expectText("#笔记 [[笔记]] **bold**笔记\n- 笔记\n\n> 笔记");
});

test("Korean syllables follow one another", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "**a** ");
  const ime = await inputMethod(page);
  for (const stages of [
    ["ㅎ", "하", "한"],
    ["ㄱ", "그", "글"],
  ]) {
    for (const stage of stages) await ime.spell(stage);
    await ime.commit(stages[2]);
  }
  await note.expectText("**a** 한글");
});

test("a composition is one undo step, and a cancelled one leaves nothing", async ({
  page,
  admin,
}) => {
  const note = await OpenNote.create(page, admin, "start ");
  await compose(page, ["に", "にほ", "にほん"], "日本");
  await note.expectText("start 日本");
  await note.press("Control+z");
  await note.expectText("start ");

  const ime = await inputMethod(page);
  await ime.spell("ね");
  await ime.spell("");
  await note.type("!");
  await note.expectText("start !");
});

test("composing replaces a selection of several lines", async ({ page, admin }) => {
  const note = await OpenNote.create(page, admin, "# one\n\n- **two**");
  await note.press("Control+a");
  await compose(page, ["あ", "あい"], "愛");
  await note.expectText("愛");
});

test("a peer's edits above, beside and across do not disturb it", async ({
  page,
  admin,
  newPeer,
}) => {
  const note = await OpenNote.create(page, admin, "above\n\nbefore ");
  const peer = await newPeer(admin, note.id);
  const starts = await note.content.evaluateHandle((content) => {
    const counter = { count: 0 };
    content.addEventListener("compositionstart", () => counter.count++);
    return counter;
  });
  const ime = await inputMethod(page);
  await ime.spell("に");
  const composingNode = await page.evaluateHandle(() => getSelection()?.focusNode);
  await expect.poll(() => peer.text.toJSON()).toContain("に");

  peer.text.insert(0, "new line\n");
  peer.text.insert(peer.text.toJSON().indexOf("before"), "😀 ");
  peer.text.delete(peer.text.length - 2, 2);
  await peer.saved();
  await ime.spell("にほ");
  await ime.spell("にほん");
  expect(await composingNode.evaluate((node) => node === getSelection()?.focusNode)).toBe(true);
  await ime.commit("日本");

  await note.expectText("new line\nabove\n\n😀 before日本");
  await expect.poll(() => peer.text.toJSON()).toBe(await note.stored());
  expect(await starts.evaluate(({ count }) => count)).toBe(1);
});

test("an on-screen keyboard's Enter and Backspace follow the same rules", async ({
  newPage,
  admin,
}) => {
  const page = await newPage(admin, devices["Pixel 7"]);
  const note = await OpenNote.create(page, admin, "- [ ] **one**");
  await note.press("Enter");
  await compose(page, ["t", "tw", "two"], "two");
  await note.expectText("- [ ] **one**\n- [ ] two");
  await note.press(...Array<string>(5).fill("Backspace"));
  await note.expectText("- [ ] **one**");
});

test("an on-screen keyboard at rest lets a peer's edits in", async ({
  newPage,
  admin,
  newPeer,
}) => {
  const page = await newPage(admin, devices["Pixel 7"]);
  const note = await OpenNote.create(page, admin, "above\n");
  const peer = await newPeer(admin, note.id);
  const ime = await inputMethod(page);
  await ime.spell("wor");
  peer.text.insert(0, "peer\n");
  await note.expectText("peer\nabove\nwor");
  await ime.spell("word");
  await ime.commit("word");
  await note.expectText("peer\nabove\nword");
});
