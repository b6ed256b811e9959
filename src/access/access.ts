import { decodeJwt, errors, type JWTPayload } from "jose";
import pLimit from "p-limit";
import { Failure, messageOf } from "../base/errors.ts";
import { isObject, stringifyJson } from "../base/json.ts";
import { Listeners } from "../base/listeners.ts";
import { insist } from "../base/time.ts";
import type { Overview } from "../controllers/index.ts";
import { SECRET_NAME } from "../settings/index.ts";
import { ApiError } from "../wire/index.ts";
import { type Account, accountIn, accountNames } from "./accounts.ts";
import { bootstrap } from "./bootstrap.ts";
import { ISSUER, OwnTokens } from "./own-tokens.ts";
import { Passwords } from "./passwords.ts";
import { projectTokens } from "./project-tokens.ts";
import { type Provider, providerOf } from "./provider.ts";
import { identityOf, Revocations } from "./revocations.ts";
import { Rights } from "./rights.ts";
import { type Grant, Sso } from "./sso.ts";
import { ANONYMOUS, type Caller, CORE, type Right, type Session } from "./types.ts";

const DAY_MILLISECONDS = 24 * 3_600_000;
const RENEW_AHEAD_MILLISECONDS = 300_000;

const invalid = (cause: string): ApiError => new ApiError("Unauthenticated", `invalid session: ${cause}`);

/** Who a token stands for, and what they may do. */
export class Access {
  readonly tokens: OwnTokens;
  readonly passwords = new Passwords();
  readonly #rights: Rights;
  readonly #revocations: Revocations;
  readonly #listeners = new Listeners();
  #sso?: { fingerprint: string; sso: Sso };

  private constructor(private readonly overview: Overview) {
    this.tokens = new OwnTokens(overview.annex);
    this.#rights = new Rights(overview);
    this.#revocations = new Revocations(overview.annex);
  }

  static async start(overview: Overview): Promise<Access> {
    const [access, inTurn] = [new Access(overview), pLimit(1)];
    // A try that is still to come will see the newest state.
    let isDue = false;
    const attempt = (): Promise<void> =>
      inTurn(() => {
        isDue = false;
        return bootstrap(overview);
      });
    const review = async (): Promise<void> => {
      access.#rights.review();
      access.#listeners.tell();
      if (overview.passive || isDue) return;
      isDue = true;
      await insist(attempt, (error) => {
        isDue = true;
        overview.log.error(`nobody can log in: ${messageOf(error)}`);
      });
    };
    overview.plane.onChange(review);
    overview.annex.onChange(review);
    await review();
    return access;
  }

  /** Calls `listener` whenever an answer of `authenticate` or `permits` may have changed, until the returned function is called. */
  onChange(listener: () => void): () => void {
    return this.#listeners.add(listener);
  }

  /** Throws `Unauthenticated` for no token, or one that does not hold, unless anonymous access is on. */
  async authenticate(token: string | undefined): Promise<Caller> {
    const { settings, params } = this.overview.plane.configuration;
    if (params.server.open) return CORE;
    try {
      if (!token) throw new ApiError("Unauthenticated", "no session information");
      return await this.#identify(token);
    } catch (error) {
      if (error instanceof Failure && settings.values.text("users.anonymous.enabled") === "true") return ANONYMOUS;
      throw error;
    }
  }

  permits(caller: Caller, right: Right, object: string): boolean {
    return this.#rights.permits(caller, right, object);
  }

  mayPermit(caller: Caller, right: Right): boolean {
    return this.#rights.mayPermit(caller, right);
  }

  get accounts(): Account[] {
    return accountNames(this.overview.plane.configuration.settings.values).flatMap((name) => this.account(name) ?? []);
  }

  /** With `secret`, as that version of `argocd-secret` has it. */
  account(name: string, secret = this.overview.annex.secret(SECRET_NAME)): Account | undefined {
    return accountIn(this.overview.plane.configuration.settings.values, secret, name);
  }

