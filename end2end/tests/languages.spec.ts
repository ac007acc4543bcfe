import { PASSWORD } from "../support/api.ts";
import { expect, test } from "../support/fixtures.ts";

test("the browser's language is spoken from the first paint, refusals included", async ({
  admin,
  newPage,
  expectedErrors,
}) => {
  expectedErrors.push(/401.*auth\/login/);
  const { id } = await admin.createNote("# One\n\n# Two\n\n# Three");
  const plain = await newPage(admin, { locale: "zh-TW", javaScriptEnabled: false });
  await plain.goto("/");
  await expect(plain.getByRole("heading", { name: "最近的筆記" })).toBeVisible();
  await plain.goto(await admin.publish(id));
  await expect(plain.getByRole("navigation", { name: "目錄" })).toBeVisible();

  const page = await newPage(undefined, { locale: "zh-TW" });
  await page.goto(`/notes/${id}`);
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-TW");
  await page.getByLabel("電子郵件").fill(admin.user.email);
  await page.getByLabel("密碼").fill("a guess");
  await page.getByRole("button", { name: "登入" }).click();
  await expect(page.getByRole("alert")).toHaveText("電子郵件或密碼不正確。");
  await page.getByLabel("密碼").fill(PASSWORD);
  await page.getByRole("button", { name: "登入" }).click();
  await expect(page.getByRole("textbox", { name: "筆記內容" })).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "已儲存" })).toBeVisible();
});

test("a choice overrides the browser until it is taken back", async ({ page }) => {
  await page.goto("/settings/account");
  await page.locator("[data-ready]").waitFor();
  await page.getByLabel("Language").selectOption("繁體中文");
  await expect(page.getByRole("heading", { name: "設定", exact: true })).toBeVisible();
  await page.locator("[data-ready]").waitFor();
  await page.getByLabel("語言").selectOption("跟隨瀏覽器");
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
});
