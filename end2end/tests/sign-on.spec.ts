import type { Page } from "@playwright/test";
import { expect, test } from "../mocks/fixtures.ts";
import { CLIENT_ID, CLIENT_SECRET, signInThere } from "../mocks/openid.ts";
import { PASSWORD } from "../support/api.ts";
import { picture } from "../support/editing.ts";

async function signOn(page: Page, service: string, who: string): Promise<void> {
  await page.goto("/settings/account");
  await page.getByRole("link", { name: `Sign in with ${service}` }).click();
  await signInThere(page, who);
}

test("an admin adds a service, and a newcomer gets an account through it", async ({
  page,
  server,
  newPage,
  newProvider,
}) => {
  const provider = await newProvider();
  await page.goto("/admin/auth");
  await page.getByRole("button", { name: "Add a service" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Company");
  await page.getByLabel("Issuer URL").fill(provider.issuer);
  await page.getByRole("button", { name: "Test connection" }).click();
  await expect(page.getByText(`Found the issuer ${provider.issuer}.`)).toBeVisible();
  await page.getByRole("button", { name: "Continue" }).click();
  provider.allow(await page.getByLabel("Redirect URI").inputValue());
  await page.getByLabel("Client ID").fill(CLIENT_ID);
  await page.getByLabel("Client secret").fill(CLIENT_SECRET);
  await page.getByRole("switch", { name: "Creates accounts" }).check();
  await page.getByText("Name, addresses and icon").click();
  await page.getByLabel("Icon", { exact: true }).selectOption("An image of your own");
  const buffer = Buffer.from((await picture(page, 40)).base64, "base64");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "icon.png", mimeType: "image/png", buffer });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const enabled = page.waitForResponse((response) => response.request().method() === "PATCH");
  await page.getByRole("switch", { name: "Company" }).check();
  await enabled;

  const newcomer = await newPage();
  await newcomer.goto("/register");
  await expect(newcomer.getByRole("link", { name: "Company" }).locator("img")).toHaveJSProperty(
    "naturalWidth",
    40,
  );
  await signOn(newcomer, "Company", "newcomer");
  await expect(newcomer.getByText("Signed in as newcomer@example.com")).toBeVisible();
  await newcomer.getByRole("link", { name: "Sign-in" }).click();
  await expect(newcomer.getByText("Your only way in")).toBeVisible();
  await newcomer.getByLabel("New password").fill(PASSWORD);
  await newcomer.getByRole("button", { name: "Set password" }).click();
  await newcomer.getByRole("button", { name: "Unlink" }).click();
  await expect(newcomer.getByText("Not linked")).toBeVisible();
  expect(server.output).not.toContain(CLIENT_SECRET);
});

test("an email that has an account needs its password, or one of its sign-ins", async ({
  admin,
  newPage,
  newProvider,
  expectedErrors,
}) => {
  expectedErrors.push(/401.*pending\/confirm/);
  await (await newProvider()).addTo(admin, "First");
  await (await newProvider()).addTo(admin, "Second");
  const page = await newPage();
  await signOn(page, "First", "admin");
  await page.getByLabel("Password").fill("a guess");
  await page.getByRole("button", { name: "Link and sign in" }).click();
  await expect(page.getByRole("alert")).toHaveText("The email or password is wrong.");
  expect((await page.request.get("/api/auth/me")).status()).toBe(401);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Link and sign in" }).click();
  await expect(page.getByText("Signed in as admin@example.com")).toBeVisible();

  const other = await newPage();
  await signOn(other, "Second", "admin");
  await other.getByRole("button", { name: "Confirm by signing in with First" }).click();
  await signInThere(other, "admin");
  await other.getByRole("link", { name: "Sign-in" }).click();
  await expect(other.getByRole("button", { name: "Unlink" })).toHaveCount(2);
});

for (const isForced of [false, true]) {
  test.describe(isForced ? "with the server's override" : "as set", () => {
    test.use({ serverOptions: { env: { PASSWORD_LOGIN_FORCE_ENABLE: String(isForced) } } });

    test("passwords go off once the admin has linked a service", async ({
      admin,
      page,
      newPage,
      newProvider,
      expectedErrors,
    }) => {
      expectedErrors.push(/409.*auth\/settings/);
      await (await newProvider()).addTo(admin, "Company");
      const passwords = page.getByRole("switch", { name: "Allow signing in with a password" });
      const turnOff = async () => {
        await page.goto("/admin/auth");
        await passwords.click();
        await page.getByRole("button", { name: "Turn off" }).click();
      };
      await turnOff();
      await expect(page.getByRole("alert")).toContainText("link your own account");
      await page.keyboard.press("Escape");
      await expect(passwords).toBeChecked();

      await page.goto("/settings/login");
      await page.getByRole("button", { name: "Link", exact: true }).click();
      await signInThere(page, "another-address");
      await expect(page.getByText("Sign-in linked")).toBeVisible();
      await turnOff();
      await expect(page.getByRole("dialog")).toBeHidden();

      const visitor = await newPage();
      await visitor.goto("/login?error=oidc_state_mismatch");
      await expect(visitor.getByRole("alert")).toContainText("That sign-in expired");
      await expect(visitor.getByLabel("Password")).toBeVisible({ visible: isForced });
      await signOn(visitor, "Company", "another-address");
      await expect(visitor.getByText("Signed in as admin@example.com")).toBeVisible();
    });
  });
}
