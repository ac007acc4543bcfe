// Driving the editor, and reading what it holds.

import { type Locator, type Page, expect } from "@playwright/test";
import type { Person } from "./api.ts";
import { editor, openNote } from "./browser.ts";

export interface Clipboard {
  /** Text by MIME type. */
  text?: Record<string, string>;
  files?: { name: string; type: string; base64: string }[];
}

/** A note that is open in `page`, with the caret at its end. */
export class OpenNote {
  readonly content: Locator;
  readonly page: Page;
  readonly owner: Person;
  readonly id: string;

  private constructor(page: Page, owner: Person, id: string) {
    this.page = page;
    this.owner = owner;
    this.id = id;
    this.content = editor(page);
  }

  static async create(page: Page, owner: Person, markdown?: string): Promise<OpenNote> {
    const { id } = await owner.createNote(markdown);
    await (await openNote(page, id)).focus();
    await page.keyboard.press("Control+End");
    return new OpenNote(page, owner, id);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  /** The source that the DOM spells, hidden markup included. It has only the drawn lines. */
  drawnText(): Promise<string> {
    return this.content.evaluate((content) => {
      const spell = (node: Node): string =>
        node instanceof Element
          ? node.matches(".md-widget")
            ? ""
            : [...node.childNodes].map(spell).join("")
          : (node.textContent ?? "");
      return [...content.querySelectorAll(".md-line")].map(spell).join("\n");
    });
  }

  /** What the editor puts on the clipboard, which comes from its model. */
  copy(): Promise<string> {
    return this.content.evaluate((content) => {
      const clipboardData = new DataTransfer();
      content.dispatchEvent(new ClipboardEvent("copy", { clipboardData, cancelable: true }));
      return clipboardData.getData("text/plain");
    });
  }

  paste(clipboard: Clipboard): Promise<void> {
    return this.content.evaluate((content, { text = {}, files = [] }) => {
      const clipboardData = new DataTransfer();
      for (const [type, value] of Object.entries(text)) clipboardData.setData(type, value);
      for (const { name, type, base64 } of files) {
        const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        clipboardData.items.add(new File([bytes], name, { type }));
      }
      content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }, clipboard);
  }

  stored(): Promise<string> {
    return this.owner.read(this.id);
  }

  /** Checks that both the DOM and the server come to hold `markdown`. */
  async expectText(markdown: string): Promise<void> {
    await expect.poll(() => this.drawnText()).toBe(markdown);
    await expect.poll(() => this.stored()).toBe(markdown);
  }
}

/** An input method whose composition stays open between calls. */
export async function inputMethod(page: Page): Promise<{
  spell: (text: string) => Promise<unknown>;
  commit: (text: string) => Promise<unknown>;
}> {
  const devtools = await page.context().newCDPSession(page);
  return {
    spell: (text) =>
      devtools.send("Input.imeSetComposition", {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      }),
    commit: (text) => devtools.send("Input.insertText", { text }),
  };
}

/** A drawing of `width` by 40 pixels, as a PNG file. */
export async function picture(page: Page, width: number): Promise<Required<Clipboard>["files"][0]> {
  const png = await page.screenshot({ clip: { x: 0, y: 0, width, height: 40 }, caret: "initial" });
  return { name: "chart.png", type: "image/png", base64: png.toString("base64") };
}
