// Starting Chromium, and finding the parts of a note's page.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { BrowserContext, LaunchOptions, Locator, Page } from "@playwright/test";
import type { Person } from "./api.ts";

/** Uses $CHROMIUM, or else the `chromium` on the path, and keeps it off the network. */
export function launchOptions(): LaunchOptions {
  return {
    executablePath:
      process.env.CHROMIUM ??
      execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-background-networking",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  };
}

export async function signIn(context: BrowserContext, person: Person): Promise<void> {
  await context.addCookies([{ ...person.cookie, url: person.site }]);
}

/** Goes to a page of the app, and waits until it responds. */
export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await page.locator("html[data-ready]").waitFor();
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function editor(page: Page): Locator {
  return page.getByRole("textbox", { name: "Note content" });
}

export function saveState(page: Page): Locator {
  return page.getByRole("status").filter({ hasText: /\S/ }).first();
}

/** Opens a note and waits until it can be typed in. */
export async function openNote(page: Page, noteId: string): Promise<Locator> {
  await visit(page, `/notes/${noteId}`);
  await editor(page).and(page.locator("[contenteditable]:not([contenteditable=false])")).waitFor();
  return editor(page);
}

export async function typeAtEnd(page: Page, text: string): Promise<void> {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

/** Clicks a button, and returns the text that it downloads. */
export async function downloaded(page: Page, button: string): Promise<string> {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).first().click();
  return readFile(await (await download).path(), "utf8");
}

/** Types through an input method: each of `spellings` in turn, then `result` in their place. */
export async function compose(page: Page, spellings: string[], result: string): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  for (const text of spellings) {
    const caret = { selectionStart: text.length, selectionEnd: text.length };
    await devtools.send("Input.imeSetComposition", { text, ...caret });
  }
  await devtools.send("Input.insertText", { text: result });
  await devtools.detach();
}
