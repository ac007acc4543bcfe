// What the server adds to an AI answer, and what a sign-in with a password costs.

import { ModelServer, PROTOCOLS } from "../mocks/models.ts";
import { Server } from "../support/server.ts";
import { percentile, printTable } from "./table.ts";
import { cpuMsDuring } from "./usage.ts";

const RUNS = 50;
const PIECES = 1000;
const REWRITE = "00000000-0000-4000-8000-000000000001";

async function measure(
  server: Server,
  name: string,
  run: () => Promise<number>,
): Promise<string[]> {
  const waits: number[] = [];
  const cpuMs = await cpuMsDuring(server, async () => {
    while (waits.length < RUNS) waits.push(await run());
  });
  return [name, `${percentile(waits, 50).toFixed(1)} ms`, `${(cpuMs / RUNS).toFixed(1)} ms`];
}

const rows: string[][] = [];
for (const protocol of PROTOCOLS) {
  const [server, models] = await Promise.all([Server.launch(), ModelServer.start()]);
  try {
    const admin = await server.admin();
    await admin.raiseRateLimits();
    await models.addTo(admin, protocol);
    const request = {
      method: "POST",
      headers: {
        "content-type": "application/json",
        cookie: `${admin.cookie.name}=${admin.cookie.value}`,
      },
      body: JSON.stringify({
        action_id: REWRITE,
        note_id: (await admin.createNote()).id,
        text: "text",
      }),
    };
    const answer = async (): Promise<number> => {
      const start = performance.now();
      const response = fetch(`${server.url}/api/ai`, request);
      const upstream = (await models.nextRequest()).say("word ");
      const events = (await response).body!.getReader();
      await events.read();
      const wait = performance.now() - start;
      for (let piece = 1; piece < PIECES; piece++) upstream.say("word ");
      upstream.finish();
      while (!(await events.read()).done);
      return wait;
    };
    rows.push(await measure(server, `An answer of 1,000 pieces, ${protocol}`, answer));
    if (protocol === PROTOCOLS.at(-1)) {
      const signIn = async (): Promise<number> => {
        const start = performance.now();
        await server.admin();
        return performance.now() - start;
      };
      rows.push(await measure(server, "Signing in with a password", signIn));
    }
  } finally {
    models.stop();
    await server.remove();
  }
}
printTable(["Request", "Median wait for the first word", "Server CPU"], rows);
