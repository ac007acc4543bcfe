// The server's CPU time for the commonest API calls, in an account of 1,000 notes.

import { Server } from "../support/server.ts";
import { cpuMsDuring } from "./usage.ts";
import { printTable } from "./table.ts";

const NOTES = 1000;

const server = await Server.launch();
try {
  const admin = await server.admin();
  await admin.raiseRateLimits();
  const ids: string[] = [];
  while (ids.length < NOTES) ids.push((await admin.createNote(undefined, `Note ${ids.length}`)).id);

  const cpuPerCall = async (paths: string[]): Promise<string> => {
    const cpuMs = await cpuMsDuring(server, async () => {
      for (const path of paths) await admin.call("GET", path);
    });
    return `${(cpuMs / paths.length).toFixed(2)} ms`;
  };
  printTable(
    ["API", "CPU per call"],
    [
      ["List 1,000 notes", await cpuPerCall(Array<string>(200).fill("/api/notes"))],
      ["Get one note", await cpuPerCall(ids.map((id) => `/api/notes/${id}`))],
    ],
  );
} finally {
  await server.remove();
}
