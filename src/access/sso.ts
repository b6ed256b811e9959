import { randomUUID } from "node:crypto";
import { decodeJwt, type JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import { Failure } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { type Attempt, OidcClient, type Tokens } from "../base/oidc.ts";
import { ApiError } from "../wire/index.ts";
import { IdTokens } from "./id-tokens.ts";
import type { OwnTokens } from "./own-tokens.ts";
import { type Provider, RETRY_MILLISECONDS } from "./provider.ts";
import type { Session } from "./types.ts";
import { UserInfo } from "./user-info.ts";

/** What a session's `grant` holds. `login` stays the same through every refresh, so a logout can end them all. */
export type Grant = { login: string; sub: string; accessToken?: string; refreshToken?: string };

type Connected = { client: OidcClient; idTokens: IdTokens };

const LOGIN_MILLISECONDS = 600_000;

/** Logins through one identity provider. */
export class Sso {
  #connected?: Promise<Connected>;
  readonly #userInfo: UserInfo;
  /** A refresh token may be good only once, and a page makes several requests with the same. */
  readonly #refreshes = new LRUCache<string, Promise<Tokens>>({ max: 1000, ttl: 60_000 });

  constructor(
    readonly provider: Provider,
    private readonly own: OwnTokens,
    private readonly sessionLife: () => number,
  ) {
    this.#userInfo = new UserInfo(provider);
  }

  /** The claims of an ID token whose signature, issuer, audience and expiry hold. */
  async verify(token: string): Promise<JWTPayload> {
    const { client, idTokens } = await this.#connect();
    const payload = await idTokens.verify(token);
    return { ...payload, ...(await this.#userInfo.claimsOf(payload, client)) };
  }

  /** Where to send a browser, and what it must bring back. */
  async begin({
    callback,
    returnTo,
  }: {
    callback: string;
    returnTo: string;
  }): Promise<{ address: string; pending: string }> {
    const { client } = await this.#connect();
    const { scopes, oidc } = this.provider;
    const { address, attempt } = await client.begin(callback, {
      scope: scopes.join(" "),
      ...(oidc?.requestedIDTokenClaims && { claims: stringifyJson({ id_token: oidc.requestedIDTokenClaims }) }),
      ...(oidc?.domainHint && { domain_hint: oidc.domainHint }),
    });
    return { address, pending: await this.own.seal("login", { attempt, returnTo }, LOGIN_MILLISECONDS) };
  }

  async finish(answer: URLSearchParams, sealed: string | undefined): Promise<{ session: Session; returnTo: string }> {
    const pending = await this.own.unseal<{ attempt: Attempt; returnTo: string }>("login", sealed);
    if (!pending)
      throw new ApiError("InvalidArgument", "this browser has begun no login, or too long ago; log in again");
    const { client } = await this.#connect();
    const session = await this.#sessionOf(await client.finish(pending.attempt, answer), randomUUID());
    return { session, returnTo: pending.returnTo };
  }

  /** A new session for one that is at or near its end, if the provider still gives one. */
  async resume(token: string, { login, sub, accessToken, refreshToken }: Grant): Promise<Session | undefined> {
    if (accessToken) this.#userInfo.offer(sub, accessToken);
    const { exp = 0 } = decodeJwt(token);
    if (!refreshToken || exp * 1000 - Date.now() > this.provider.refreshAhead) return undefined;
    const tokens = await (this.#refreshes.get(refreshToken) ?? this.#refresh(refreshToken));
    if (decodeJwt(tokens.idToken).sub !== sub)
      throw new ApiError("Unauthenticated", "the provider's new ID token is about someone else");
    return this.#sessionOf(tokens, login);
  }

  logoutUrl(token: string, home: string): string | undefined {
    return this.provider.oidc?.logoutURL
      ?.replaceAll("{{token}}", () => encodeURIComponent(token))
      .replaceAll("{{logoutRedirectURL}}", () => home);
  }

  #refresh(refreshToken: string): Promise<Tokens> {
    const tokens = this.#connect().then(({ client }) => client.refresh(refreshToken));
    this.#refreshes.set(refreshToken, tokens);
    tokens.catch((error: unknown) => {
      if (error instanceof Failure && error.kind === "unavailable")
        this.#refreshes.set(refreshToken, tokens, { ttl: RETRY_MILLISECONDS });
    });
    return tokens;
  }

  async #sessionOf({ idToken, accessToken, refreshToken }: Tokens, login: string): Promise<Session> {
    const { client, idTokens } = await this.#connect();
    const claims = await idTokens.verifyNew(idToken).catch((error) => {
      throw error instanceof Failure
        ? error
        : new ApiError("Unauthenticated", `the provider's ID token does not hold: ${error.message}`);
    });
    const { sub = "" } = claims;
    const needed = this.provider.oidc?.enableUserInfoGroups ? accessToken : undefined;
    if (needed) {
      this.#userInfo.replace(sub, needed);
      await this.#userInfo.claimsOf(claims, client);
    }
    const grant: Grant = { login, sub, accessToken: needed, refreshToken };
    return {
      token: idToken,
      grant: (needed ?? refreshToken) && (await this.own.seal("grant", grant, this.sessionLife())),
    };
  }

  #connect(): Promise<Connected> {
    if (this.#connected) return this.#connected;
    this.#connected = OidcClient.discover(this.provider.client).then((client) => ({
      client,
      idTokens: new IdTokens(this.provider, client),
    }));
    // Anyone can send a token, so a provider that is down is not asked once for each.
    const forget = (): void => {
      this.#connected = undefined;
    };
    this.#connected.catch(() => setTimeout(forget, RETRY_MILLISECONDS).unref());
    return this.#connected;
  }
}
