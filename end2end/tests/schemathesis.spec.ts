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

test("Schemathesis finds no server error", async ({ server, admin }) => {
  test.setTimeout(600_000);
  const program = process.env.SCHEMATHESIS;
  if (!program) throw new Error("SCHEMATHESIS is not set. ./dev test sets it.");
  const note = await admin.createNote("# Plan\n\nSome text.");
  const group = await admin.call<{ id: string }>("POST", "/api/groups", { name: "Team" });
  // Real ids let requests past the first check.
  const pin = (path: string, id: string) =>
    `[[operations]]\ninclude-path-regex = '^/api/${path}/\\{id\\}/'\nparameters = { "path.id" = "${id}" }\n`;
  await writeFile(
    join(server.dataDir, "schemathesis.toml"),
    pin("notes", note.id) + pin("groups", group.id),
  );

  const options = [
    ["--header", `Cookie: ${admin.cookie.name}=${admin.cookie.value}`],
    ["--checks", "not_a_server_error"],
    ["--phases", "fuzzing"],
    ["--max-examples", "20"],
    ["--seed", "1"],
    ["--max-redirects", "0"],
    ["--generation-with-security-parameters", "false"],
    ["--suppress-health-check", "all"],
    ["--warnings", "off"],
    ...LEFT_OUT.map((path) => ["--exclude-path", path]),
  ];
  const run = spawn(program, ["run", `${server.url}/api/openapi.json`, ...options.flat()], {
    cwd: server.dataDir,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [report, [status]] = await Promise.all([text(run.stdout), once(run, "close")]);
  expect(status, report).toBe(0);
  expect(report).toMatch(/\d{4,} generated/);
});
