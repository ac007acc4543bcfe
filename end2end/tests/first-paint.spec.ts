import type { Page } from "@playwright/test";
import { openNote } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

const NOTE = `# Title

First line
second line

## Heading

- [ ] Task
- Item
  - Inner

| Head |
| --- |
| Cell |

> [!TIP]
> Callout

\`\`\`
listing
\`\`\`

> Quote

Last
`;
const LANDMARKS = "Title First second Heading Task Inner Cell Callout listing Quote Last".split(
  " ",
);

/** How far down the page each landmark first stands. */
function places(page: Page, root: string): Promise<number[]> {
  return page.locator(root).evaluate(
    (root, words) =>
      words.map((word) => {
        const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && !texts.currentNode.textContent.includes(word));
        const range = new Range();
        range.setStart(texts.currentNode, texts.currentNode.textContent.indexOf(word));
        range.setEnd(texts.currentNode, range.startOffset + 1);
        return range.getBoundingClientRect().top;
      }),
    LANDMARKS,
  );
}

test("a long note's text stays put when the editor takes over", async ({ admin, newPage }) => {
  const { id } = await admin.createNote(NOTE + "\nMore text.\n".repeat(1500));
  const viewport = { width: 1200, height: 1000 };
  const painted = await newPage(admin, { viewport, javaScriptEnabled: false });
  const live = await newPage(admin, { viewport });

  await painted.goto(`/notes/${id}`);
  await openNote(live, id);

  const [before, after] = [
    await places(painted, ".editor-preview"),
    await places(live, ".md-content"),
  ];
  const moves = LANDMARKS.map((word, index) => [word, after[index] - before[index]] as const);
  expect(moves.filter(([, pixels]) => Math.abs(pixels) > 2)).toEqual([]);
});
