// An assistant made of the official MCP SDK, which knows nothing but the server's address.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  type CallToolResult,
  Client,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { Page } from "@playwright/test";
import { button } from "./browser.ts";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each tool answers its own shape.
export type Answer = Record<string, any>;

export class Assistant {
  /** The names of the tools that it has called. */
  readonly called: Set<string> = new Set();
  readonly client: Client;
  readonly credentials?: Credentials;

  private constructor(client: Client, credentials?: Credentials) {
    this.client = client;
    this.credentials = credentials;
  }

  /** Signs in through `page`, where `choose` fills in the consent page. */
  static async authorize(
    page: Page,
    url: string,
    name: string,
    choose: () => Promise<void> = async () => {},
  ): Promise<Assistant> {
    const callback = await listenForCallback();
    try {
      const authProvider = new Credentials(name, callback.url);
      const transport = (): StreamableHTTPClientTransport =>
        new StreamableHTTPClientTransport(new URL(url), { authProvider });
      const first = transport();
      await connect(name, first).catch((error: unknown) => {
        if (!(error instanceof UnauthorizedError)) throw error;
      });
      await page.goto(authProvider.authorizationUrl);
      await button(page, "Allow").waitFor();
      await choose();
      await button(page, "Allow").click();
      await page.waitForURL(/\/done\?/);
      await first.finishAuth(new URL(page.url()).searchParams);
      return new Assistant(await connect(name, transport()), authProvider);
    } finally {
      callback.close();
    }
  }

  static async withToken(url: string, token: string): Promise<Assistant> {
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
    return new Assistant(await connect("script", transport));
  }

  async tools(): Promise<string[]> {
    return (await this.client.listTools()).tools.map(({ name }) => name).sort();
  }

  attempt(name: string, input: object = {}): Promise<CallToolResult> {
    this.called.add(name);
    return this.client.callTool({ name, arguments: { ...input } });
  }

  /** Throws unless the tool succeeds. */
  async call(name: string, input: object = {}): Promise<Answer> {
    const result = await this.attempt(name, input);
    if (result.isError) throw new Error(`${name} was refused: ${textOf(result)}`);
    return (result.structuredContent as Answer | undefined) ?? JSON.parse(textOf(result));
  }

  /** The error that the tool answers. Throws if it succeeds. */
  async refusal(name: string, input: object = {}): Promise<Answer> {
    const result = await this.attempt(name, input);
    if (!result.isError) throw new Error(`${name} was not refused: ${textOf(result)}`);
    return JSON.parse(textOf(result));
  }
}

export function textOf({ content }: CallToolResult): string {
  return content.find((block) => block.type === "text")?.text ?? "";
}

/** What an app keeps between its visits to the authorization server. */
class Credentials implements OAuthClientProvider {
  readonly clientMetadata: OAuthClientMetadata;
  authorizationUrl: string = "";
  issued?: StoredOAuthTokens;
  private registration?: StoredOAuthClientInformation;
  private discovery?: OAuthDiscoveryState;
  private verifier: string = "";
  readonly redirectUrl: string;

  constructor(name: string, redirectUrl: string) {
    this.redirectUrl = redirectUrl;
    this.clientMetadata = {
      client_name: name,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    };
  }

  clientInformation = (): StoredOAuthClientInformation | undefined => this.registration;
  saveClientInformation = (given: StoredOAuthClientInformation): void =>
    void (this.registration = given);
  discoveryState = (): OAuthDiscoveryState | undefined => this.discovery;
  saveDiscoveryState = (state: OAuthDiscoveryState): void => void (this.discovery = state);
  tokens = (): StoredOAuthTokens | undefined => this.issued;
  saveTokens = (tokens: StoredOAuthTokens): void => void (this.issued = tokens);
  codeVerifier = (): string => this.verifier;
  saveCodeVerifier = (verifier: string): void => void (this.verifier = verifier);
  redirectToAuthorization = (url: URL): void => void (this.authorizationUrl = url.href);
}

async function connect(name: string, transport: StreamableHTTPClientTransport): Promise<Client> {
  const client = new Client({ name, version: "1" });
  await client.connect(transport);
  return client;
}

/** A callback on another origin. It redirects once more, as hosted apps do. */
async function listenForCallback(): Promise<{ url: string; close: () => void }> {
  const server = createServer(({ url = "" }, response) => {
    if (url.startsWith("/callback")) {
      response.writeHead(302, { location: url.replace("/callback", "/done") });
    }
    // Without an icon, the browser would ask for one after this server has gone.
    response.end('<!doctype html><link rel="icon" href="data:,">Done');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://localhost:${port}/callback`,
    close: () => server.close().closeAllConnections(),
  };
}
