import { PASSWORD } from "../support/api.ts";
import { compose, editor, openNote, saveState } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

async function createAccount(page, link, role) {
  await page.goto(link);
  await page.getByLabel("Name").fill(role);
  await page.getByLabel("Email").fill(`${role}@example.com`);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Create account" }).click();
  await page.getByRole("heading", { name: "Recent notes" }).waitFor();
  await page.locator("html[data-ready]").waitFor();
}

async function write(page, english, emoji, spellings, japanese) {
  await page.keyboard.type(english, { delay: 15 });
  await page.keyboard.insertText(emoji);
  await compose(page, spellings, japanese);
}

test.describe("on a new site", () => {
  test.use({ serverOptions: { firstStart: true } });

  test("two people write one note at once, and a visitor reads it", async ({ server, newPage }) => {
    const [admin, guest, visitor] = [await newPage(), await newPage(), await newPage()];

    await test.step("the admin sets up and invites a guest", async () => {
      await createAccount(admin, server.setupLink, "admin");
      await admin.getByRole("button", { name: "Account menu" }).click();
      await admin.getByRole("menuitem", { name: "Site admin" }).click();
      await admin.getByRole("button", { name: "Create invitation" }).click();
      await createAccount(guest, await admin.getByLabel("Invitation link").inputValue(), "guest");
    });

    const publicLink = await test.step("the admin starts a note and shares it", async () => {
      await admin.getByRole("button", { name: "New note" }).first().click();
      await admin.getByRole("textbox", { name: "Title" }).fill("Trip plan");
      await expect(editor(admin)).toHaveAttribute("contenteditable", "true");
      await editor(admin).click();
      await admin.keyboard.type("Go:\nStay:");
      await admin.getByRole("button", { name: "Share", exact: true }).click();
      await admin.getByLabel("Email").fill("guest@example.com");
      await admin.getByRole("button", { name: "Add", exact: true }).click();
      await admin.getByRole("switch", { name: "Public link" }).check();
      const link = await admin.getByLabel("Public address").inputValue();
      await admin.getByRole("button", { name: "Close", exact: true }).click();
      return link;
    });

    await test.step("both type at once", async () => {
      await guest.getByRole("main").getByRole("link", { name: "Trip plan" }).click();
      await expect(editor(guest)).toHaveText("Go:Stay:");
      await editor(admin).press("ControlOrMeta+Home");
      await admin.keyboard.press("End");
      await editor(guest).press("ControlOrMeta+End");
      await Promise.all([
        write(admin, " by night train ", "🚆", ["と", "とう", "とうきょう"], "東京"),
        write(guest, " at a quiet inn ", "👩‍👩‍👧", ["り", "りょ", "りょかん"], "旅館"),
      ]);
    });

    const lines = ["Go: by night train 🚆東京", "Stay: at a quiet inn 👩‍👩‍👧旅館"];
    for (const page of [admin, guest]) {
      await expect(editor(page)).toHaveText(lines.join(""));
      await expect(saveState(page)).toHaveText("Saved");
    }
    await expect(admin.locator(".md-peer-name")).toHaveText("guest");

    await visitor.goto(publicLink);
    await expect(visitor.getByRole("heading", { name: "Trip plan" })).toBeVisible();
    await expect(visitor.locator(".prose")).toHaveText(lines.join(" "));
  });
});

test("the stock provider edits a note together with the browser", async ({
  admin,
  page,
  newPeer,
}) => {
  const { id } = await admin.createNote("😀\n字");
  const peer = await newPeer(admin, id);
  await (await openNote(page, id)).press("ControlOrMeta+End");

  for (const [index, key] of [..."browser"].entries()) {
    peer.text.insert("😀".length + index, "yjs-é字!"[index]);
    await page.keyboard.type(key);
  }
  peer.text.delete(0, "😀".length);

  await expect.poll(() => peer.text.toString()).toBe("yjs-é字!\n字browser");
  await expect(editor(page)).toHaveText("yjs-é字!字browser");
  expect(await admin.read(id)).toBe("yjs-é字!\n字browser");
});
