// Generated requests, valid and not, for every operation in the OpenAPI document.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "../support/fixtures.ts";

const LEFT_OUT = [
  // They make the server call an address, and a generated address could be anyone's.
  "/api/admin/auth/discover",
  "/api/admin/auth/providers/{id}/test",
  "/api/admin/ai/providers/{id}/test",
  "/api/auth/oidc/login/{providerId}",
  "/api/auth/oidc/link/{providerId}",
  "/api/ai",
  "/oauth/authorize",
  "/oauth/token",
  "/oauth/revoke",
  // One never ends, and the other would end the run's session.
  "/api/events",
  "/api/auth/logout",
];

const FOR_TOKENS = "^(/api/v1/|/api/mcp|/mcp)";

for (const caller of ["an admin", "a token"]) {
  test(`Schemathesis finds no server error as ${caller}`, async ({ server, admin }) => {
    test.setTimeout(600_000);
    const program = process.env.SCHEMATHESIS;
    if (!program) throw new Error("SCHEMATHESIS is not set. ./dev test sets it.");
    const create = async (path: string, body: object) =>
      admin.call<Record<string, string>>("POST", path, body);
    const note = await admin.createNote("# Plan\n\nSome text.");
    const group = await create("/api/groups", { name: "Team" });
    const thread = await create("/api/threads", { title: "Launch", space: { kind: "personal" } });
    const { token } = await create("/api/auth/tokens", {
      name: "Script",
      level: "full",
      expiresInDays: 30,
    });
    // Real ids let requests past the first check.
    const pins = [
      ["notes", "id", note.id],
      ["groups", "id", group.id],
      ["v1/notes", "note_id", note.id],
      ["v1/threads", "thread_id", thread.id],
    ].map(
      ([path, name, id]) =>
        `[[operations]]\ninclude-path-regex = '^/api/${path}/\\{${name}\\}/'\nparameters = { "path.${name}" = "${id}" }\n`,
    );
    await writeFile(join(server.dataDir, "schemathesis.toml"), pins.join(""));

    const options = [
      caller === "a token"
        ? ["--header", `Authorization: Bearer ${token}`, "--include-path-regex", FOR_TOKENS]
        : [
            "--header",
            `Cookie: ${admin.cookie.name}=${admin.cookie.value}`,
            "--exclude-path-regex",
            FOR_TOKENS,
          ],
      ["--checks", "not_a_server_error"],
      ["--phases", "fuzzing"],
      ["--max-examples", "20"],
      ["--seed", "1"],
      ["--max-redirects", "0"],
      ["--generation-with-security-parameters", "false"],
      ["--suppress-health-check", "all"],
      ["--warnings", "off"],
      // A poll waits for longer than Schemathesis does.
      ["--exclude-name", "GET /api/collab/links/{id}"],
      ...LEFT_OUT.map((path) => ["--exclude-path", path]),
    ];
    const run = spawn(program, ["run", `${server.url}/api/openapi.json`, ...options.flat()], {
      cwd: server.dataDir,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [report, [status]] = await Promise.all([text(run.stdout), once(run, "close")]);
    expect(status, report).toBe(0);
    expect(report).toMatch(/\d{3,} generated/);
  });
}
