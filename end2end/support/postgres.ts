// A PostgreSQL of a test's own, which it may restart.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

const SCRIPT = join(import.meta.dirname, "../../scripts/restartable-postgres.sh");

export class Postgres {
  url: string = "";
  private readonly script = spawn(SCRIPT, { stdio: ["pipe", "pipe", "inherit"] });
  private readonly lines = createInterface(this.script.stdout)[Symbol.asyncIterator]();

  static async start(): Promise<Postgres> {
    const postgres = new Postgres();
    await postgres.untilUp();
    return postgres;
  }

  /** `fast` is an orderly stop, and `immediate` a crash. */
  async restart(mode: "fast" | "immediate"): Promise<void> {
    this.script.stdin.write(`${mode}\n`);
    await this.untilUp();
  }

  async remove(): Promise<void> {
    this.script.stdin.end();
    await once(this.script, "exit");
  }

  private async untilUp(): Promise<void> {
    const line = await this.lines.next();
    if (line.done) throw new Error("PostgreSQL did not start");
    this.url = line.value;
  }
}
