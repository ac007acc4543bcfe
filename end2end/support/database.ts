// Databases on the PostgreSQL that the tests share.

import { randomUUID } from "node:crypto";
import pg from "pg";
import { required } from "./process.ts";

/** Resolves with the URL of an empty one. */
export async function createDatabase(): Promise<string> {
  const [name, url] = [`test_${randomUUID().replaceAll("-", "")}`, new URL(sharedUrl())];
  await runSql(sharedUrl(), `CREATE DATABASE ${name}`);
  url.pathname = name;
  return url.href;
}

export function dropDatabase(url: string): Promise<void> {
  return runSql(sharedUrl(), `DROP DATABASE ${new URL(url).pathname.slice(1)} WITH (FORCE)`);
}

export async function runSql(url: string, statements: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statements).finally(() => client.end());
}

function sharedUrl(): string {
  return required("TEST_POSTGRES_URL");
}
