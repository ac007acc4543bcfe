import { expect, test } from "../support/fixtures.ts";

const NOTE = `---
owner: hidden front matter
---
## Plan

Ship **soon** <!-- hidden comment --> with $x^2$. <img onerror="document.title='ran'">

- سلام دنیا

\`\`\`mermaid
flowchart LR
  Draft --> Review
\`\`\`
`;

async function publish(admin, newPeer) {
  const { id } = await admin.createNote(undefined, "Launch");
  // Typed rather than posted, since the API refuses event handlers.
  const peer = await newPeer(admin, id);
  peer.append(NOTE);
  await peer.saved();
  return { id, path: await admin.publish(id) };
}

test("a public page is complete with scripts off", async ({ admin, newPage, newPeer }) => {
  const { path } = await publish(admin, newPeer);
  const visitor = await newPage(undefined, { javaScriptEnabled: false });

  const response = await visitor.goto(path);

  await expect(visitor.getByRole("heading", { name: "Launch" })).toBeVisible();
  await expect(visitor.getByRole("heading", { name: "Plan" })).toBeVisible();
  await expect(visitor.locator("math msup")).toBeVisible();
  await expect(visitor.locator(".diagram img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(visitor.getByRole("listitem")).toHaveCSS("direction", "rtl");
  expect(await response.text()).not.toMatch(/hidden (front matter|comment)|onerror/);
});

test("a public page loads no script and no WASM", async ({ admin, newPage, newPeer }) => {
  const { path } = await publish(admin, newPeer);
  const visitor = await newPage();
  const requested = [];
  visitor.on("request", (request) => requested.push(request.url()));

  await visitor.goto(path, { waitUntil: "networkidle" });

  await expect(visitor.getByText("Ship soon")).toBeVisible();
  expect(requested.filter((url) => /\.(js|wasm)$/.test(url))).toEqual([]);
  await expect(visitor.locator("script")).toHaveCount(0);
});

test("a link that was turned off shows nothing", async ({
  admin,
  newPage,
  newPeer,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404/);
  const { id, path } = await publish(admin, newPeer);
  await admin.call("DELETE", `/api/notes/${id}/public-link`);

  const response = await (await newPage()).goto(path);

  expect(response.status()).toBe(404);
  expect(await response.text()).not.toContain("Launch");
});
