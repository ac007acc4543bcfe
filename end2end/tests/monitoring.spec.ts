import { expect, test } from "../support/fixtures.ts";
import { freePort } from "../support/process.ts";

const METRICS_ADDRESS = `127.0.0.1:${await freePort()}`;

test("a second server on one SQLite file says why it does not start", async ({ server }) => {
  await expect(server.another()).rejects.toThrow("another Knotwork server is using");
  await server.run("health");
  await server.stop();
  await expect(server.run("health")).rejects.toThrow("not ready");
});

test.describe("with metrics and JSON logs", () => {
  const env = { METRICS_ADDRESS, LOG_FORMAT: "json", RUST_LOG: "info,knotwork=debug" };
  test.use({ serverOptions: { env } });

  test("requests are counted and logged by route, never by path", async ({
    server,
    admin,
    newPeer,
  }) => {
    const { id } = await admin.createNote("alpha");
    await newPeer(admin, id);
    const path = await admin.publish(id);
    const requestId = (await fetch(server.url + path)).headers.get("x-request-id");

    await expect.poll(() => server.output).toContain(requestId);
    const entry = JSON.parse(server.output.split("\n").find((line) => line.includes(requestId)));
    expect(entry).toMatchObject({ status: 200, span: { id: requestId, method: "GET" } });
    const metrics = await (await fetch(`http://${METRICS_ADDRESS}/metrics`)).text();
    expect(metrics).toContain("knotwork_editors 1\n");
    expect(metrics).toContain(
      'knotwork_request_seconds_count{method="POST",route="/api/notes",status="201"} 1\n',
    );
    expect(metrics + server.output).not.toContain(path);
    expect(await (await fetch(`${server.url}/metrics`)).text()).not.toContain("knotwork_editors");
  });
});
