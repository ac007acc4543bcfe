// The ways in which a site grows.

import { join } from "node:path";
import { PASSWORD, send } from "../../support/api.ts";
import type { Answer } from "../../support/assistant.ts";
import { Peer } from "../../support/peer.ts";
import type { Corpus } from "../corpus.ts";
import { untilIdle } from "../usage.ts";
import { type Dimension, type Operation, type Site, whole } from "./site.ts";

/** Text to fill a note of this many characters. */
type Shape = (corpus: Corpus, length: number) => string;

const prose = repeating("", (corpus) => corpus.note());
const chinese = repeating("", (corpus) => {
  return `## ${corpus.chineseWord()}\n\n${times(150, () => corpus.chineseWord()).join("")}。\n\n`;
});
const table = repeating("| A | B |\n|---|---|\n", (corpus) => {
  return `| ${corpus.title()} | ${corpus.word()} |\n`;
});
const line = repeating("", (corpus) => `${corpus.word()} `);

export const DIMENSIONS: Record<string, Dimension> = {
  files: { label: "500 files", usual: 500, fill: files },
  notes: { label: "500 notes", usual: 500, fill: notes },
  size: { label: "10 KB of prose", usual: 10_000, fill: sized(prose) },
  chinese: { label: "10 KB of Chinese", usual: 3400, fill: sized(chinese) },
  table: { label: "A 10 KB table", usual: 10_000, fill: sized(table) },
  line: { label: "A 10 KB line", usual: 10_000, fill: sized(line) },
  history: { label: "10,000 past edits", usual: 10_000, fill: history },
  folders: { label: "90 folders", usual: 90, fill: folders },
  group: { label: "20 members", usual: 20, fill: group },
  thread: { label: "A thread of 200", usual: 200, fill: thread },
};

function linkedNotes(site: Site, size: number): Promise<string[]> {
  const text = (n: number): string => `${site.corpus.note()}[[Note ${(n * 7) % size}]]\n`;
  return site.vault(times(size, (n) => [`Folder ${n % 10}/Note ${n}.md`, text(n)]));
}

async function files(site: Site, size: number): Promise<Operation[]> {
  const [folder, { email }] = [site.server.dataDir, site.admin.user];
  const elsewhere = [
    "--data-dir",
    join(folder, "new"),
    "--database-url",
    `sqlite:${folder}/new.db`,
  ];
  const importing = site.command(...(await linkedNotes(site, size)));
  importing.settle = () => untilIdle(site.server);
  return [
    importing,
    site.command("export", "--user", email, join(folder, "notes.zip")),
    site.command("backup", join(folder, "site.zip")),
    site.command("restore", join(folder, "site.zip"), ...elsewhere),
    whole(site.rest("export", "GET", "/api/export")),
  ];
}

async function notes(site: Site, size: number): Promise<Operation[]> {
  await site.server.run(...(await linkedNotes(site, size)));
  await untilIdle(site.server);
  const all = await site.call<Answer[]>("GET", "/api/notes");
  const id = (round: number): string => all[(round * 13) % size].id;
  const at = (rest: string) => (round: number) => `/api/notes/${id(round)}${rest}`;
  const [corpus, noteId] = [site.corpus, (round: number) => ({ note_id: id(round) })];
  return [
    whole(site.rest("list them all", "GET", "/api/notes")),
    site.rest("list 50", "GET", "/api/notes?limit=50"),
    site.rest("list the folders", "GET", "/api/folders"),
    site.rest("read one", "GET", at("/content")),
    site.rest("backlinks", "GET", at("/backlinks")),
    site.rest("search, a common word", "GET", () => `/api/search?q=${corpus.commonWord()}`),
    site.rest("search, a rare word", "GET", () => `/api/search?q=${corpus.rareWord()}`),
    whole(site.rest("storage used", "GET", "/api/storage")),
    site.tool("/api/mcp", "list_notes"),
    site.tool("/api/mcp", "search_notes", () => ({ query: corpus.word() })),
    site.tool("/mcp", "search", () => ({ query: corpus.word() })),
    site.tool("/mcp", "get_note", noteId),
    site.visit("open one", (round) => `/notes/${id(round)}`),
    site.rest("create", "POST", "/api/notes", () => ({ content: `${corpus.note()}[[Note 1]]` })),
    site.rest("rename", "PATCH", at(""), () => ({ title: corpus.title() })),
    site.rest("copy", "POST", at("/copy"), {}),
    site.rest("publish", "PUT", at("/public-link")),
    site.rest("trash", "DELETE", at("")),
    site.tool("/api/mcp", "restore_note", noteId),
  ];
}

function sized(shape: Shape): Dimension["fill"] {
  return async (site, size) => {
    const id = await withSmallSection(site, shape(site.corpus, size));
    return [
      ...(await onSmallSection(site, id)),
      whole(site.rest("read all of it", "GET", `/api/notes/${id}/content`)),
      whole(site.rest("its public page", "GET", await site.admin.publish(id))),
      whole(site.rest("copy it", "POST", `/api/notes/${id}/copy`, {})),
    ];
  };
}

