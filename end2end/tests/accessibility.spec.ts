// axe-core on every page, in both themes. The admin's and the settings' pages are found by their tabs.

import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "../mocks/fixtures.ts";
import { signInThere } from "../mocks/openid.ts";
import { OpenNote } from "../support/editing.ts";

const SAMPLE = `# Plan

Some **bold** text, \`code\`, ==a highlight== and [a link](https://example.com).

## Tasks

- [ ] open
- [x] done

| a | b |
|---|---|
| 1 | 2 |

## Code

> [!NOTE]
> A callout.

\`\`\`rust
fn main() {} // A comment.
\`\`\`

The end`;

async function check(page: Page, name: string = page.url()): Promise<void> {
  await expect(page.locator(".loading")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // The two themes differ only in their colours.
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (
      colorScheme === "dark" ? axe.withRules("color-contrast") : axe
    ).analyze();
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}

async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await page.locator("[data-ready], body.public").waitFor();
  await check(page, path);
}

async function checkDialog(page: Page, opener: string): Promise<void> {
  await page
    .getByRole("button", { name: new RegExp(`^${opener}\\b`) })
    .first()
    .click();
  await page.getByRole("dialog").waitFor();
  await check(page, opener);
  await page.keyboard.press("Escape");
}

test("the pages for signing in", async ({ admin, newPage, newProvider, expectedErrors }) => {
  expectedErrors.push(/404.*\/p\/missing/);
  await (await newProvider()).addTo(admin, "Company");
  await admin.call("PATCH", "/api/admin/auth/settings", { registrationEnabled: true });
  const reset = `/api/admin/users/${admin.user.id}/password-reset`;
  const { token } = await admin.call<{ token: string }>("POST", reset, { expiresInHours: 1 });
  const published = await admin.publish((await admin.createNote(SAMPLE)).id);
  const page = await newPage();
  const paths = ["/setup", "/register", "/change-password", `/reset-password#token=${token}`];
  for (const path of [published, "/p/missing", ...paths, "/login?error=oidc_unavailable"])
    await visit(page, path);
  await page.getByRole("link", { name: "Company" }).click();
  await signInThere(page, "admin");
  await page.getByLabel("Password").waitFor();
  await check(page);
});

for (const first of ["/settings/account", "/admin/users"]) {
  test(`every tab beside ${first}`, async ({ admin, page, models, newProvider }) => {
    await models.addTo(admin, "anthropic");
    await (await newProvider()).addTo(admin, "Company");
    await admin.invite("member");
    await admin.call("POST", "/api/groups", { name: "Team" });
    await admin.call("POST", "/api/auth/tokens", {
      name: "Script",
      scope: "notes:read",
      expiresInDays: 30,
    });
    await visit(page, first);
    const tabs = await page.locator("nav.tabs a").all();
    expect(tabs.length).toBeGreaterThan(3);
    for (const tab of tabs.slice(1)) {
      await tab.click();
      await expect(tab).toHaveAttribute("aria-current", "page");
      await check(page);
      const adders = await page
        .getByRole("main")
        .getByRole("button", { name: /^(Add an?|New) / })
        .allInnerTexts();
      for (const name of adders) await checkDialog(page, name);
    }
  });
}

test("the workspace", async ({ admin, page, expectedErrors }) => {
  expectedErrors.push(/404.*\/missing/);
  const group = await admin.call<{ id: string }>("POST", "/api/groups", { name: "Team" });
  await admin.call("POST", "/api/folders", { name: "Plans", space: { kind: "personal" } });
  await admin.call("DELETE", `/api/notes/${(await admin.createNote("gone")).id}`);
  await admin.createNote("kept");
  for (const path of ["/missing", "/notes/missing", "/trash", `/groups/${group.id}`, "/"])
    await visit(page, path);
  await checkDialog(page, "Search");
  await checkDialog(page, "Account menu");
});

test("threads, reminders and consent", async ({ admin, page }) => {
  const thread = await admin.call<{ id: string }>("POST", "/api/threads", {
    title: "Launch",
    space: { kind: "personal" },
  });
  await admin.call("POST", "/api/notes", { content: SAMPLE, folderId: thread.id });
  const callback = "http://127.0.0.1/callback";
  const data = { client_name: "Assistant", redirect_uris: [callback] };
  const { client_id } = await (await page.request.post("/oauth/register", { data })).json();
  const request = new URLSearchParams({
    client_id,
    redirect_uri: callback,
    response_type: "code",
    code_challenge: "a".repeat(43),
    code_challenge_method: "S256",
  });
  for (const path of [
    "/inbox",
    "/threads",
    `/threads/${thread.id}`,
    "/reminders",
    `/oauth/authorize?${request}`,
  ]) {
    await visit(page, path);
  }
  await expect(page.getByRole("heading", { name: "Assistant" })).toBeVisible();
});

test("a note", async ({ admin, page, models }) => {
  await models.addTo(admin, "anthropic");
  const note = await OpenNote.create(page, admin, SAMPLE);
  await page.getByRole("button", { name: "Show or hide the side panel" }).click();
  for (const name of ["Source", "Reading", "Live preview"]) {
    await page.getByRole("button", { name, exact: true }).click();
    await check(page, name);
  }
  await checkDialog(page, "Share");
  await note.content.focus();
  await note.press("Control+End", "Shift+Home");
  await page.getByRole("toolbar").getByRole("button", { name: "Ask AI" }).click();
  await page.getByRole("button", { name: "Summarize" }).waitFor();
  await check(page, "AI actions");
  await page.getByRole("button", { name: "Summarize" }).click();
  (await models.nextRequest()).say("The finish").finish();
  await page.getByRole("button", { name: "Accept" }).waitFor();
  await check(page, "an AI answer");
});
