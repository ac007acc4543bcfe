import { PASSWORD } from "../support/api.ts";
import { expect, test } from "../support/fixtures.ts";

test("an admin promotes, resets, disables and hands over", async ({
  admin,
  page,
  newPage,
  expectedErrors,
}) => {
  expectedErrors.push(/410.*password-reset/);
  await (await admin.invite("leaver")).createNote("text", "Left behind");
  const row = page.getByRole("region", { name: "Accounts" }).getByRole("listitem").nth(1);
  const choose = async (name: string) => {
    await row.getByRole("button", { name: "Actions" }).click();
    await page.getByRole("menuitem", { name }).click();
  };
  await page.goto("/admin/users");
  await choose("Make site admin");
  await expect(row).toContainText("Site admin");
  await choose("Remove admin role");
  await expect(row).not.toContainText("Site admin");

  await choose("Reset password");
  await page.getByRole("button", { name: "Create link" }).click();
  const link = await page.getByLabel("Reset link").inputValue();
  await page.keyboard.press("Escape");
  const leaver = await newPage();
  await leaver.goto(link);
  await leaver.getByLabel("New password").fill(`${PASSWORD} again`);
  await leaver.getByRole("button", { name: "Set password" }).click();
  await expect(leaver.getByRole("heading", { name: "Recent notes" })).toBeVisible();
  await leaver.goto(link);
  await expect(leaver.getByRole("alert")).toContainText("already used");

  await choose("Disable account");
  await expect(row).toContainText("Disabled");
  await choose("Hand over notes");
  await page.getByRole("button", { name: "Hand over", exact: true }).click();
  await expect(page.getByText("Left behind").first()).toBeVisible();
});

test("the command line rescues an operator, who then has to choose a password", async ({
  server,
  newPage,
}) => {
  const rescue = (...rest: string[]) => server.run("admin", "reset-password", ...rest);
  await expect(rescue("nobody@example.com")).rejects.toThrow("Nobody here has that account");
  const typo = `--data-dir=${server.dataDir}/typo`;
  await expect(rescue("admin@example.com", typo)).rejects.toThrow("there is no site");
  const password = (await rescue("admin@example.com")).stdout.trim();

  const page = await newPage();
  await page.goto("/trash");
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("Current password").fill(password);
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(page.getByRole("heading", { name: "Trash" })).toBeVisible();
});

test("a password reset on the command line closes that person's open notes", async ({
  admin,
  server,
  newPeer,
}) => {
  const peer = await newPeer(admin, (await admin.createNote("text")).id);
  await server.run("admin", "reset-password", admin.user.email);
  await expect.poll(() => peer.closeReasons).toContain("knotebook:revoked");
});

test("the browser sets the time zone once, and the person can change it", async ({
  admin,
  newPage,
}) => {
  const zone = async () => (await admin.call<{ timeZone: string }>("GET", "/api/auth/me")).timeZone;
  await (await newPage(admin, { timezoneId: "Asia/Taipei" })).goto("/");
  await expect.poll(zone).toBe("Asia/Taipei");
  const abroad = await newPage(admin, { timezoneId: "Europe/Paris" });
  await abroad.goto("/settings/account");
  await expect(abroad.getByLabel("Time zone").locator(":checked")).toHaveText("Asia/Taipei");
  await abroad.getByLabel("Time zone").selectOption("America/New York");
  await expect.poll(zone).toBe("America/New_York");
});
