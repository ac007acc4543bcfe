// An AI provider of either protocol, whose answers a test writes piece by piece.

import { on, once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import { json } from "node:stream/consumers";
import type { Person } from "../support/api.ts";
import { close, listen } from "./listen.ts";

export const PROTOCOLS = ["openai_compatible", "anthropic"] as const;
export const API_KEY = "sk-a-key-that-must-stay-secret";

export class ModelServer {
  private readonly server = createServer();
  private readonly requests = on(this.server, "request");
  origin = "";

  static async start(): Promise<ModelServer> {
    const started = new ModelServer();
    started.origin = `http://127.0.0.1:${await listen(started.server)}`;
    return started;
  }

  async addTo(admin: Person, type: (typeof PROTOCOLS)[number]): Promise<void> {
    const baseUrl = type === "anthropic" ? this.origin : `${this.origin}/v1`;
    const provider = { name: "Mock", type, baseUrl, apiKey: API_KEY };
    const { id } = await admin.call<{ id: string }>("POST", "/api/admin/ai/providers", provider);
    const model = { providerId: id, modelId: "small", displayName: "Small" };
    await admin.call("POST", "/api/admin/ai/models", model);
  }

  async nextRequest(): Promise<Answer> {
    const [request, response] = (await this.requests.next()).value!;
    return new Answer(
      request,
      response,
      request.method === "POST" ? await json(request) : undefined,
    );
  }

  stop(): void {
    close(this.server);
  }
}

export class Answer {
  /** Resolves when either side has hung up. */
  readonly closed: Promise<unknown>;
  /** The user's message. */
  readonly prompt?: string;
  readonly headers: IncomingMessage["headers"];
  private readonly isAnthropic: boolean;
  private readonly response: ServerResponse;

  constructor(request: IncomingMessage, response: ServerResponse, body: unknown) {
    this.response = response;
    this.closed = once(response, "close");
    this.headers = request.headers;
    this.isAnthropic = request.url === "/v1/messages";
    this.prompt = (body as { messages: { content: string }[] })?.messages.at(-1)?.content;
    response.setHeader("content-type", "text/event-stream");
  }

  say(text: string): this {
    return this.isAnthropic
      ? this.send({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })
      : this.send({ choices: [{ index: 0, delta: { content: text }, finish_reason: null }] });
  }

  finish({ ranOut = false } = {}): void {
    if (this.isAnthropic) {
      this.send({
        type: "message_delta",
        delta: { stop_reason: ranOut ? "max_tokens" : "end_turn" },
      });
      this.send({ type: "message_stop" }).response.end();
    } else {
      this.send({ choices: [{ index: 0, delta: {}, finish_reason: ranOut ? "length" : "stop" }] });
      this.response.end("data: [DONE]\n\n");
    }
  }

  /** Real providers quote the key in their errors. */
  fail(): void {
    this.send({ type: "error", error: { type: "api_error", message: API_KEY } }).response.end();
  }

  reply(status: number, body: object): void {
    this.response
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify(body));
  }

  private send(data: { type?: string; [field: string]: unknown }): this {
    const name = this.isAnthropic ? `event: ${data.type}\n` : "";
    this.response.write(`${name}data: ${JSON.stringify(data)}\n\n`);
    return this;
  }
}
