// The `test` that every spec uses: each gets a server of its own, and fails on a console error.

import { type BrowserContextOptions, type Page, test as base, expect } from "@playwright/test";
import type { Person } from "./api.ts";
import { signIn } from "./browser.ts";
import { Peer } from "./peer.ts";
import { Server, type ServerOptions } from "./server.ts";

interface Fixtures {
  serverOptions: ServerOptions;
  server: Server;
  /** The site's admin, with the rate limits raised. */
  admin: Person;
  /** Console errors that the test brings about on purpose. It may push more. */
  expectedErrors: RegExp[];
  /** A page in a browser profile of its own, signed in as `person` if there is one. */
  newPage: (person?: Person, options?: BrowserContextOptions) => Promise<Page>;
  /** A stock client on a note, closed when the test ends. */
  newPeer: (person: Person, noteId: string) => Promise<Peer>;
}

export { expect };

export const test = base.extend<Fixtures>({
  serverOptions: [{}, { option: true }],

  server: async ({ serverOptions }, use, testInfo) => {
    const server = await Server.launch(serverOptions);
    await use(server);
    await server.remove();
    if (testInfo.status !== "passed") await testInfo.attach("server log", { body: server.output });
    expect(server.output).not.toContain("panicked");
  },

  admin: async ({ server }, use) => {
    const admin = await server.admin();
    await admin.raiseRateLimits();
    await use(admin);
  },

  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  expectedErrors: ({}, use) => use([]),

  newPage: async ({ browser, server, expectedErrors }, use) => {
    const pages: Page[] = [];
    const errors: string[] = [];
    await use(async (person, options) => {
      const context = await browser.newContext({ baseURL: server.url, ...options });
      context.on("weberror", (error) => errors.push(String(error.error().stack)));
      context.on("console", (message) => {
        if (message.type() === "error") errors.push(`${message.text()} ${message.location().url}`);
      });
      if (person) await signIn(context, person);
      const page = await context.newPage();
      pages.push(page);
      return page;
    });
    await Promise.all(pages.map((page) => page.context().close()));
    const unexpected = errors.filter((error) => !expectedErrors.some((known) => known.test(error)));
    expect(unexpected, "console errors").toEqual([]);
  },

  // The default page is signed in as the admin.
  page: async ({ newPage, admin }, use) => use(await newPage(admin)),

  // It depends on the server so that the peers close first.
  newPeer: async ({ server }, use) => {
    const peers: Peer[] = [];
    await use(async (person, noteId) => {
      expect(person.site).toBe(server.url);
      const peer = await Peer.open(person, noteId);
      peers.push(peer);
      return peer;
    });
    peers.forEach((peer) => peer.close());
  },
});
