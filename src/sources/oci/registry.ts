import { type Answer, exchange, httpUrl, isDowngrade, jsonIn, retrieve } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { stringAt } from "../../base/objects/index.ts";
import { retryAfter } from "../../base/retry-after.ts";
import { backoff, pause } from "../../base/time.ts";
import type { Credentials } from "../credentials.ts";
import { sameOrigin, shownUrl } from "../urls.ts";

type Request = { method?: "GET" | "HEAD"; accept?: string };
type Wish = { service: string; scope: string };

const ADDRESS = /^(?:oci:\/\/)?([\w.-]+(?::\d+)?|\[[\da-f:]+\](?::\d+)?)((?:\/[a-z\d]+(?:[._-]+[a-z\d]+)*)*)\/?$/i;

/** The user name by which Docker's credential helpers say that the password is an OAuth refresh token. */
export const IDENTITY_TOKEN_USER = "<token>";

const BUSY = [429, 502, 503, 504];
const ATTEMPTS = 3;

/** The HTTP address of `oci://HOST/NAME`, or of `HOST/NAME`. */
export function registryUrl(address: string, { plain }: { plain?: boolean }): string {
  const [, host, path] = ADDRESS.exec(address) ?? [];
  const url = `${plain ? "http" : "https"}://${host === "docker.io" ? "registry-1.docker.io" : host}${path}`;
  if (host && URL.canParse(url)) return url;
  throw new Failure("invalid", `${shownUrl(address)} is not an address in a registry, such as oci://HOST/TEAM/NAME`);
}

/** One repository of a registry, by the OCI distribution protocol. It logs in as the registry asks it to. */
export class Registry {
  readonly shown: string;
  readonly #origin: string;
  readonly #name: string;
  #authorization: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(private readonly credentials: Credentials) {
    const { origin, host, pathname } = new URL(credentials.url);
    this.#origin = origin;
    this.#name = pathname.slice(1);
    this.shown = `oci://${host}/${this.#name}`;
  }

  /** Throws unless the registry lets these credentials in. */
  async ping(): Promise<void> {
    if (!(await this.get("/v2/"))) throw new Failure("invalid", `${this.#origin} is not an OCI registry`);
  }

  /** The answer for a path below the repository, or from the registry's root. Nothing if it is not there. */
  async get(path: string, request: Request = {}): Promise<Answer | undefined> {
    const url = new URL(path, `${this.#origin}/v2/${this.#name}/`).href;
    if (!sameOrigin(url, this.#origin)) throw new Failure("refused", `${this.shown}: a link leads to another host`);
    const used = this.#authorization;
    let answer = await this.#ask(url, request, await used.catch(() => undefined));
    // The storage that a registry redirects to has no say in where the credentials go.
    if (answer.status === 401 && sameOrigin(answer.url, url)) {
      if (used === this.#authorization) this.#authorization = this.#logIn(String(answer.headers["www-authenticate"]));
      answer = await this.#ask(url, request, await this.#authorization);
    }
    if (answer.status === 200) return answer;
    if (answer.status !== 404) throw this.#refusal(answer);
  }

  /** Asks again while the registry is busy, unless it names a long wait. */
  async #ask(url: string, { method, accept }: Request, authorization: string | undefined): Promise<Answer> {
    const headers = { ...(accept && { accept }), ...(authorization && { authorization }) };
    let patience = limits.rateLimitSeconds.value * 1000;
    for (let attempt = 1; ; attempt++) {
      const answer = await retrieve(url, { method, headers, trust: this.credentials.trustFor });
      if (!BUSY.includes(answer.status) || attempt === ATTEMPTS) return answer;
      const wait = retryAfter(answer.headers) ?? backoff(attempt, { first: 250, most: 1000 });
      if (wait > patience) return answer;
      patience -= wait;
      await pause(wait);
    }
  }

  /** A `Bearer` challenge names the service that gives a token for the login. Any other takes the login itself. */
  async #logIn(challenge: string): Promise<string | undefined> {
    const { authorization } = (await this.credentials.login("registry")) ?? {};
    if (!/^bearer /i.test(challenge) || authorization?.startsWith("Bearer ")) return authorization;
    const parameters = parametersOf(challenge);
    const realm = httpUrl(parameters.get("realm") ?? "");
    if (!realm || isDowngrade(this.#origin, realm.href))
      throw new Failure("refused", `${this.shown}: the registry names a token service that is not https`);
    // A token that is asked for with no scope opens no repository.
    const scope = parameters.get("scope") || (this.#name && `repository:${this.#name}:pull`);
    const answer = await this.#askForToken(realm, { service: parameters.get("service") ?? "", scope }, authorization);
    if (answer.status !== 200) throw this.#refusal(answer);
    const issued = jsonIn(answer);
    const token = stringAt(issued, "token") || stringAt(issued, "access_token");
    if (token && /^[!-~]+$/.test(token)) return `Bearer ${token}`;
    throw new Failure("unavailable", `${this.shown}: the token service gave no token`);
  }

  #askForToken(realm: URL, { service, scope }: Wish, authorization: string | undefined): Promise<Answer> {
    const { username, password = "" } = this.credentials.access;
    if (username === IDENTITY_TOKEN_USER) {
      const form = { grant_type: "refresh_token", refresh_token: password, client_id: "bowline", service, scope };
      return exchange(realm.href, {
        method: "POST",
        headers: { "content-type": "application/x-www-form-urlencoded" },
        body: String(new URLSearchParams(form)),
        trust: this.credentials.trustFor,
      });
    }
    const url = new URL(realm);
    if (service) url.searchParams.set("service", service);
    // In a query, each scope is a parameter of its own.
    for (const each of scope.split(" ").filter(Boolean)) url.searchParams.append("scope", each);
    return this.#ask(url.href, {}, authorization);
  }

  #refusal({ status }: Answer): Failure {
    if (status === 429) return new Failure("unavailable", `${this.shown}: the registry's rate limit is used up`);
    const denied = this.credentials.id ? "refuses the credentials" : "asks for credentials";
    const cause = status === 401 || status === 403 ? `${denied}, or has no such repository` : `answered ${status}`;
    return new Failure("unavailable", `${this.shown}: the registry ${cause}`);
  }
}

/** The parameters of a challenge, whose values may be quoted or bare. */
function parametersOf(challenge: string): Map<string, string> {
  const pairs = [...challenge.matchAll(/[\s,](\w+)=(?:"([^"]*)"|([^\s,]*))/g)];
  // Those of a further challenge, such as Basic, come later and must not win.
  return new Map(pairs.reverse().map(([, name = "", quoted, bare = ""]) => [name.toLowerCase(), quoted ?? bare]));
}
