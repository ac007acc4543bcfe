import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { get } from "node:https";
import { PASSWORD } from "../support/api.ts";
import { OpenNote } from "../support/editing.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { Nginx } from "../support/nginx.ts";
import { freePort } from "../support/process.ts";
import { ADMIN_EMAIL } from "../support/server.ts";

const MIB = 2 ** 20;

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  site: async ({}, use) => use(`https://127.0.0.1:${await freePort()}`),
  serverOptions: ({ site }, use) => use({ env: { PUBLIC_URL: site, TRUST_PROXY: "true" } }),

  nginx: [
    async ({ site, server }, use) => {
      const nginx = await Nginx.launch(site, server.url);
      await use(nginx);
      await nginx.remove();
    },
    { auto: true },
  ],

  page: async ({ site, newPage }, use) => {
    const page = await newPage(undefined, { baseURL: site, ignoreHTTPSErrors: true });
    const data = { email: ADMIN_EMAIL, password: PASSWORD };
    await expect(await page.request.post("/api/auth/login", { data })).toBeOK();
    await use(page);
  },
});

test("typing goes by WebSocket and events arrive at once", async ({ site, page, admin }) => {
  const sent = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(`${socket.url()} ${payload}`)),
  );
  const note = await OpenNote.create(page, admin, "alpha");
  await note.type("字");
  await note.expectText("alpha字");
  expect(sent.find((frame) => frame.includes("字"))).toContain(site.replace("https", "wss"));

  await admin.createNote("text", "Made elsewhere");
  await expect(page.getByText("Made elsewhere")).toBeVisible();
  expect(await page.context().cookies()).toEqual([expect.objectContaining({ secure: true })]);
  const protocol = () => performance.getEntriesByType("navigation")[0].nextHopProtocol;
  expect(await page.evaluate(protocol)).toBe("h2");
});

test("attachments and imports meet Knotwork's limits, not nginx's", async ({ page, admin }) => {
  const { id } = await admin.createNote();
  const file = (name, buffer) => ({ name, mimeType: "application/octet-stream", buffer });
  const attach = (buffer) =>
    page.request.post(`/api/notes/${id}/uploads`, { multipart: { file: file("a.bin", buffer) } });

  const content = randomBytes(10 * MIB);
  const upload = await (await attach(content)).json();
  const download = await page.request.get(`/api/uploads/${upload.id}`);
  expect(content.equals(await download.body())).toBe(true);
  const tooLarge = await attach(Buffer.alloc(10 * MIB + 1));
  expect(await tooLarge.json()).toMatchObject({ error: { code: "file_too_large" } });

  const multipart = {
    note: file("Note.md", Buffer.from("text")),
    large: file("unused.bin", Buffer.alloc(40 * MIB)),
  };
  await expect(await page.request.post("/api/import/personal", { multipart })).toBeOK();
  await expect
    .poll(() => admin.call("GET", "/api/import"))
    .toMatchObject({ finished: true, notes: 1, skipped: [{ path: "unused.bin" }] });
});

test("a limit counts each client by its own address, whatever it claims", async ({
  site,
  nginx,
}) => {
  const guess = async (localAddress, claim) => {
    const headers = { authorization: "Bearer wrong", "x-forwarded-for": `192.0.2.${claim}` };
    const request = get(`${site}/api/notes`, { localAddress, headers, ca: nginx.certificate });
    const [response] = await once(request, "response");
    return response.resume().statusCode;
  };
  const statuses = [];
  for (let claim = 0; claim <= 30; claim++) statuses.push(await guess("127.0.0.2", claim));

  expect(statuses).toEqual([...Array(30).fill(401), 429]);
  expect(await guess("127.0.0.3", 0)).toBe(401);
});

test("plain HTTP leads to HTTPS", async ({ site, nginx }) => {
  const response = await fetch(`${nginx.plainUrl}/login?a=b`, { redirect: "manual" });
  expect(response.headers.get("location")).toBe(`${site}/login?a=b`);
});
