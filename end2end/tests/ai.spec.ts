import type { Page } from "@playwright/test";
import { expect, test } from "../mocks/fixtures.ts";
import { API_KEY, PROTOCOLS } from "../mocks/models.ts";
import { OpenNote } from "../support/editing.ts";

const panel = (page: Page) => page.getByRole("region", { name: "Ask AI" });
const button = (page: Page, name: string) => panel(page).getByRole("button", { name, exact: true });

/** Selects the last line, and opens the panel from the selection's toolbar. */
async function ask(note: OpenNote): Promise<void> {
  await note.press("Control+End", "Shift+Home");
  await note.page.getByRole("toolbar").getByRole("button", { name: "Ask AI" }).click();
}

for (const protocol of PROTOCOLS) {
  test(`${protocol}: an answer lands in place while a peer types, and one Undo removes it`, async ({
    admin,
    page,
    models,
    newPeer,
  }) => {
    await models.addTo(admin, protocol);
    const note = await OpenNote.create(page, admin, "First.\n\nteh quick fox");
    const peer = await newPeer(admin, note.id);
    await ask(note);
    await button(page, "Rewrite").click();
    const answer = (await models.nextRequest()).say("The quick");
    expect(answer.prompt).toBe("teh quick fox");
    await expect(panel(page)).toContainText("The quick");
    peer.text.insert(0, "😀 ");
    peer.append(" ran");
    await note.expectText("😀 First.\n\nteh quick fox ran");
    answer.say(" 狐狸\r\n").finish();
    await note.expectText("😀 First.\n\nThe quick 狐狸 ran");
    await expect(panel(page)).toBeHidden();
    await note.press("Control+z");
    await note.expectText("😀 First.\n\nteh quick fox ran");
  });

  test(`${protocol}: stopping, failing and running out change nothing by themselves`, async ({
    admin,
    page,
    server,
    models,
  }) => {
    await models.addTo(admin, protocol);
    const note = await OpenNote.create(page, admin, "text");
    const rewrite = () =>
      button(page, "Rewrite")
        .click()
        .then(() => models.nextRequest());
    await ask(note);
    (await rewrite()).reply(429, { error: { message: API_KEY } });
    await expect(panel(page).getByRole("alert")).toContainText("limiting requests");
    (await rewrite()).say("Half").fail();
    await expect(panel(page).getByRole("alert")).toContainText("in the middle");
    const stopped = await rewrite();
    await button(page, "Stop").click();
    await stopped.closed;
    (await rewrite()).say("Most").finish({ ranOut: true });
    await expect(panel(page).getByRole("alert")).toContainText("cut short");
    await button(page, "Discard").click();
    await note.expectText("text");
    expect(server.output).not.toContain(API_KEY);
  });
}

test("a preview shows the difference, and takes in a peer's edit of the same line", async ({
  admin,
  page,
  models,
  newPeer,
}) => {
  await models.addTo(admin, "anthropic");
  const note = await OpenNote.create(page, admin, "teh red fox");
  await ask(note);
  await page.getByLabel("Say what to change").fill("Fix the typo");
  await note.press("Enter");
  const answer = await models.nextRequest();
  expect(answer.prompt).toContain("Fix the typo");
  answer.say("the red fox").finish();
  await expect(panel(page).locator("del, ins")).toHaveText(["teh", "the"]);
  (await newPeer(admin, note.id)).text.insert(4, "big ");
  await expect(panel(page).getByRole("alert")).toContainText("edited meanwhile");
  await button(page, "Accept").click();
  await note.expectText("the big red fox");
});

test("an answer that would pass the size limit is not applied", async ({ admin, page, models }) => {
  await models.addTo(admin, "openai_compatible");
  await admin.call("PATCH", "/api/admin/limits", { set: { noteMaxBytes: 2 ** 20 } });
  const note = await OpenNote.create(page, admin, `${"A line.\n".repeat(8000)}\nend`);
  await ask(note);
  await button(page, "Rewrite").click();
  (await models.nextRequest()).say(`${"x".repeat(999)}\n`.repeat(1000)).finish();
  await expect(page.getByText(/Nothing was added.*limit is 1 MB/)).toBeVisible();
  await button(page, "Discard").click();
  expect(await note.stored()).toMatch(/\nend$/);
});

test("an admin sets up a provider, a model and an action of their own", async ({
  admin,
  page,
  models,
}) => {
  const add = async (name: string, fields: Record<string, string>) => {
    await page.getByRole("button", { name }).click();
    for (const [label, value] of Object.entries(fields)) {
      await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
    }
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await page.goto("/admin/ai");
  await add("Add a provider", { Name: "Local", "Base URL": `${models.origin}/v1` });
  await add("Add a model", { "Model ID": "small" });
  await add("Add an action", { Name: "Shout", Message: "In capitals: {{text}}" });
  await page
    .getByRole("region", { name: "Providers" })
    .getByRole("button", { name: "Actions" })
    .click();
  await page.getByRole("menuitem", { name: "Test connection" }).click();
  (await models.nextRequest()).reply(200, { data: [] });
  await expect(page.getByText("The provider answered.")).toBeVisible();
  const switched = page.waitForResponse((response) => response.request().method() === "PATCH");
  await page.getByRole("switch", { name: "Translate" }).uncheck();
  await switched;

  const note = await OpenNote.create(page, admin, "one\n\ntwo\n");
  await page.getByRole("button", { name: "Ask AI" }).click();
  await expect(panel(page)).toContainText("the whole note");
  await expect(button(page, "Translate")).toBeHidden();
  await button(page, "Shout").click();
  const answer = await models.nextRequest();
  expect(answer.prompt).toBe("In capitals: one\n\ntwo");
  answer.say("ONE\n\nTWO").finish();
  await button(page, "Accept").click();
  await note.expectText("ONE\n\nTWO\n");
});
