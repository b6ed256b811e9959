import { createHash } from "node:crypto";
import * as z from "zod";
import type { Trust } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { withStrings } from "../base/json.ts";
import type { OidcOptions } from "../base/oidc.ts";
import { parseDuration } from "../base/time.ts";
import type { Overview } from "../controllers/index.ts";
import { read } from "../model/index.ts";

const text = z.coerce.string().optional();
const flag = z.boolean().optional();

const oidcSchema = z.object({
  name: text,
  issuer: z.url(),
  clientID: z.coerce.string(),
  clientSecret: text,
  cliClientID: text,
  allowedAudiences: z.array(z.coerce.string()).optional(),
  skipAudienceCheckWhenTokenHasNoAudience: flag,
  requestedScopes: z.array(z.string()).optional(),
  requestedIDTokenClaims: z
    .record(z.string(), z.object({ essential: flag, value: text, values: z.array(z.string()).optional() }))
    .optional(),
  enablePKCEAuthentication: flag,
  enableUserInfoGroups: flag,
  userInfoBaseURL: text,
  userInfoPath: text,
  userInfoCacheExpiration: text,
  refreshTokenThreshold: text,
  logoutURL: text,
  rootCA: text,
  domainHint: text,
  azure: z.object({ useWorkloadIdentity: flag, enableUserGroupOverageClaim: flag }).optional(),
});

const dexSchema = z.object({ connectors: z.array(z.object({ name: text, type: text })).optional() });

/** The installation's identity provider: that of `oidc.config`, or else its Dex. */
export type Provider = {
  client: OidcOptions;
  audiences: string[];
  scopes: string[];
  /** How long before its end an ID token is refreshed, and for how long an answer of UserInfo holds, in milliseconds. */
  refreshAhead: number;
  userInfoLife: number;
  oidc?: z.infer<typeof oidcSchema>;
  dex?: z.infer<typeof dexSchema> & { trust: Trust; inside(path: string): string };
};

/** For how long a provider that is down is left alone. */
export const RETRY_MILLISECONDS = 5000;

const SCOPES = ["openid", "profile", "email", "groups"];

export function providerOf(overview: Overview, signingKey: () => Buffer): Provider | undefined {
  const { values } = overview.plane.configuration.settings;
  if (values.text("oidc.config")) return oidcProvider(overview);
  return values.text("dex.config") ? dexProvider(overview, signingKey()) : undefined;
}

function oidcProvider({ plane, annex }: Overview): Provider {
  const { values } = plane.configuration.settings;
  const place = values.place("oidc.config");
  const resolved = withStrings(values.yaml("oidc.config", z.json()) ?? {}, (text) => annex.resolve(text));
  const oidc = read(oidcSchema, resolved, place).value;
  if (oidc.azure?.useWorkloadIdentity)
    throw new Failure("unsupported", `${place}: azure.useWorkloadIdentity is not implemented`);
  const duration = (name: "refreshTokenThreshold" | "userInfoCacheExpiration"): number =>
    parseDuration(oidc[name] || "0", `${place}, ${name}`);
  const { issuer, clientID: clientId, clientSecret, cliClientID, allowedAudiences, requestedScopes } = oidc;
  const trust = { ca: oidc.rootCA, insecure: values.flag("oidc.tls.insecure.skip.verify") };
  return {
    client: { issuer, clientId, clientSecret, trust },
    audiences: allowedAudiences?.length ? allowedAudiences : [clientId, ...(cliClientID ? [cliClientID] : [])],
    scopes: requestedScopes?.length ? requestedScopes : SCOPES,
    refreshAhead: duration("refreshTokenThreshold"),
    userInfoLife: duration("userInfoCacheExpiration") || Number.POSITIVE_INFINITY,
    oidc,
  };
}

/** Argo CD's Dex configures itself from the same settings, with these two clients and this secret. */
function dexProvider({ plane, annex }: Overview, signingKey: Buffer): Provider {
  const { settings, params } = plane.configuration;
  const [url] = settings.urls;
  if (!url) throw new Failure("invalid", `${settings.values.place("url")}: must be set for dex.config`);
  const issuer = `${url}/api/dex`;
  const address = params.values.text("server.dex.server") ?? "argocd-dex-server:5556";
  const scheme = address.includes("://")
    ? ""
    : params.values.flag("server.dex.server.plaintext")
      ? "http://"
      : "https://";
  const inside = (path: string): string => `${scheme}${address.replace(/\/$/, "")}${new URL(issuer).pathname}${path}`;
  const certificates = annex.secret("argocd-dex-server-tls");
  const trust = params.values.flag("server.dex.server.strict.tls")
    ? { ca: certificates.text("ca.crt") ?? certificates.text("tls.crt") }
    : { insecure: true };
  return {
    client: {
      issuer,
      clientId: "argo-cd",
      clientSecret: createHash("sha256").update(signingKey).digest("base64url").slice(0, 40),
      trust,
      route: (target) => (target.startsWith(issuer) ? inside(target.slice(issuer.length)) : target),
    },
    audiences: ["argo-cd", "argo-cd-cli"],
    scopes: [...SCOPES, "federated:id"],
    refreshAhead: 0,
    userInfoLife: 0,
    dex: { ...settings.values.yaml("dex.config", dexSchema), trust, inside },
  };
}
