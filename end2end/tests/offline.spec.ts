import { ReverseProxy } from "../mocks/proxy.ts";
import { PASSWORD } from "../support/api.ts";
import { downloaded, editor, openNote, saveState, typeAtEnd } from "../support/browser.ts";
import { test as base, expect } from "../support/fixtures.ts";

const test = base.extend({
  network: async ({ server, expectedErrors }, use) => {
    expectedErrors.push(/WebSocket connection to .* failed/, /net::ERR_/, /status of 40[14]/);
    const network = await ReverseProxy.start(server.url, true);
    await use(network);
    network.stop();
  },
  /** A page behind the proxy, on a note, once the app has been kept for offline use. */
  device: async ({ network, newPage }, use) =>
    use(async (person, noteId) => {
      const page = await newPage(person, { baseURL: network.url, serviceWorkers: "allow" });
      await openNote(page, noteId);
      await expect(saveState(page)).toHaveText("Saved");
      await page.evaluate(() => navigator.serviceWorker.ready);
      return page;
    }),
});

async function reopen(page) {
  const [context, url] = [page.context(), page.url()];
  await page.close();
  const next = await context.newPage();
  await next.goto(url);
  return next;
}

/** Everything in every IndexedDB database, as text. */
function stored(page) {
  return page.evaluate(async () => {
    const result = (request) =>
      new Promise((done) => (request.onsuccess = () => done(request.result)));
    let text = "";
    for (const { name } of await indexedDB.databases()) {
      const store = (await result(indexedDB.open(name)))
        .transaction("records")
        .objectStore("records");
      for (const bytes of await result(store.getAll())) text += new TextDecoder().decode(bytes);
    }
    return text;
  });
}

test("typing offline outlives the tab, and merges once", async ({
  admin,
  network,
  device,
  newPeer,
}) => {
  const { id } = await admin.createNote("alpha", "Plan");
  const guest = await admin.invite("guest");
  await admin.share(id, guest, "editor");
  let page = await device(admin, id);

  network.cut();
  await typeAtEnd(page, " first");
  await expect(saveState(page)).toHaveText("Offline, edits waiting");
  page = await reopen(page);
  await expect(editor(page)).toHaveText("alpha first");
  await typeAtEnd(page, " second");
  await page.screenshot({ path: test.info().outputPath("offline.png") });
  const peer = await newPeer(guest, id);
  peer.text.insert(0, "guest ");
  await peer.saved();

  network.mend();
  await expect(saveState(page)).toHaveText("Saved");
  await expect(editor(page)).toHaveText("guest alpha first second");
  expect(await admin.read(id)).toBe("guest alpha first second");
  network.cut();
  await expect(editor(await reopen(page))).toHaveText("guest alpha first second");
});

test("a note made offline reaches the server, though it is not opened again", async ({
  admin,
  network,
  device,
}) => {
  let page = await device(admin, (await admin.createNote("alpha")).id);
  network.cut();
  await page.goto("/");
  await page.getByRole("button", { name: "New note" }).first().click();
  await page.getByRole("textbox", { name: "Title" }).fill("On the train");
  await typeAtEnd(page, "written offline");
  await expect.poll(() => stored(page)).toContain("On the train");
  page = await reopen(page);
  await expect(editor(page)).toHaveText("written offline");
  const [context, id] = [page.context(), page.url().split("/").pop()];
  await page.close();

  network.mend();
  await (await context.newPage()).goto("/");
  await expect.poll(() => admin.read(id).catch(() => "")).toBe("written offline");
  expect((await admin.call("GET", `/api/notes/${id}`)).title).toBe("On the train");
});