/** The text keeps its length, while typing all over it leaves pieces and tombstones. */
async function history(site: Site, size: number): Promise<Operation[]> {
  const body = prose(site.corpus, 10_000);
  const id = await withSmallSection(site, body);
  const peer = await Peer.open(site.admin, id);
  for (let edits = 0; edits < size; edits += 1000) {
    peer.doc.transact(() => {
      for (let edit = 0; edit < 500; edit++) {
        const at = site.random.below(body.length - 1);
        const letter = body[at];
        peer.text.delete(at, 1);
        peer.text.insert(at, letter);
      }
    });
    await peer.saved();
    await site.call("POST", `/api/notes/${id}/versions`, {});
  }
  peer.close();
  const sync = async (): Promise<void> => (await Peer.open(site.admin, id)).close();
  return [
    ...(await onSmallSection(site, id)),
    site.rest("list 10 versions", "GET", `/api/notes/${id}/versions?limit=10`),
    site.rest("list its edits", "GET", `/api/notes/${id}/edits`),
    { name: "sync all of it", through: "/collab", on: "whole", run: sync },
  ];
}

async function withSmallSection(site: Site, body: string): Promise<string> {
  return (await site.admin.createNote(`${body}\n\n## Small\n\nState 0.\n`)).id;
}

async function onSmallSection(site: Site, note_id: string): Promise<Operation[]> {
  const path = `/api/notes/${note_id}`;
  const section_id = (await site.call("GET", `${path}/content`)).outline.at(-1).sectionId;
  let state = 0;
  const edit = (): object => ({
    op: "replace_text",
    old: `State ${state}.`,
    new: `State ${++state}.`,
  });
  return [
    site.rest("read a section", "GET", `${path}/content?section=${section_id}`),
    site.tool("/api/mcp", "read_note_section", { note_id, section_id }),
    site.tool("/mcp", "read_note_section", { note_id, section_id }),
    site.rest("edit a section", "POST", `${path}/edits`, edit),
    site.tool("/api/mcp", "edit_note", () => ({ note_id, ...edit() })),
    site.visit("open it", `/notes/${note_id}`),
  ];
}

async function folders(site: Site, size: number): Promise<Operation[]> {
  const file = (n: number): [string, string] => [`Top ${n % 9}/Folder ${n}/Note.md`, `Text ${n}`];
  await site.server.run(...(await site.vault(times(size, file))));
  const all = await site.call<Answer[]>("GET", "/api/notes?limit=40");
  const folder = (round: number): string => all[round].folderId;
  return [
    whole(site.rest("list them all", "GET", "/api/folders")),
    site.rest("list one's notes", "GET", (round) => `/api/notes?folderId=${folder(round)}`),
    site.tool("/mcp", "list_folders", { limit: 50 }),
    site.tool("/api/mcp", "list_notes"),
    site.visit("open a note", `/notes/${all[0].id}`),
    site.rest("create", "POST", "/api/folders", (n) => ({ name: `New ${n}`, parentId: folder(0) })),
    site.tool("/api/mcp", "rename_folder", (n) => ({ folder_id: folder(n), name: `Named ${n}` })),
    site.rest("file a note", "PUT", `/api/notes/${all[0].id}/folder`, (round) => ({
      folderId: folder(round + 1),
    })),
    site.rest("delete", "DELETE", (round) => `/api/folders/${folder(round + 1)}`, {}),
  ];
}

async function group(site: Site, size: number): Promise<Operation[]> {
  const { id: groupId } = await site.call("POST", "/api/groups", { name: "Team" });
  const members = `/api/groups/${groupId}/members`;
  for (let n = 0; n < size; n++) {
    const { token } = await site.call("POST", "/api/admin/invites", { expiresInDays: 1 });
    const account = { token, email: `member-${n}@example.com`, password: PASSWORD };
    // Each comes from an address of their own, since accepting invitations has a rate limit.
    const from = { "x-forwarded-for": `192.0.2.${n}` };
    await send("POST", `${site.server.url}/api/auth/invite/accept`, account, from);
    await site.call("PUT", members, { email: account.email });
  }
  const { id } = await site.call("POST", "/api/notes", { groupId, content: site.corpus.note() });
  const people = (await site.call<Answer[]>("GET", members)).filter(({ email }) =>
    email.startsWith("member"),
  );
  const removal = site.rest("remove one", "DELETE", (n) => `${members}/${people[n].userId}`);
  return [
    whole(site.rest("list them all", "GET", members)),
    site.rest("list the groups", "GET", "/api/groups"),
    site.rest("create a note", "POST", "/api/notes", { groupId }),
    site.rest("edit it", "POST", `/api/notes/${id}/edits`, { op: "append", markdown: "More." }),
    site.tool("/api/mcp", "list_notes"),
    site.visit("open a note", `/notes/${id}`),
    { ...removal, rounds: 15 },
  ];
}

async function thread(site: Site, size: number): Promise<Operation[]> {
  const { id: thread_id } = await site.call("POST", "/api/threads", {
    title: "Log",
    space: { kind: "personal" },
  });
  const path = `/api/threads/${thread_id}/notes`;
  const post = (): { content: string } => ({ content: line(site.corpus, 300) });
  for (let n = 0; n < size; n++) await site.call("POST", path, post());
  return [
    site.rest("a page of it", "GET", path),
    site.rest("post", "POST", path, post),
    site.tool("/mcp", "get_thread", { thread_id }),
    site.tool("/mcp", "list_threads"),
    site.tool("/mcp", "create_note", () => ({
      thread_id,
      operation_id: crypto.randomUUID(),
      ...post(),
    })),
    site.visit("open it", `/threads/${thread_id}`, ".post"),
  ];
}

function repeating(start: string, piece: (corpus: Corpus) => string): Shape {
  return (corpus, length) => {
    let text = start;
    while (text.length < length) text += piece(corpus);
    return text;
  };
}

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
