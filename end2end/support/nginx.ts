// The nginx example of deploy/, on loopback ports and with a throwaway certificate.

import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServerProcess, freePort } from "./process.ts";

const EXAMPLE = join(import.meta.dirname, "../../deploy/nginx.conf");

export class Nginx extends ServerProcess {
  private readonly folder: string;
  readonly certificate: string;
  /** Where it answers plain HTTP. */
  readonly plainUrl: string;

  private constructor(folder: string, certificate: string, plainUrl: string, healthUrl: string) {
    const command = ["nginx", "-e", "stderr", "-c", join(folder, "nginx.conf")];
    super(command, { PATH: process.env.PATH ?? "" }, healthUrl);
    this.folder = folder;
    this.certificate = certificate;
    this.plainUrl = plainUrl;
  }

  /** Serves `site`, an HTTPS origin on loopback, from the server at `upstream`. */
  static async launch(site: string, upstream: string): Promise<Nginx> {
    const folder = await mkdtemp(join(tmpdir(), "knotwork-nginx-"));
    const [plain, health] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    const example = filledIn(await readFile(EXAMPLE, "utf8"), {
      "/etc/letsencrypt/live/notes.example.com": folder,
      "https://notes.example.com": site,
      "127.0.0.1:3000": new URL(upstream).host,
      "listen 80": `listen ${plain}`,
      "listen 443": `listen ${new URL(site).host}`,
    });
    const spools = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (kind) => `${kind}_temp_path ${folder}/${kind};`,
    );
    // Under root, nginx would switch to a user that cannot read the folder, or does not exist.
    const user = process.getuid?.() === 0 ? "user root;" : "";
    await writeFile(
      join(folder, "nginx.conf"),
      `${user} daemon off; pid ${folder}/pid; error_log stderr; events {}
      http { access_log off; ${spools.join(" ")} server { listen ${health}; return 204; }
      ${example} }`,
    );
    const certificate = await selfSign(folder);
    const nginx = new Nginx(folder, certificate, `http://${plain}`, `http://${health}`);
    await nginx.start();
    return nginx;
  }

  async remove(): Promise<void> {
    await this.stop();
    await rm(this.folder, { recursive: true });
  }
}

function filledIn(example: string, values: Record<string, string>): string {
  return Object.entries(values).reduce((text, [placeholder, value]) => {
    if (!text.includes(placeholder)) throw new Error(`The example has no "${placeholder}"`);
    return text.replaceAll(placeholder, value);
  }, example);
}

function selfSign(folder: string): Promise<string> {
  const request =
    "req -x509 -nodes -newkey rsa:2048 -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1" +
    " -keyout privkey.pem -out fullchain.pem";
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "pipe" });
  return readFile(join(folder, "fullchain.pem"), "utf8");
}
