// The real binary, with data of its own.

import { type PromiseWithChild, execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { PASSWORD, Person } from "./api.ts";
import { createDatabase, dropDatabase } from "./database.ts";
import { ServerProcess, freePort, required } from "./process.ts";

export const DATABASES = ["sqlite", "postgres"] as const;
export const ADMIN_EMAIL = "admin@example.com";

export interface ServerOptions {
  database?: (typeof DATABASES)[number];
  /** Starts with no account, so that it prints a set-up link. */
  firstStart?: boolean;
  env?: Record<string, string>;
  /** A command that is given the binary to run. */
  wrapper?: string[];
  /** Runs before the first start, to put data in place. */
  prepare?: (server: Server) => Promise<unknown>;
}

export class Server extends ServerProcess {
  readonly url: string;
  readonly dataDir: string;
  private readonly ownDatabase: string | undefined;

  private constructor(
    url: string,
    dataDir: string,
    ownDatabase: string | undefined,
    env: Record<string, string>,
    wrapper: string[] = [],
  ) {
    super([...wrapper, required("KNOTWORK_BIN")], env, `${url}/healthz`);
    this.url = url;
    this.dataDir = dataDir;
    this.ownDatabase = ownDatabase;
  }

  static async launch(options: ServerOptions = {}): Promise<Server> {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const dataDir = await mkdtemp(join(tmpdir(), "knotwork-"));
    const ownDatabase = options.database === "postgres" ? await createDatabase() : undefined;
    const env = {
      HOST: "127.0.0.1",
      PORT: String(port),
      PUBLIC_URL: url,
      DATA_DIR: dataDir,
      ...(ownDatabase && { DATABASE_URL: ownDatabase }),
      ...(!options.firstStart && { ADMIN_EMAIL, ADMIN_PASSWORD: PASSWORD }),
      ...options.env,
    };
    const server = new Server(url, dataDir, ownDatabase, env, options.wrapper);
    await options.prepare?.(server);
    await server.start();
    return server;
  }

  /** Starts another server on this one's database and data folder. Stop it, but do not remove it. */
  async another(env: Record<string, string> = {}): Promise<Server> {
    const PORT = String(await freePort());
    const url = `http://127.0.0.1:${PORT}`;
    const server = new Server(url, this.dataDir, undefined, { ...this.env, PORT, ...env });
    await server.start();
    return server;
  }

  /** Runs one of the binary's commands with this server's settings. */
  run(...command: string[]): PromiseWithChild<{ stdout: string; stderr: string }> {
    return promisify(execFile)(required("KNOTWORK_BIN"), command, { env: this.env });
  }

  get setupLink(): string | undefined {
    return this.output.match(/http\S+\/setup#token=[\w-]+/)?.[0];
  }

  admin(): Promise<Person> {
    return Person.signIn(this.url, ADMIN_EMAIL);
  }

  /** Stops the server and deletes its data. */
  async remove(): Promise<void> {
    await this.stop("SIGKILL");
    await rm(this.dataDir, { recursive: true });
    if (this.ownDatabase) await dropDatabase(this.ownDatabase);
  }
}
