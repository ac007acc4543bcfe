import { compose } from "../support/browser.ts";
import { OpenNote } from "../support/editing.ts";
import { expect, test } from "../support/fixtures.ts";
import type { Peer } from "../support/peer.ts";
import { Random } from "../support/random.ts";

const SEEDS = (process.env.TYPIST_SEEDS ?? "1,2,3").split(",").map(Number);
const STEPS = 250;

const START = [
  "# Title\n\nSome **bold**, a [link](/a) and $x^2$.",
  "- [ ] task\n  - nested\n1. one",
  "> [!NOTE]\n> quoted 😀",
  "| a | b |\n| - | - |\n| c | d |",
  "```rust\nlet a = 1;\n```",
  "$$\ny\n$$\n\nend",
].join("\n\n");
const TEXTS = [
  "a",
  "word ",
  " ",
  "é",
  "😀",
  "字",
  "*",
  "**",
  "`",
  "# ",
  "- ",
  "> ",
  "|",
  "$",
  "[[",
  "]]",
  "==",
  "\\",
];
const MOVES = [
  "ArrowLeft",
  "ArrowRight",
  "ArrowUp",
  "ArrowDown",
  "Home",
  "End",
  "Control+ArrowLeft",
];
const KEYS = [
  ...[
    "Enter",
    "Enter",
    "Shift+Enter",
    "Backspace",
    "Backspace",
    "Delete",
    "Control+Backspace",
    "Tab",
    "Shift+Tab",
  ],
  ...["Control+b", "Control+e", "Control+Enter", "Alt+ArrowUp", "Alt+ArrowDown", "Control+x"],
  ...["Control+z", "Control+z", "Control+Shift+z"],
];
const CLIPBOARDS: Record<string, string>[] = [
  { "text/plain": "two\r\nlines" },
  { "text/plain": "https://example.com" },
  { "text/plain": "rich", "text/html": "<p><b>rich</b></p>" },
];

function editAsPeer(peer: Peer, random: Random): void {
  const characters = Array.from(peer.text.toJSON());
  const index = random.below(characters.length + 1);
  const offset = characters.slice(0, index).join("").length;
  if (random.below(3) > 0) peer.text.insert(offset, random.pick([...TEXTS, "\n"]));
  else peer.text.delete(offset, characters.slice(index, index + 3).join("").length);
}

for (const seed of SEEDS) {
  test(`a random typist and a peer agree with the server, seed ${seed}`, async ({
    newPage,
    admin,
    newPeer,
  }) => {
    // Tall enough that every line stays drawn.
    const page = await newPage(admin, { viewport: { width: 1100, height: 3000 } });
    const note = await OpenNote.create(page, admin, START);
    const peer = await newPeer(admin, note.id);
    const random = new Random(seed);
    const click = async (): Promise<void> => {
      const lines = note.content.locator(".md-line:visible");
      const box = await lines.nth(random.below(await lines.count())).boundingBox();
      // The far end of a line has no link to follow.
      if (box) await page.mouse.click(box.x + box.width - 2, box.y + box.height / 2);
      await note.content.focus();
    };
    const actions = [
      () => note.type(random.pick(TEXTS)),
      () => note.type(random.pick(TEXTS)),
      () => note.press(random.pick(KEYS)),
      () => note.press(random.pick(KEYS)),
      () => note.press(random.pick(MOVES), random.pick(MOVES)),
      () => note.press(`Shift+${random.pick(MOVES)}`),
      () =>
        random.pick([
          click,
          () => compose(page, ["に", "にほ"], "日本"),
          () => note.paste({ text: random.pick(CLIPBOARDS) }),
        ])(),
    ];
    for (let step = 0; step < STEPS; step++) {
      if (random.below(4) === 0) editAsPeer(peer, random);
      await random.pick(actions)();
    }

    await peer.saved();
    await expect(async () => {
      const dom = await note.drawnText();
      await note.press("Control+a");
      const stored = await note.stored();
      expect(stored).not.toBe(START);
      expect({ dom, model: await note.copy(), peer: peer.text.toJSON() }).toEqual({
        dom: stored,
        model: stored,
        peer: stored,
      });
    }).toPass({ timeout: 20_000 });
  });
}

test("typing anywhere among hidden markup adds what was typed and nothing else", async ({
  newPage,
  admin,
}) => {
  const page = await newPage(admin, { viewport: { width: 1100, height: 3000 } });
  const note = await OpenNote.create(page, admin, START);
  const random = new Random(SEEDS[0]);
  for (let step = 0; step < 120; step++) {
    for (let move = 0; move < 4; move++) await note.press(random.pick(MOVES));
    if (step % 10 === 0)
      await note.press("Control+Home", ...Array<string>(random.below(20)).fill("ArrowDown"));
    if (random.below(2) === 0) await note.type("Ω");
    else await compose(page, ["o", "om"], "Ω");
    expect((await note.drawnText()).split("Ω")).toHaveLength(2);
    await note.press("Backspace");
    expect(await note.drawnText()).toBe(START);
  }
  await note.expectText(START);
});

test("a long note has no gap on the screen, however one moves and edits", async ({
  page,
  admin,
}) => {
  const note = await OpenNote.create(page, admin, Array<string>(60).fill(START).join("\n\n"));
  const random = new Random(SEEDS[0]);
  const showsGap = (): Promise<boolean> =>
    note.content.evaluate((content) =>
      [...content.querySelectorAll(".md-spacer")]
        .map((spacer) => spacer.getBoundingClientRect())
        .some(({ top, bottom }) => top < innerHeight && bottom > 0 && bottom > top),
    );
  await page.mouse.move(700, 400);
  const actions = [
    () => page.mouse.wheel(0, random.pick([-9000, -500, 500, 9000])),
    () =>
      note.press(
        random.pick(["PageUp", "PageDown", "Shift+PageUp", "Control+Home", "Control+End"]),
      ),
    () => note.press(random.pick(KEYS)),
    () => note.type(random.pick(TEXTS)),
  ];
  for (let step = 0; step < 80; step++) {
    await random.pick(actions)();
    await expect.poll(showsGap, { intervals: [20] }).toBe(false);
  }

  await note.press("Control+Home", "Control+Shift+End");
  await expect.poll(async () => (await note.copy()) === (await note.stored())).toBe(true);
  await note.type("gone");
  await note.expectText("gone");
});
