// Puts some of everything into a site, and says what to ask about it.

import { randomBytes, randomUUID } from "node:crypto";
import { API_KEY } from "../mocks/models.ts";
import { type Person, send } from "../support/api.ts";
import { attach, sendFiles } from "../support/files.ts";
import { until } from "../support/wait.ts";

const PERSONAL = { kind: "personal" };

export interface Contents {
  /** What each person can be asked, by their email. */
  paths: Record<string, string[]>;
  token: string;
  typedNote: string;
  aiProvider: string;
}

export async function fill(admin: Person): Promise<Contents> {
  const aiProvider = await configure(admin);
  const [member, viewer] = [await admin.invite("member"), await admin.invite("viewer")];
  await member.call("PATCH", "/api/auth/profile", { handle: "mei", timeZone: "Asia/Taipei" });
  const gone = await admin.invite("gone");
  await admin.call("POST", `/api/admin/users/${gone.user.id}/disable`);

  const token = await admin.token("Script");
  const shared = await fillSharedNote(admin, token);
  await admin.share(shared.id, member, "editor");
  await admin.share(shared.id, viewer, "viewer");
  const inGroup = await fillGroup(admin, member);
  const own = [...(await fillThread(admin)), ...(await fillTrash(admin))];
  await addPassingRows(admin, token);
  await sendFiles(member, "/api/import/personal", { "Vault/Imported.md": "From a file" });
  const importOf = (): Promise<{ finished: boolean }> => member.call("GET", "/api/import");
  await until("the import ends", async () => (await importOf()).finished);

  const everyone = ["auth/me", "notes", "folders", "groups", "storage", "search?q=會議"];
  const site = ["users", "groups", "storage-plans", "auth/providers", "auth/settings", "backups"];
  site.push("ai/providers", "ai/models", "ai/actions", "trash/settings", "versions/settings");
  own.push(...site.map((path) => `admin/${path}`), "auth/tokens", ...shared.ownerPaths);
  const inApi = (...paths: string[]): string[] => [...everyone, ...paths].map((p) => `/api/${p}`);
  return {
    paths: {
      [admin.user.email]: inApi(...shared.paths, ...inGroup, ...own),
      [member.user.email]: inApi(...shared.paths, ...inGroup),
      [viewer.user.email]: inApi(...shared.paths),
    },
    token,
    typedNote: shared.id,
    aiProvider,
  };
}

/** Resolves with the id of an AI provider. */
async function configure(admin: Person): Promise<string> {
  await admin.call("PATCH", "/api/admin/trash/settings", { retentionDays: null });
  await admin.call("PATCH", "/api/admin/versions/settings", { autoVersionsEnabled: false });
  await admin.raiseRateLimits();
  const planId = await create(admin, "admin/storage-plans", { name: "Small", quotaBytes: 2 ** 30 });
  await admin.call("PATCH", `/api/admin/users/${admin.user.id}/storage-plan`, { planId });
  await create(admin, "admin/auth/providers", {
    template: "oidc",
    displayName: "Company",
    issuerUrl: "https://sign-in.invalid",
    clientId: "knotwork",
    clientSecret: "a client secret",
  });
  const providerId = await create(admin, "admin/ai/providers", {
    name: "Models",
    type: "openai_compatible",
    baseUrl: "http://models.invalid/v1",
    apiKey: API_KEY,
  });
  await create(admin, "admin/ai/models", { providerId, modelId: "small", displayName: "Small" });
  return providerId;
}

async function fillSharedNote(
  owner: Person,
  token: string,
): Promise<{ id: string; paths: string[]; ownerPaths: string[] }> {
  const parentId = await create(owner, "folders", { name: "Work", space: PERSONAL });
  const folderId = await create(owner, "folders", { name: "計畫", parentId });
  const target = await create(owner, "notes", { title: "Minutes", content: "會議 😀", folderId });
  const content = "---\ntags: [a]\n---\n# Goals\n\n會議, see [[Minutes]].\n";
  const id = await create(owner, "notes", { title: "Plan", content, folderId });
  const note = `notes/${id}`;
  await owner.call("PATCH", `/api/${note}`, { slug: "the-plan" });
  await owner.call("POST", `/api/${note}/versions`, { name: "First draft" });
  const file = await attach(owner, id, "資料.bin", randomBytes(300));
  const edit = { op: "append", markdown: `## Files\n\n[data](/api/uploads/${file})` };
  await send("POST", `${owner.site}/api/${note}/edits`, edit, { authorization: `Bearer ${token}` });
  await owner.call("POST", `/api/${note}/versions`, {});
  const published = (await owner.publish(id)).replace("/p/", "public/notes/");
  const parts = ["shares", "links", "public-link", "versions", "versions/1", "versions/2"];
  return {
    id,
    paths: [note, `${note}/content`, `uploads/${file}`, published],
    ownerPaths: [...parts.map((part) => `${note}/${part}`), `notes/${target}/backlinks`],
  };
}

async function fillGroup(owner: Person, member: Person): Promise<string[]> {
  const groupId = await create(owner, "groups", { name: "Team" });
  const rights = { create: true, edit: true, delete: false };
  const management = { manageGroup: false, manageMembers: false, managePublicLink: false };
  const role = { name: "Writer", permissions: { ...rights, ...management } };
  const roleId = await create(owner, `groups/${groupId}/roles`, role);
  await owner.call("PUT", `/api/groups/${groupId}/members`, { email: member.user.email, roleId });
  const { id } = await owner.createNote("Moved to the team", "Rota");
  await owner.call("POST", `/api/notes/${id}/move`, { groupId });
  return [`groups/${groupId}/members`, `groups/${groupId}/roles`, `notes/${id}/content`];
}

async function fillThread(owner: Person): Promise<string[]> {
  const listener = { name: "Scout", expiresInDays: null, level: "full", receivesRequests: true };
  await create(owner, "auth/tokens", listener);
  const thread = await create(owner, "threads", { title: "Ideas", space: PERSONAL });
  const first = await create(owner, `threads/${thread}/notes`, { content: "A first thought" });
  await owner.call("PATCH", `/api/notes/${first}/marks`, { pinnedAt: new Date().toISOString() });
  await create(owner, `threads/${thread}/notes`, { content: "@scout look into this" });
  await owner.call("PUT", `/api/reminders/${first}`, { date: "2099-01-05", time: "09:00" });
  return [`threads/${thread}/notes`, "statuses", "reminders"];
}

async function fillTrash(owner: Person): Promise<string[]> {
  const { id } = await owner.createNote("Thrown away", "Old");
  await owner.call("DELETE", `/api/notes/${id}`);
  return ["trash"];
}

/** These expire, so no answer about them is recorded. Migrations still have to carry them. */
async function addPassingRows(admin: Person, token: string): Promise<void> {
  const groupId = await create(admin, "groups", { name: "Newcomers" });
  await admin.call("POST", "/api/admin/invites", { expiresInDays: 1, groupIds: [groupId] });
  const headers = { authorization: `Bearer ${token}`, "operation-id": randomUUID() };
  const note = { content: { markdown: "With a receipt" } };
  await send("POST", `${admin.site}/api/v1/inbox/notes`, note, headers);
  await send("POST", `${admin.site}/oauth/register`, { redirect_uris: ["https://app.invalid/"] });
}

async function create(person: Person, path: string, body: object): Promise<string> {
  return (await person.call<{ id: string }>("POST", `/api/${path}`, body)).id;
}