test("losing access clears a note, after offering what was unsent", async ({
  admin,
  network,
  device,
}) => {
  const guest = await admin.invite("guest");
  const [read, edited] = [
    await admin.createNote("one", "Secret read"),
    await admin.createNote("two", "Secret edited"),
  ];
  for (const { id } of [read, edited]) await admin.share(id, guest, "editor");
  const page = await device(guest, read.id);
  await openNote(page, edited.id);
  await admin.unshare(read.id, guest);
  await expect.poll(() => stored(page)).not.toContain("Secret read");

  network.cut();
  await typeAtEnd(page, " unsent");
  await expect(saveState(page)).toHaveText("Offline, edits waiting");
  const context = page.context();
  await page.close();
  await admin.unshare(edited.id, guest);
  network.mend();
  const home = await context.newPage();
  await home.goto("/");
  expect(await downloaded(home, "Download my text")).toBe("two unsent");
  await expect.poll(() => stored(home)).not.toMatch(/Secret|unsent/);
});

test("an expired sign-in keeps the store, and signing out clears it", async ({
  admin,
  network,
  device,
}) => {
  const { id } = await admin.createNote("alpha", "Private");
  let page = await device(admin, id);
  network.cut();
  await typeAtEnd(page, " kept");
  await expect(saveState(page)).toHaveText("Offline, edits waiting");
  await page.context().clearCookies();
  network.mend();
  page = await reopen(page);
  await page.getByLabel("Email").fill(admin.user.email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect.poll(() => admin.read(id)).toBe("alpha kept");
  await expect(saveState(page)).toHaveText("Saved");

  network.cut();
  await typeAtEnd(page, " unsent");
  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByText("has not reached the server")).toBeVisible();
  network.mend();
  expect(await downloaded(page, "Download it and sign out")).toBe("alpha kept unsent");
  await page.waitForURL("/login");
  expect(await stored(page)).toBe("");
  network.cut();
  await page.goto("/");
  await expect(page.getByText("no notes are kept on this device")).toBeVisible();
});

test("the cache holds only the app, and a release replaces it", async ({
  admin,
  network,
  device,
}) => {
  const page = await device(admin, (await admin.createNote("alpha", "Private")).id);
  const cached = () =>
    page.evaluate(async () => {
      const names = await caches.keys();
      const paths = (await (await caches.open(names[0])).keys()).map(
        ({ url }) => new URL(url).pathname,
      );
      return { names, pages: paths.filter((path) => !path.startsWith("/assets/")) };
    });
  expect((await cached()).pages).toEqual(["/offline"]);
  expect(await page.evaluate(async () => (await caches.match("/offline")).text())).not.toMatch(
    /Private|admin@/,
  );
  const devtools = await page.context().newCDPSession(page);
  expect((await devtools.send("Page.getAppManifest")).errors).toEqual([]);

  network.rewrites.set("/service-worker.js", (script) =>
    script.replace(/name: "[^"]+"/, 'name: "next"'),
  );
  await page.evaluate(async () => (await navigator.serviceWorker.ready).update().then(() => {}));
  await expect.poll(cached).toEqual({ names: ["next"], pages: ["/offline"] });
});

test("two browsers edit together through a proxy that strips Upgrade", async ({
  server,
  admin,
  newPage,
  expectedErrors,
}) => {
  expectedErrors.push(/WebSocket connection to .* failed/, /net::ERR_/);
  const network = await ReverseProxy.start(server.url, false);
  const { id } = await admin.createNote("one\ntwo");
  const guest = await admin.invite("guest");
  await admin.share(id, guest, "editor");
  const [first, second] = [
    await newPage(admin, { baseURL: network.url }),
    await newPage(guest, { baseURL: network.url }),
  ];
  await Promise.all([openNote(first, id), openNote(second, id)]);

  await editor(first).click();
  await first.keyboard.press("ControlOrMeta+Home");
  await Promise.all([first.keyboard.type("by the owner "), typeAtEnd(second, " by the guest 😀")]);
  for (const page of [first, second]) {
    await expect(editor(page)).toHaveText(/by the owner one.*two by the guest 😀/s);
    await expect(saveState(page)).toHaveText("Saved");
  }
  expect(await admin.read(id)).toBe("by the owner one\ntwo by the guest 😀");

  await first.goto("/admin/users");
  await expect(first.getByRole("alert")).toContainText("Upgrade and Connection headers");
  await first.screenshot({ path: test.info().outputPath("warning.png") });
  expect(server.output).toContain("could not open a WebSocket");
  await Promise.all([first.close(), second.close()]);
  network.stop();
});
