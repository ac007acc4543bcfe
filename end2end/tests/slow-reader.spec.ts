import type WebSocket from "ws";
import { expect, test } from "../support/fixtures.ts";

const MIB = 2 ** 20;

for (const { name, rounds, closeCodes } of [
  { name: "a reader who pauses gets everything, in order", rounds: 1, closeCodes: [] },
  { name: "a reader who falls far behind is made to sync again", rounds: 5, closeCodes: [4205] },
]) {
  test(name, async ({ admin, newPeer }) => {
    const { id } = await admin.createNote();
    const [writer, reader] = [await newPeer(admin, id), await newPeer(admin, id)];
    const socket = reader.socket.webSocket as unknown as WebSocket;
    const closed: number[] = [];
    socket.on("close", (code) => closed.push(code));

    socket.pause();
    for (let round = 0; round < rounds; round++) {
      writer.text.delete(0, writer.text.length);
      writer.append("word ".repeat((4.5 * MIB) / 5));
      for (const key of "and keys") writer.append(key);
      await writer.saved();
    }
    socket.resume();

    await expect.poll(() => reader.text.toJSON() === writer.text.toJSON()).toBe(true);
    expect(closed).toEqual(closeCodes);
  });
}