  async logIn(name: string): Promise<string> {
    return (await this.tokens.issue(`${name}:login`, { seconds: this.#sessionLife() / 1000 })).token;
  }

  get provider(): Provider | undefined {
    return providerOf(this.overview, () => this.tokens.key);
  }

  sso(): Sso {
    const { provider } = this;
    if (!provider) throw new ApiError("NotFound", "SSO is not configured");
    const fingerprint = stringifyJson([provider, provider.dex?.inside("")]);
    if (this.#sso?.fingerprint === fingerprint) return this.#sso.sso;
    if (provider.oidc?.azure?.enableUserGroupOverageClaim)
      this.overview.log.warn("argocd-cm, oidc.config: azure.enableUserGroupOverageClaim is not implemented");
    this.#sso = { fingerprint, sso: new Sso(provider, this.tokens, () => this.#sessionLife()) };
    return this.#sso.sso;
  }

  /** A new session for a browser whose own nears its end. Any obstacle but an outage is for `authenticate` to report. */
  async resume({ token, grant: sealed }: Session): Promise<Session | undefined> {
    if (!token) return undefined;
    try {
      const grant = await this.tokens.unseal<Grant>("grant", sealed);
      if (grant) return this.#revocations.has(grant.login) ? undefined : await this.sso().resume(token, grant);
      const { sub, exp = Number.POSITIVE_INFINITY } = decodeJwt(token);
      if (!sub?.endsWith(":login") || exp * 1000 - Date.now() > RENEW_AHEAD_MILLISECONDS) return undefined;
      const { kind, subject } = await this.#identify(token);
      return kind === "account" ? { token: await this.logIn(subject) } : undefined;
    } catch (error) {
      const isOutage = error instanceof Failure && error.kind === "unavailable";
      if (isOutage && (decodeJwt(token).exp ?? 0) * 1000 <= Date.now()) throw error;
      this.overview.log.debug(`a session is not renewed: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Ends a login for good. An API token is not one: it ends when it is deleted. */
  async end({ token = "", grant: sealed }: Session): Promise<void> {
    const caller = await this.#identify(token).catch(() => undefined);
    const grant = await this.tokens.unseal<Grant>("grant", sealed);
    const isLogin = caller && (caller.kind === "sso" || decodeJwt(token).sub?.endsWith(":login"));
    const ids = [...(isLogin ? [identityOf(token)] : []), ...(grant ? [grant.login] : [])];
    const until = Math.max(
      caller?.expires ?? Date.now() + 3650 * DAY_MILLISECONDS,
      grant ? Date.now() + this.#sessionLife() : 0,
    );
    if (ids.length > 0) await this.#revocations.add(ids, until);
  }

  /** Where the provider ends its own session, which may well outlast its ID token. */
  logoutUrl({ token = "" }: Session, home: string): string | undefined {
    try {
      return decodeJwt(token).iss === ISSUER ? undefined : this.sso().logoutUrl(token, home);
    } catch {
      return undefined;
    }
  }

  #sessionLife(): number {
    return this.overview.plane.configuration.settings.values.duration("users.session.duration") ?? DAY_MILLISECONDS;
  }

  async #identify(token: string): Promise<Caller> {
    try {
      const isOwn = decodeJwt(token).iss === ISSUER;
      if (!isOwn && !this.provider) throw invalid("the token is not this server's, and SSO is not configured");
      const claims = isOwn ? await this.tokens.verify(token) : await this.sso().verify(token);
      if (this.#revocations.has(identityOf(token))) throw invalid("the token is revoked; log in again");
      const { iss: issuer = "", iat = 0, exp } = claims;
      const who = isOwn ? this.#holderOf(claims) : userIn(claims, this.#rights.scopes);
      return { ...who, issuer, issued: iat * 1000, expires: exp && exp * 1000 };
    } catch (error) {
      if (error instanceof errors.JWTExpired) throw invalid("the token has expired");
      if (error instanceof Failure) throw error;
      throw invalid("the token does not hold");
    }
  }

  #holderOf({ sub = "", jti, iat = 0 }: JWTPayload): Omit<Caller, "issuer"> {
    const [name = "", use = "apiKey", role] = sub.split(":");
    if (name === "proj" && role !== undefined) {
      const project = this.overview.plane.projectIfAny(use);
      const listed = project ? projectTokens(project, role) : [];
      if (!listed.some(({ id }) => id === jti || id === String(iat))) throw invalid("the project has no such token");
      return { kind: "project", subject: sub, username: sub, groups: [] };
    }
    const account = this.account(name);
    if (!account?.enabled) throw invalid(`the account ${name} is disabled, or gone`);
    if (!account.capabilities.includes(use)) throw invalid(`the account ${name} does not have the capability ${use}`);
    if (use === "apiKey" && !account.tokens.some(({ id }) => id === jti))
      throw invalid("the account has no such token");
    if (iat < account.passwordSince) throw invalid("the account's password has changed since the token was issued");
    return { kind: "account", subject: name, username: name, groups: [] };
  }
}

/** Dex's `sub` is an opaque blend of the connector and the user, so a policy names the connector's own id instead. */
function userIn(claims: JWTPayload, scopes: string[]): Omit<Caller, "issuer"> {
  const textOr = (value: unknown, otherwise: string): string => (typeof value === "string" && value) || otherwise;
  const subject = textOr(isObject(claims.federated_claims) && claims.federated_claims.user_id, claims.sub ?? "");
  const groups = scopes.flatMap((scope) => claims[scope]).filter((group) => typeof group === "string");
  return { kind: "sso", subject, username: textOr(claims.email, subject), groups };
}
