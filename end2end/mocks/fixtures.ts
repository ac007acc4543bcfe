// The usual `test`, with the outside services that a site can be connected to.

import { test as base } from "../support/fixtures.ts";
import { ModelServer } from "./models.ts";
import { OpenIdProvider } from "./openid.ts";

export { expect } from "../support/fixtures.ts";

/* eslint-disable no-empty-pattern -- Playwright reads dependencies from the pattern. */
export const test = base.extend<{
  models: ModelServer;
  newProvider: () => Promise<OpenIdProvider>;
}>({
  models: async ({}, use) => {
    const models = await ModelServer.start();
    await use(models);
    models.stop();
  },

  newProvider: async ({}, use) => {
    const providers: OpenIdProvider[] = [];
    await use(async () => providers[providers.push(await OpenIdProvider.start()) - 1]);
    providers.forEach((provider) => provider.stop());
  },
});
