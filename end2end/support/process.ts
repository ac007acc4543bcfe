// A server in a child process, on a loopback port that it keeps across restarts.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { until } from "./wait.ts";

export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

export function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. ./dev test and ./dev bench set it.`);
  return value;
}

export class ServerProcess {
  /** Everything it has printed, over all its runs. */
  output: string = "";
  private child?: ChildProcess;
  readonly command: string[];
  readonly env: Record<string, string>;
  private readonly healthUrl: string;

  constructor(command: string[], env: Record<string, string>, healthUrl: string) {
    this.command = command;
    this.env = env;
    this.healthUrl = healthUrl;
  }

  get pid(): number {
    if (!this.child?.pid) throw new Error("The server is not running");
    return this.child.pid;
  }

  async start(): Promise<void> {
    const [program, ...args] = this.command;
    const child = spawn(program, args, { env: this.env, stdio: ["ignore", "pipe", "pipe"] });
    this.child = child;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => (this.output += text));
    }
    await once(child, "spawn");
    await until("the server answers", () => {
      if (hasEnded(child)) throw new Error(`The server did not start:\n${this.output}`);
      return fetch(this.healthUrl).then(
        (response) => response.ok,
        () => false,
      );
    });
  }

  /** Resolves with the exit code, which is null if the signal killed it. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    const child = this.child;
    if (child && !hasEnded(child)) {
      child.kill(signal);
      await once(child, "close");
    }
    return child?.exitCode ?? null;
  }
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
