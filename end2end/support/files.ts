// The parts of the API that carry files.

import type { Person } from "./api.ts";

/** Resolves with the attachment's id. */
export async function attach(
  person: Person,
  noteId: string,
  name: string,
  content: Buffer,
): Promise<string> {
  const response = await sendFiles(person, `/api/notes/${noteId}/uploads`, { [name]: content });
  return ((await response.json()) as { id: string }).id;
}

export function sendFiles(
  person: Person,
  path: string,
  files: Record<string, string | Buffer>,
): Promise<Response> {
  const body = new FormData();
  for (const [name, content] of Object.entries(files))
    body.append("file", new Blob([Buffer.from(content)]), name);
  return request(person, path, { method: "POST", body });
}

export async function download(person: Person, path: string): Promise<Buffer> {
  return Buffer.from(await (await request(person, path)).arrayBuffer());
}

async function request(person: Person, path: string, init?: RequestInit): Promise<Response> {
  const headers = { cookie: `${person.cookie.name}=${person.cookie.value}` };
  const response = await fetch(person.site + path, { ...init, headers });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response;
}
