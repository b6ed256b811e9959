import { createRemoteJWKSet, customFetch, decodeJwt, errors, type JWTPayload, jwtVerify } from "jose";
import { type OidcClient, SKEW_SECONDS } from "../base/oidc.ts";
import { type Provider, RETRY_MILLISECONDS } from "./provider.ts";

/** Judges ID tokens by the keys that their provider publishes. */
export class IdTokens {
  readonly #keys: ReturnType<typeof createRemoteJWKSet>;

  constructor(
    private readonly provider: Provider,
    private readonly client: OidcClient,
  ) {
    // An unknown key has them fetched again. Anyone can name one, so not each time.
    const options = { [customFetch]: client.fetch, cooldownDuration: RETRY_MILLISECONDS };
    this.#keys = createRemoteJWKSet(new URL(client.endpoint("jwks_uri")), options);
  }

  /** The claims of a token whose signature, issuer, audience and expiry hold. */
  async verify(token: string): Promise<JWTPayload> {
    const { audiences, oidc } = this.provider;
    const isExcused = oidc?.skipAudienceCheckWhenTokenHasNoAudience && !decodeJwt(token).aud?.length;
    const { payload } = await jwtVerify(token, this.#keys, {
      issuer: this.client.metadata.issuer,
      audience: isExcused ? undefined : audiences,
      requiredClaims: ["sub", "exp"],
      clockTolerance: SKEW_SECONDS,
    });
    // The library allows the same leeway at a token's end, where a revocation would no longer cover it.
    if ((payload.exp ?? 0) * 1000 <= Date.now()) throw new errors.JWTExpired("it has expired", payload);
    return payload;
  }

  /** The same for one that has just come from the provider, which may begin with a new key at any moment. */
  async verifyNew(token: string): Promise<JWTPayload> {
    return this.verify(token).catch(async (error: unknown) => {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await this.#keys.reload();
      return this.verify(token);
    });
  }
}
