// The usual `test`, on two servers that share only PostgreSQL and an S3 store.
// A proxy hands requests to each in turn, and passes no WebSocket.

import { randomUUID } from "node:crypto";
import { ReverseProxy } from "../mocks/proxy.ts";
import { createDatabase, dropDatabase } from "./database.ts";
import { test as base, expect } from "./fixtures.ts";
import { Seaweed } from "./seaweed.ts";
import { Server } from "./server.ts";

export { expect };

/* eslint-disable no-empty-pattern -- Playwright reads dependencies from the pattern. */
export const test = base.extend<{ balancer: ReverseProxy; servers: Server[] }, { store: Seaweed }>({
  store: [
    async ({}, use) => {
      const store = await Seaweed.launch();
      await use(store);
      await store.remove();
    },
    { scope: "worker" },
  ],

  balancer: async ({}, use) => {
    const balancer = await ReverseProxy.start([], false);
    await use(balancer);
    balancer.stop();
  },

  // They start at the same moment, on an empty database.
  servers: async ({ store, balancer, serverOptions }, use, testInfo) => {
    const DATABASE_URL = await createDatabase();
    const env = { DATABASE_URL, PUBLIC_URL: balancer.url, APP_SECRET: randomUUID() };
    const options = { ...serverOptions, env: { ...env, ...store.newPlace() } };
    const servers = await Promise.all([Server.launch(options), Server.launch(options)]);
    balancer.targets = servers.map(({ url }) => url);
    await use(servers);
    for (const server of servers) await server.remove();
    await dropDatabase(DATABASE_URL);
    const log = servers.map(({ output }) => output).join("\n");
    if (testInfo.status !== "passed") await testInfo.attach("server log", { body: log });
    expect(log).not.toContain("panicked");
  },

  server: ({ servers }, use) => use(servers[0]),
});
