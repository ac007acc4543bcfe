// A reverse proxy on loopback, whose link a test can cut, and which can strip `Upgrade`.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, type Socket, connect } from "node:net";

export class ReverseProxy {
  /** Changes what the server answers at a path. */
  readonly rewrites = new Map<string, (body: string) => string>();
  private turn = 0;
  private isCut = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, connection: "close" };
    delete headers.upgrade;
    const { method, url: path = "" } = incoming;
    const onward = request(this.nextTarget(), { method, path, headers }, async (answer) => {
      const rewrite = this.rewrites.get(path);
      if (rewrite) delete answer.headers["content-length"];
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      if (rewrite) outgoing.end(rewrite(Buffer.concat(await answer.toArray()).toString()));
      else answer.pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  targets: string[];

  /** Requests and sockets go to each of `targets` in turn. */
  private constructor(targets: string[]) {
    this.targets = targets;
  }

  static async start(targets: string | string[], passesUpgrade: boolean): Promise<ReverseProxy> {
    const proxy = new ReverseProxy([targets].flat());
    proxy.server.on("connection", (socket) => {
      proxy.sockets.add(socket.on("close", () => proxy.sockets.delete(socket)));
      if (proxy.isCut) socket.destroy();
    });
    if (passesUpgrade) {
      proxy.server.on("upgrade", ({ url, headers }, near) => {
        const target = proxy.nextTarget();
        const far = connect(Number(target.port), target.hostname);
        const lines = Object.entries(headers).map(
          ([name, value]) => `${name}: ${String(value)}\r\n`,
        );
        far.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
        near.on("error", () => far.destroy()).on("close", () => far.destroy());
        far.on("error", () => near.destroy());
        near.pipe(far).pipe(near);
      });
    }
    await once(proxy.server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Nothing gets through, for pages, workers and sockets alike. */
  cut(): void {
    this.isCut = true;
    this.sockets.forEach((socket) => socket.destroy());
  }

  mend(): void {
    this.isCut = false;
  }

  stop(): void {
    this.cut();
    this.server.close();
  }

  private nextTarget(): URL {
    return new URL(this.targets[this.turn++ % this.targets.length]);
  }
}
