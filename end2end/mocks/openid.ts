// A real OpenID provider, whose sign-in page takes anyone's word for who they are.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { Page } from "@playwright/test";
import Provider from "oidc-provider";
import type { Person } from "../support/api.ts";
import { close, listen } from "./listen.ts";

export const CLIENT_ID = "knotwork";
export const CLIENT_SECRET = "a-client-secret-for-the-tests";

const FORM = `<!doctype html><link rel="icon" href="data:,">
  <form><input name="who" aria-label="Who"><button>Go on</button></form>`;

export class OpenIdProvider {
  private readonly server = createServer((request, response) => this.answer(request, response));
  private provider?: Provider;
  issuer = "";

  static async start(): Promise<OpenIdProvider> {
    const started = new OpenIdProvider();
    // To the browser this is another site than 127.0.0.1, as a provider would be.
    started.issuer = `http://localhost:${await listen(started.server)}`;
    started.allow("http://127.0.0.1/unused");
    return started;
  }

  allow(callback: string): void {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const ttl = { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 };
    this.provider = new Provider(this.issuer, {
      clients: [{ client_id: CLIENT_ID, client_secret: CLIENT_SECRET, redirect_uris: [callback] }],
      jwks: { keys: [privateKey.export({ format: "jwk" })] },
      cookies: { keys: [randomUUID()] },
      claims: { email: ["email", "email_verified"], profile: ["name"] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      ttl,
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, name: sub, email: `${sub}@example.com`, email_verified: false }),
      }),
    });
  }

  /** Adds it to the site as a service that is on and creates accounts. */
  async addTo(admin: Person, displayName: string): Promise<void> {
    const path = "/api/admin/auth/providers";
    const { id, callbackUrl } = await admin.call<{ id: string; callbackUrl: string }>(
      "POST",
      path,
      {
        template: "oidc",
        displayName,
        issuerUrl: this.issuer,
        clientId: CLIENT_ID,
        clientSecret: CLIENT_SECRET,
      },
    );
    this.allow(callbackUrl);
    await admin.call("PATCH", `${path}/${id}`, { enabled: true, autoCreateEnabled: true });
  }

  stop(): void {
    close(this.server);
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [provider, url] = [this.provider!, new URL(request.url!, this.issuer)];
    if (!url.pathname.startsWith("/interaction/")) return provider.callback()(request, response);
    const accountId = url.searchParams.get("who");
    if (!accountId) return void response.setHeader("content-type", "text/html").end(FORM);
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }
}

/** Fills in the provider's page as `who`, whose email is `who@example.com`, unverified. */
export async function signInThere(page: Page, who: string): Promise<void> {
  await page.getByLabel("Who", { exact: true }).fill(who);
  await page.getByRole("button", { name: "Go on" }).click();
}
