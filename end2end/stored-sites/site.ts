// A stored site is a data folder as an earlier build left it, and what that build answered about it.

import { join } from "node:path";
import { createHash } from "node:crypto";
import { Person } from "../support/api.ts";
import { download } from "../support/files.ts";

export const STORED_SITES = import.meta.dirname;
/** In the data folder of a site on PostgreSQL. */
export const DUMP = "dump.sql";
/** Answers name it, so it is the same for every run. Nothing is sent to it. */
export const PUBLIC_URL = "http://notes.invalid";

export interface Recording {
  /** What each `GET` answered, by the person's email and the path. */
  answers: Record<string, Record<string, unknown>>;
  token: string;
  /** A note with both a snapshot and a log. */
  typedNote: string;
  aiProvider: string;
}

/** These change by signing in, or by a token being used. */
const VOLATILE = ["lastActiveAt", "lastLoginAt", "lastUsedAt"];

export function filesOf(name: string, database: string): { archive: string; recording: string } {
  const stem = join(STORED_SITES, name, database);
  return { archive: `${stem}.tar.gz`, recording: `${stem}.json` };
}

/** The JSON at each path, or the hash of an attachment. */
export async function answersOf(
  site: string,
  email: string,
  paths: string[],
): Promise<Record<string, unknown>> {
  const [person, answers] = [await Person.signIn(site, email), {} as Record<string, unknown>];
  for (const path of paths) {
    const body = await download(person, path);
    answers[path] = path.startsWith("/api/uploads/")
      ? createHash("sha256").update(body).digest("hex")
      : JSON.parse(body.toString(), (key, value) => (VOLATILE.includes(key) ? undefined : value));
  }
  return answers;
}
