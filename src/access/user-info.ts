import { decodeJwt, type JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import { Failure } from "../base/errors.ts";
import { isObject, parseJson } from "../base/json.ts";
import type { OidcClient } from "../base/oidc.ts";
import { ApiError } from "../wire/index.ts";
import { type Provider, RETRY_MILLISECONDS } from "./provider.ts";

type Entry = { accessToken: string; answer?: Promise<JWTPayload>; until?: number };

/** Groups from a provider that keeps them out of its ID tokens. Asking takes the access token of a login by browser. */
export class UserInfo {
  readonly #bySubject = new LRUCache<string, Entry>({ max: 10_000 });

  constructor(private readonly provider: Provider) {}

  replace(sub: string, accessToken: string): void {
    this.#bySubject.set(sub, { accessToken });
  }

  /** After a restart, the browsers bring their access tokens back. */
  offer(sub: string, accessToken: string): void {
    if (!this.#bySubject.has(sub)) this.replace(sub, accessToken);
  }

  /** What to add to an ID token's claims. A group only ever adds rights, so with no access token that is nothing. */
  async claimsOf({ sub = "", exp = 0 }: JWTPayload, client: OidcClient): Promise<JWTPayload> {
    const entry = this.#bySubject.get(sub);
    if (!entry) return {};
    if (!entry.answer || Date.now() >= (entry.until ?? 0)) {
      entry.until = Math.min(exp * 1000, Date.now() + this.provider.userInfoLife);
      entry.answer = this.#ask(sub, entry.accessToken, client);
      entry.answer.catch((error) => {
        // An outage says nothing about the access token, so that is kept for the next try.
        if (error instanceof Failure && error.kind === "unavailable") entry.until = Date.now() + RETRY_MILLISECONDS;
        else this.#bySubject.delete(sub);
      });
    }
    return entry.answer;
  }

  async #ask(sub: string, accessToken: string, client: OidcClient): Promise<JWTPayload> {
    const { issuer = "", userInfoBaseURL, userInfoPath } = this.provider.oidc ?? {};
    const address = userInfoPath ? (userInfoBaseURL || issuer) + userInfoPath : client.endpoint("userinfo_endpoint");
    const response = await client.fetch(address, { headers: { authorization: `Bearer ${accessToken}` } });
    if (!response.ok)
      throw new ApiError("Unauthenticated", `invalid session: UserInfo has answered ${response.status}`);
    const text = await response.text();
    // It has come straight from the provider, so a signature on it adds nothing.
    const claims = response.headers.get("content-type")?.startsWith("application/jwt")
      ? decodeJwt(text)
      : parseJson(text);
    if (!isObject(claims) || claims.sub !== sub)
      throw new ApiError("Unauthenticated", "invalid session: UserInfo is about someone else");
    // A provider may leave any claim out, which takes nothing from the ID token's.
    return claims.groups ? { groups: claims.groups } : {};
  }
}
