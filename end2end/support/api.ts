// The JSON API, as one signed-in person.

export const PASSWORD = "a long enough test password";
export const FULL_SCOPE = "notes:read notes:write notes:move notes:delete";

export interface Note {
  id: string;
  title: string;
}

interface User {
  id: string;
  email: string;
  displayName: string;
}

export class Person {
  readonly site: string;
  readonly cookie: { name: string; value: string };
  readonly user: User;

  private constructor(site: string, cookie: { name: string; value: string }, user: User) {
    this.site = site;
    this.cookie = cookie;
    this.user = user;
  }

  static signIn(site: string, email: string): Promise<Person> {
    return Person.enter(site, "/api/auth/login", { email, password: PASSWORD });
  }

  private static async enter(site: string, path: string, body: object): Promise<Person> {
    const response = await send("POST", site + path, body);
    const [name, value] = response.headers.getSetCookie()[0].split(/[=;]/);
    return new Person(site, { name, value }, (await response.json()) as User);
  }

  /** The same sign-in, on another server of the site. */
  at(site: string): Person {
    return new Person(site, this.cookie, this.user);
  }

  /** Calls the API, and throws unless it succeeds. */
  async call<T = unknown>(method: string, path: string, body?: object): Promise<T> {
    const cookie = `${this.cookie.name}=${this.cookie.value}`;
    const response = await send(method, this.site + path, body, { cookie });
    return (response.status === 204 ? undefined : await response.json()) as T;
  }

  /** As an admin, brings in a new person who is named after their `role` in the test. */
  async invite(role: string): Promise<Person> {
    const { token } = await this.call<{ token: string }>("POST", "/api/admin/invites", {
      expiresInDays: 1,
    });
    const account = { email: `${role}@example.com`, password: PASSWORD, displayName: role };
    return Person.enter(this.site, "/api/auth/invite/accept", { token, ...account });
  }

  /** As an admin, raises every rate limit a hundredfold. */
  async raiseRateLimits(): Promise<void> {
    type Limits = { items: { key: string; value: number }[] };
    const { items } = await this.call<Limits>("GET", "/api/admin/limits");
    const rates = items.filter(({ key }) => key.startsWith("rate"));
    const set = Object.fromEntries(rates.map(({ key, value }) => [key, value * 100]));
    await this.call("PATCH", "/api/admin/limits", { set });
  }

  createNote(content?: string, title: string = "Test note"): Promise<Note> {
    return this.call("POST", "/api/notes", { title, content });
  }

  async share(noteId: string, other: Person, role: "editor" | "viewer"): Promise<void> {
    await this.call("PUT", `/api/notes/${noteId}/shares`, { email: other.user.email, role });
  }

  async unshare(noteId: string, other: Person): Promise<void> {
    await this.call("DELETE", `/api/notes/${noteId}/shares/${other.user.id}`);
  }

  /** Turns on the note's public link, and returns its path. */
  async publish(noteId: string): Promise<string> {
    const { token } = await this.call<{ token: string }>("PUT", `/api/notes/${noteId}/public-link`);
    return `/p/${token}`;
  }

  /** The note's text, as the server holds it. */
  async read(noteId: string): Promise<string> {
    return (await this.call<{ markdown: string }>("GET", `/api/notes/${noteId}/content`)).markdown;
  }

  /** Makes a personal token, by default for every note and every right. */
  async token(name: string, access: object = { scope: FULL_SCOPE }): Promise<string> {
    const body = { name, expiresInDays: null, ...access };
    return (await this.call<{ token: string }>("POST", "/api/auth/tokens", body)).token;
  }

  async collabToken(noteId: string): Promise<string> {
    const path = `/api/notes/${noteId}/collab-token`;
    return (await this.call<{ token: string }>("POST", path, { noteSchemaVersion: 1 })).token;
  }
}

export async function send(
  method: string,
  url: string,
  body?: object,
  headers: Record<string, string> = {},
): Promise<Response> {
  const response = await fetch(url, {
    method,
    headers: { ...headers, ...(body && { "content-type": "application/json" }) },
    body: body && JSON.stringify(body),
  });
  if (!response.ok)
    throw new Error(`${method} ${url}: ${response.status} ${await response.text()}`);
  return response;
}
