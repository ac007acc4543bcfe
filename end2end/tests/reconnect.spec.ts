import { cp, rm } from "node:fs/promises";
import { openNote, saveState, typeAtEnd } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

test.beforeEach(({ expectedErrors }) => {
  expectedErrors.push(/WebSocket connection to .* failed/, /net::ERR_/);
});

test("typing over a cut link is not called saved, and is stored once it is back", async ({
  admin,
  page,
}) => {
  let isCut = false;
  // A socket that was open during the cut stays open and dead, as behind a router that restarted.
  await page.routeWebSocket("/collab", (near) => {
    const far = near.connectToServer();
    let isDead = false;
    near.onMessage((frame) => (isDead ||= isCut) || far.send(frame));
    far.onMessage((frame) => (isDead ||= isCut) || near.send(frame));
    far.onClose(() => isDead || near.close());
  });
  const { id } = await admin.createNote("alpha");
  await (await openNote(page, id)).click();
  await expect(saveState(page)).toHaveText("Saved");

  isCut = true;
  await typeAtEnd(page, " beta");
  await expect(saveState(page)).not.toHaveText("Saved");
  expect(await admin.read(id)).toBe("alpha");

  isCut = false;
  await expect(saveState(page)).toHaveText("Saved", { timeout: 60_000 });
  expect(await admin.read(id)).toBe("alpha beta");

  await typeAtEnd(page, " gamma");
  await expect.poll(() => admin.read(id)).toBe("alpha beta gamma");
});

test("a key typed while the socket is closing is stored by the next one", async ({
  admin,
  page,
}) => {
  await page.addInitScript(() => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        window.socket = this;
      }
    };
  });
  const { id } = await admin.createNote("alpha");
  await (await openNote(page, id)).click();
  await expect(saveState(page)).toHaveText("Saved");
  await page.keyboard.press("End");
  await page.evaluate(() =>
    addEventListener("beforeinput", () => window.socket.close(), { capture: true, once: true }),
  );
  await page.keyboard.type("!");
  await expect.poll(() => admin.read(id)).toBe("alpha!");
});

test("an open tab outlives restarts without doubling its text", async ({ server, admin, page }) => {
  const { id } = await admin.createNote("alpha");
  const editor = await openNote(page, id);
  await editor.click();

  for (const [signal, typed] of [
    ["SIGTERM", " beta"],
    ["SIGKILL", " gamma"],
  ]) {
    await server.stop(signal);
    await typeAtEnd(page, typed);
    await expect(saveState(page)).not.toHaveText("Saved");
    await server.start();
    await expect(saveState(page)).toHaveText("Saved");
  }

  expect(await admin.read(id)).toBe("alpha beta gamma");
  await expect(editor).toHaveText("alpha beta gamma");
});

test("an open tab gives back what a restored backup lacks", async ({
  server,
  admin,
  page,
}, testInfo) => {
  const backup = testInfo.outputPath("backup");
  const { id } = await admin.createNote("alpha");
  const editor = await openNote(page, id);
  await editor.click();
  await server.stop();
  await cp(server.dataDir, backup, { recursive: true });
  await server.start();
  await typeAtEnd(page, " beta");
  await expect.poll(() => admin.read(id)).toBe("alpha beta");

  await server.stop();
  await typeAtEnd(page, " unsent");
  await rm(server.dataDir, { recursive: true });
  await cp(backup, server.dataDir, { recursive: true });
  await server.start();

  await expect.poll(() => admin.read(id)).toBe("alpha beta unsent");
  await expect(editor).toHaveText("alpha beta unsent");
});

test("a note created with CRLF takes typing at its end in every copy", async ({
  admin,
  page,
  newPeer,
}) => {
  const { id } = await admin.createNote("red\r\nblue");
  const peer = await newPeer(admin, id);
  await (await openNote(page, id)).click();

  await typeAtEnd(page, "!");

  await expect.poll(() => peer.text.toString()).toBe("red\nblue!");
  expect(await admin.read(id)).toBe("red\nblue!");
});
