import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { PASSWORD, send } from "../support/api.ts";
import { Assistant } from "../support/assistant.ts";
import { editor, openNote, saveState, typeAtEnd, visit } from "../support/browser.ts";
import { expect, test } from "../support/cluster.ts";
import { ADMIN_EMAIL } from "../support/server.ts";

const AT_ONCE = 4;

/** Sends several requests at once, and returns the answers of those that succeed. */
async function race(request) {
  const outcomes = await Promise.allSettled(Array.from({ length: AT_ONCE }, (_, n) => request(n)));
  for (const { reason } of outcomes) if (reason) expect(reason.message).toMatch(/: 4\d\d /);
  return outcomes.filter(({ status }) => status === "fulfilled").map(({ value }) => value);
}

test.describe("on the first start", () => {
  test.use({ serverOptions: { firstStart: true } });

  test("both servers print one set-up link, which works once", async ({ servers, balancer }) => {
    await expect.poll(() => servers.every(({ setupLink }) => setupLink)).toBe(true);
    expect(servers[1].setupLink).toBe(servers[0].setupLink);
    const [, token] = servers[0].setupLink.split("token=");
    const form = (n) => ({ token, email: `admin${n}@example.com`, password: PASSWORD });
    expect(await race((n) => send("POST", `${balancer.url}/api/auth/setup`, form(n)))).toHaveLength(
      1,
    );
  });
});

test("two browsers edit together by polling, and outlive a server", async ({
  servers,
  balancer,
  admin,
  newPage,
  expectedErrors,
}) => {
  expectedErrors.push(/WebSocket connection to .* failed/, /net::ERR_/, /api\/collab\/links/);
  const [{ id }, guest] = [await admin.createNote("one\ntwo"), await admin.invite("guest")];
  await admin.share(id, guest, "editor");
  const open = (person) => newPage(person, { baseURL: balancer.url });
  const pages = [await open(admin), await open(guest)];
  await Promise.all(pages.map((page) => openNote(page, id)));
  const expectEverywhere = async (text) => {
    for (const page of pages) {
      await expect(editor(page)).toContainText(text, { timeout: 60_000 });
      await expect(saveState(page)).toHaveText("Saved");
    }
  };

  await editor(pages[0]).click();
  await pages[0].keyboard.press("ControlOrMeta+Home");
  await Promise.all([pages[0].keyboard.type("owner "), typeAtEnd(pages[1], " guest 😀")]);
  await expectEverywhere(/owner one.*two guest 😀/s);

  balancer.targets = [servers[1].url];
  await servers[0].stop("SIGKILL");
  await typeAtEnd(pages[0], " after");
  await expectEverywhere("😀 after");
  expect(await admin.at(balancer.url).read(id)).toBe("owner one\ntwo guest 😀 after");
});

test("an import is followed to its end, and exported again", async ({
  servers,
  balancer,
  admin,
  newPage,
}) => {
  const files = Array.from({ length: 30 }, (_, n) => ({
    name: `Note ${n}.md`,
    mimeType: "text/markdown",
    buffer: Buffer.from(`[[Note ${n + 1}]]`),
  }));
  const page = await newPage(admin, { baseURL: balancer.url });
  await visit(page, "/settings/files");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Choose files" }).click();
  await (await chooser).setFiles(files);
  await expect(page.getByText("Notes imported: 30.")).toBeVisible();
  for (const { url } of servers)
    expect(await admin.at(url).call("GET", "/api/import")).toMatchObject({ done: 30, total: 30 });

  const download = page.waitForEvent("download");
  await page.getByText("Export everything").click();
  const zip = await readFile(await (await download).path(), "latin1");
  for (const { name } of files) expect(zip).toContain(name);
});

test("wrong passwords add up across servers", async ({ balancer, servers }) => {
  const guess = { email: ADMIN_EMAIL, password: "not the password" };
  const refusal = () => send("POST", `${balancer.url}/api/auth/login`, guess).catch(String);
  let failures = 0;
  while (!(await refusal()).includes("too_many_attempts") && failures < 20) failures++;
  expect(failures).toBeGreaterThanOrEqual(5);
  // A lock can run out before the next guess, but each server alone would allow five.
  expect(failures).toBeLessThan(5 * servers.length);
});

test("a write that is sent again with its operation id is done once", async ({
  balancer,
  admin,
}) => {
  const headers = { authorization: `Bearer ${await admin.token("Script")}` };
  const write = async () => {
    const body = { content: { markdown: "once" } };
    return (await send("POST", `${balancer.url}/api/v1/inbox/notes`, body, headers)).json();
  };
  headers["operation-id"] = randomUUID();
  const answers = [...(await race(write)), await write(), await write()];
  const notes = await admin.call("GET", "/api/notes");
  expect(notes).toHaveLength(1);
  for (const { entity_id } of answers) expect(entity_id).toBe(notes[0].id);
});

test("an invitation, a reset link and an upload token each work once", async ({
  balancer,
  admin,
}) => {
  const post = (path, body) => send("POST", balancer.url + path, body);
  const invite = await admin.call("POST", "/api/admin/invites", { expiresInDays: 1 });
  const form = (n) => ({ token: invite.token, email: `guest${n}@example.com`, password: PASSWORD });
  const joined = await race((n) => post("/api/auth/invite/accept", form(n)));
  expect(joined).toHaveLength(1);

  const path = `/api/admin/users/${(await joined[0].json()).id}/password-reset`;
  const { token } = await admin.call("POST", path, { expiresInHours: 1 });
  const reset = (n) => post("/api/auth/password-reset", { token, newPassword: PASSWORD + n });
  expect(await race(reset)).toHaveLength(1);

  const { id } = await admin.createNote();
  const assistant = await Assistant.withToken(
    `${balancer.url}/api/mcp`,
    await admin.token("Script"),
  );
  const issued = await assistant.call("create_transfer_token", { note_id: id, purpose: "upload" });
  const upload = async () => {
    const body = new FormData();
    body.append("file", new Blob(["text"]), "a.txt");
    const headers = { authorization: `Bearer ${issued.token}` };
    return (await fetch(issued.url, { method: "POST", headers, body })).status;
  };
  expect((await race(upload)).sort()).toEqual([201, 401, 401, 401]);
  await assistant.client.close();
});
