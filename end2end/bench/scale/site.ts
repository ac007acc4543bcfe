// One server with seeded data, and a way to time something through each of its interfaces.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { type Person, send } from "../../support/api.ts";
import { type Answer, Assistant } from "../../support/assistant.ts";
import { signIn } from "../../support/browser.ts";
import { Random } from "../../support/random.ts";
import { type DATABASES, Server } from "../../support/server.ts";
import { Corpus } from "../corpus.ts";
import { peakMiB } from "../usage.ts";

export interface Dimension {
  label: string;
  usual: number;
  /** Fills the site to this size, and returns what to time there, in order. */
  fill: (site: Site, size: number) => Promise<Operation[]>;
}

export interface Operation {
  name: string;
  through: string;
  /** Whether it deals with one section, note or page, or with all that grew. */
  on: "part" | "whole";
  run: (round: number) => Promise<unknown>;
  rounds?: number;
  /** Waits, untimed, for the work that it leaves to the server. */
  settle?: () => Promise<void>;
  peakMiB?: number;
}

/** The same in every round, or made for each. */
type Each<T> = T | ((round: number) => T);

export class Site {
  readonly corpus: Corpus;
  readonly server: Server;
  readonly admin: Person;
  readonly random: Random;
  private readonly page: Page;
  private readonly assistants: Record<string, Assistant>;

  private constructor(
    server: Server,
    admin: Person,
    random: Random,
    page: Page,
    assistants: Record<string, Assistant>,
  ) {
    this.server = server;
    this.admin = admin;
    this.random = random;
    this.page = page;
    this.assistants = assistants;
    this.corpus = new Corpus(random);
  }

  static async launch(
    database: (typeof DATABASES)[number],
    seed: number,
    browser: Browser,
  ): Promise<Site> {
    const server = await Server.launch({ database, env: { TRUST_PROXY: "true" } });
    const admin = await server.admin();
    await admin.raiseRateLimits();
    const page = await browser.newPage({ baseURL: server.url });
    await signIn(page.context(), admin);
    const tokens = {
      "/api/mcp": await admin.token("compact"),
      "/mcp": await admin.token("full", { level: "read_add" }),
    };
    const assistants: Record<string, Assistant> = {};
    for (const [path, token] of Object.entries(tokens))
      assistants[path] = await Assistant.withToken(server.url + path, token);
    return new Site(server, admin, new Random(seed), page, assistants);
  }

  async remove(): Promise<void> {
    await this.page.close();
    await this.server.remove();
  }

  call<T = Answer>(method: string, path: string, body?: object): Promise<T> {
    return this.admin.call(method, path, body);
  }

  /** Writes the files into a new folder, and returns the command that imports it. */
  async vault(files: Iterable<[string, string]>): Promise<string[]> {
    const folder = join(this.server.dataDir, "vault");
    for (const [name, text] of files) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), text);
    }
    return ["import", "--user", this.admin.user.email, folder];
  }

  rest(name: string, method: string, path: Each<string>, body?: Each<object>): Operation {
    const headers = { cookie: `${this.admin.cookie.name}=${this.admin.cookie.value}` };
    const run = async (round: number): Promise<unknown> => {
      const url = this.server.url + inRound(path, round);
      return (await send(method, url, inRound(body, round), headers)).arrayBuffer();
    };
    return { name, through: "REST", on: "part", run };
  }

  tool(address: "/api/mcp" | "/mcp", name: string, input: Each<object> = {}): Operation {
    const run = (round: number): Promise<unknown> =>
      this.assistants[address].call(name, inRound(input, round));
    return { name, through: address, on: "part", run };
  }

  /** Loads a page, until the app has taken it over and shows `selector`. */
  visit(name: string, path: Each<string>, selector: string = "[contenteditable=true]"): Operation {
    const run = async (round: number): Promise<void> => {
      await this.page.goto(inRound(path, round), { waitUntil: "commit" });
      const query = `html[data-ready] ${selector}`;
      await this.page.waitForFunction((wanted) => document.querySelector(wanted), query);
      await this.page.goto("about:blank");
    };
    return { name, through: "Browser", on: "part", run };
  }

  command(...words: string[]): Operation {
    const operation: Operation = {
      name: words[0],
      through: "Command",
      on: "whole",
      rounds: 1,
      run: async () => (operation.peakMiB = await peakMiB(this.server.run(...words))),
    };
    return operation;
  }
}

export function whole(operation: Operation): Operation {
  return { ...operation, on: "whole" };
}

function inRound<T>(value: Each<T>, round: number): T {
  return value instanceof Function ? value(round) : value;
}
