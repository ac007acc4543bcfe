import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "../mocks/fixtures.ts";
import { API_KEY } from "../mocks/models.ts";
import { DUMP, PUBLIC_URL, STORED_SITES, answersOf, filesOf } from "../stored-sites/site.ts";
import { send } from "../support/api.ts";
import { runSql } from "../support/database.ts";
import { DATABASES } from "../support/server.ts";

const folders = readdirSync(STORED_SITES, { withFileTypes: true }).filter((it) => it.isDirectory());

for (const { name } of folders) {
  for (const database of DATABASES) {
    const files = filesOf(name, database);
    const prepare = async ({ dataDir, env }) => {
      execFileSync("tar", ["-xzf", files.archive, "-C", dataDir]);
      if (env.DATABASE_URL)
        await runSql(env.DATABASE_URL, readFileSync(join(dataDir, DUMP), "utf8"));
    };
    // The stored AI provider's address leads nowhere, so the mock stands in as a proxy.
    const test = base.extend({
      serverOptions: ({ models }, use) =>
        use({
          database,
          prepare,
          firstStart: true,
          env: { PUBLIC_URL, HTTP_PROXY: models.origin },
        }),
    });

    test(`the ${database} site of schema ${name} opens whole`, async ({
      server,
      models,
      newPeer,
    }) => {
      const { answers, token, typedNote, aiProvider } = JSON.parse(readFileSync(files.recording));
      // A later build may answer more fields, but no fewer and no other values.
      for (const [email, recorded] of Object.entries(answers))
        expect(await answersOf(server.url, email, Object.keys(recorded))).toMatchObject(recorded);

      const [admin, content] = [await server.admin(), `/api/notes/${typedNote}/content`];
      const { markdown } = answers[admin.user.email][content];
      const peer = await newPeer(admin, typedNote);
      peer.append(" Today.");
      await peer.saved();
      const headers = { authorization: `Bearer ${token}` };
      const read = await send("GET", server.url + content, undefined, headers);
      expect(await read.json()).toMatchObject({ markdown: `${markdown} Today.` });

      const trial = admin.call("POST", `/api/admin/ai/providers/${aiProvider}/test`);
      const request = await models.nextRequest();
      expect(request.headers.authorization).toBe(`Bearer ${API_KEY}`);
      request.reply(200, { data: [] });
      await trial;
    });
  }
}
