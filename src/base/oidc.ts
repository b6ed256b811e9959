import * as openid from "openid-client";
import { httpUrl, isDowngrade, isPassing, relay, shownUrl, type Trust } from "./download.ts";
import { Failure, messageOf } from "./errors.ts";

export type OidcOptions = {
  issuer: string;
  clientId: string;
  /** None for a public client. */
  clientSecret?: string;
  trust?: Trust;
  /** Where a request for one of the provider's addresses really goes. */
  route?: (url: string) => string;
};

export type Tokens = { idToken: string; accessToken: string; refreshToken?: string };

/** What must be kept between sending someone to the provider and their return. */
export type Attempt = { callback: string; state: string; nonce: string; verifier: string };

type Request = { method?: string; headers?: unknown; body?: unknown };
type Fetch = (url: string, request: Request) => Promise<Response>;

const SECONDS = 15;
/** How far a provider's clock may be ahead. */
export const SKEW_SECONDS = 60;

/** A client of an OpenID provider. It logs in by authorization code, always with PKCE. */
export class OidcClient {
  private constructor(
    private readonly config: openid.Configuration,
    readonly fetch: Fetch,
  ) {}

  static async discover({ issuer, clientId, clientSecret, trust, route }: OidcOptions): Promise<OidcClient> {
    const fetch: Fetch = (url, request) => fetchFrom(route?.(url) ?? url, request, trust);
    const config = await asked(issuer, async () =>
      openid.discovery(
        new URL(issuer),
        clientId,
        { [openid.clockTolerance]: SKEW_SECONDS },
        clientSecret ? bySecret(clientSecret) : openid.None(),
        {
          [openid.customFetch]: fetch,
          execute: issuer.startsWith("http:") ? [openid.allowInsecureRequests] : [],
        },
      ),
    );
    return new OidcClient(config, fetch);
  }

  get metadata(): openid.ServerMetadata {
    return this.config.serverMetadata();
  }

  /** An address that the provider has published. It must be as safe as the issuer's own. */
  endpoint(name: "jwks_uri" | "userinfo_endpoint"): string {
    const { issuer, [name]: address = "" } = this.metadata;
    const url = httpUrl(address);
    if (!url) throw new Failure("invalid", `${issuer}: it names no ${name}`);
    if (isDowngrade(issuer, url.href)) throw new Failure("refused", `${issuer}: its ${name} is not https`);
    return address;
  }

  /** Where to send the browser. */
  async begin(callback: string, parameters: Record<string, string>): Promise<{ address: string; attempt: Attempt }> {
    const [state, nonce, verifier] = [openid.randomState(), openid.randomNonce(), openid.randomPKCECodeVerifier()];
    const address = openid.buildAuthorizationUrl(this.config, {
      ...parameters,
      redirect_uri: callback,
      state,
      nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    });
    return { address: address.href, attempt: { callback, state, nonce, verifier } };
  }

  /** `answer` is the query with which the browser has come back. */
  finish({ callback, state, nonce, verifier }: Attempt, answer: URLSearchParams): Promise<Tokens> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    return this.#tokens(() => openid.authorizationCodeGrant(this.config, new URL(`${callback}?${answer}`), checks));
  }

  async refresh(refreshToken: string): Promise<Tokens> {
    const tokens = await this.#tokens(() => openid.refreshTokenGrant(this.config, refreshToken));
    return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
  }

  async #tokens(grant: () => Promise<openid.TokenEndpointResponse>): Promise<Tokens> {
    const { issuer } = this.metadata;
    const { id_token: idToken, access_token: accessToken, refresh_token: refreshToken } = await asked(issuer, grant);
    if (!idToken) throw new Failure("refused", `${issuer}: its answer has no ID token`);
    return { idToken, accessToken, refreshToken };
  }
}

/** A provider that is silent, busy or down has not judged anything, so that is an outage and ends no session. */
async function fetchFrom(url: string, { method, headers, body }: Request, trust: Trust | undefined): Promise<Response> {
  const signal = AbortSignal.timeout(SECONDS * 1000);
  const outage = (cause: string): Failure =>
    new Failure("unavailable", `${shownUrl(new URL(url))}: the identity provider ${cause}`);
  const response = await relay(url, {
    method,
    headers: Object.fromEntries(new Headers(headers as Record<string, string>)),
    body: body ? String(body) : undefined,
    trust,
    signal,
  }).catch((error: unknown) => {
    throw signal.aborted ? outage(`did not answer within ${SECONDS} s`) : error;
  });
  if (isPassing(response.status)) throw outage(`answered ${response.status}`);
  return response;
}

/** By the standard's default where the provider has it. The library's own escapes `-`, which some providers do not undo. */
function bySecret(secret: string): openid.ClientAuth {
  return (provider, client, body, headers) => {
    if (provider.token_endpoint_auth_methods_supported?.includes("client_secret_basic") === false)
      return openid.ClientSecretPost(secret)(provider, client, body, headers);
    const pair = [client.client_id, secret].map(encodeURIComponent).join(":");
    headers.set("authorization", `Basic ${Buffer.from(pair).toString("base64")}`);
  };
}

async function asked<Answer>(issuer: string, ask: () => Promise<Answer>): Promise<Answer> {
  try {
    return await ask();
  } catch (error) {
    const cause = error instanceof Error ? error.cause : undefined;
    for (const each of [error, cause]) if (each instanceof Failure) throw each;
    const isRefusal = error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
    const reason = isRefusal
      ? [error.error, error.error_description].filter(Boolean).join(": ")
      : messageOf(cause instanceof Error ? cause : error);
    throw new Failure("refused", `${issuer}: ${reason}`);
  }
}
