// The server's CPU time for the commonest API calls, in an account of 1,000 notes.

import { Assistant } from "../support/assistant.ts";
import { Server } from "../support/server.ts";
import { cpuMsDuring } from "./usage.ts";
import { printTable } from "./table.ts";

const NOTES = 1000;
const CALLS = 300;
/** About 10 KB, in 20 sections. */
const TEXT = Array.from(
  { length: 20 },
  (_, part) => `## Part ${part}\n\n${"word ".repeat(100)}\n`,
).join("\n");

const server = await Server.launch();
try {
  const admin = await server.admin();
  await admin.raiseRateLimits();
  const ids: string[] = [];
  while (ids.length < NOTES) ids.push((await admin.createNote(undefined, `Note ${ids.length}`)).id);

  const { id: note_id } = await admin.createNote(TEXT);
  const assistant = await Assistant.withToken(`${server.url}/api/mcp`, await admin.token("bench"));
  const section_id = (await assistant.call("read_note_outline", { note_id })).sections[10]
    .sectionId;
  const replacement = (call: number): object => ({
    op: "replace_text",
    old: call % 2 ? "Section 7" : "Part 7",
    new: call % 2 ? "Part 7" : "Section 7",
  });

  const workloads: [string, number, (call: number) => Promise<unknown>][] = [
    ["List 1,000 notes", 200, () => admin.call("GET", "/api/notes")],
    ["Get one note", NOTES, (call) => admin.call("GET", `/api/notes/${ids[call]}`)],
    ["Read a 10 KB note", CALLS, () => admin.read(note_id)],
    [
      "Edit it",
      CALLS,
      (call) => admin.call("POST", `/api/notes/${note_id}/edits`, replacement(call)),
    ],
    ["MCP: list the tools", CALLS, () => assistant.client.request({ method: "tools/list" })],
    ["MCP: list 50 notes", CALLS, () => assistant.call("list_notes")],
    [
      "MCP: read a section",
      CALLS,
      () => assistant.call("read_note_section", { note_id, section_id }),
    ],
    [
      "MCP: edit the note",
      CALLS,
      (call) => assistant.call("edit_note", { note_id, ...replacement(call) }),
    ],
  ];
  const rows: string[][] = [];
  for (const [name, calls, work] of workloads) {
    const cpuMs = await cpuMsDuring(server, async () => {
      for (let call = 0; call < calls; call++) await work(call);
    });
    rows.push([name, `${(cpuMs / calls).toFixed(2)} ms`]);
  }
  printTable(["API", "CPU per call"], rows);
} finally {
  await server.remove();
}
