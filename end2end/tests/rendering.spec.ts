import { expect, test } from "../support/fixtures.ts";

test("pages that are rendered at once each get their own title", async ({ server, admin }) => {
  const people = [admin, await admin.invite("guest")];
  const readers = Array.from({ length: 8 }, async (_, reader) => {
    const person = people[reader % 2];
    const { id } = await person.createNote("text", `Title ${reader}`);
    const headers = { cookie: `${person.cookie.name}=${person.cookie.value}` };
    for (let visit = 0; visit < 40; visit++) {
      const page = await (await fetch(`${server.url}/notes/${id}`, { headers })).text();
      expect(page.match(/<title>(.*?)<\/title>/)[1]).toBe(`Title ${reader} · Knotwork`);
    }
  });
  await Promise.all(readers);
});
