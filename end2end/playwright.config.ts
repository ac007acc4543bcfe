import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/browser.ts";

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  // The service worker would fetch the whole app again for each test, so only its own tests allow it.
  use: { launchOptions: launchOptions(), screenshot: "only-on-failure", serviceWorkers: "block" },
});
