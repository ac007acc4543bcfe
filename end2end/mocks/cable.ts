// A TCP link to a service on loopback, which a test can cut.

import { once } from "node:events";
import { type AddressInfo, type Socket, connect, createServer } from "node:net";

export class Cable {
  private isCut = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((near) => {
    if (this.isCut) return void near.destroy();
    const far = connect(Number(this.target.port), this.target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.sockets.add(from.setNoDelay());
      from.on("error", () => {}).on("close", () => to.destroy());
      from.pipe(to);
    }
  });
  private readonly target: URL;

  private constructor(target: URL) {
    this.target = target;
  }

  static async to(url: string): Promise<Cable> {
    const cable = new Cable(new URL(url));
    await once(cable.server.listen(0, "127.0.0.1"), "listening");
    return cable;
  }

  get url(): string {
    const url = new URL(this.target);
    url.host = `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return url.href;
  }

  cut(): void {
    this.isCut = true;
    this.sockets.forEach((socket) => socket.destroy());
    this.sockets.clear();
  }

  mend(): void {
    this.isCut = false;
  }

  remove(): void {
    this.cut();
    this.server.close();
  }
}
