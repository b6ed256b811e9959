import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { codeOf, Failure } from "../../base/errors.ts";
import { type Tokens as Granted, OidcClient } from "../../base/oidc.ts";
import type { Target } from "../../client/index.ts";
import type { Message, Operations } from "../../wire/index.ts";
import { print } from "../terminal.ts";
import { Misuse } from "./command.ts";
import type { Tokens } from "./config.ts";

type Link = { api: Operations; target?: Target };

export type SsoOptions = { "sso-port": number; "sso-launch-browser": boolean; callback: string };

const SCOPES = ["openid", "profile", "email", "groups"];

/** Logs in through the user's browser, which brings the provider's answer to a port of this machine. */
export async function logInByBrowser(link: Link, options: SsoOptions): Promise<Tokens> {
  const { client, settings } = await providerOf(link);
  const { "sso-port": port, callback: base } = options;
  if (base && !URL.canParse(base)) throw new Misuse("--callback must be an address, like http://localhost:8085");
  const callback = `${base.replace(/\/$/, "") || `http://localhost:${port}`}/auth/callback`;
  const { scopes, idTokenClaims } = settings.oidcConfig ?? { scopes: [...SCOPES, "federated:id"] };
  const offline = client.metadata.scopes_supported?.includes("offline_access") === false ? [] : ["offline_access"];
  const { address, attempt } = await client.begin(callback, {
    scope: [...new Set([...(scopes?.length ? scopes : SCOPES), ...offline])].join(" "),
    // Google gives a refresh token for this parameter, and not for the scope.
    access_type: "offline",
    ...(idTokenClaims && { claims: JSON.stringify({ id_token: idTokenClaims }) }),
  });

  const server = createServer();
  await once(server.listen(port, "localhost"), "listening").catch((error) => {
    throw new Failure(
      "unavailable",
      `cannot listen on port ${port} (${codeOf(error)}); choose another with --sso-port`,
    );
  });
  print(`To authenticate, open this address in your browser: ${address}`);
  if (options["sso-launch-browser"]) openBrowser(address);
  try {
    const granted = await new Promise<Granted>((resolve, reject) => {
      server.on("request", (request: IncomingMessage, response: ServerResponse) => {
        const answer = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
        const say = (status: number, text: string) =>
          once(response.writeHead(status, { "content-type": "text/plain" }).end(text), "close");
        if (answer.get("state") !== attempt.state)
          return void say(404, "This is not the login that bowline waits for.\n");
        client.finish(attempt, answer).then(
          (tokens) => say(200, "You are logged in, and can close this page.\n").then(() => resolve(tokens)),
          (error) => say(400, "The login has failed. The terminal says why.\n").then(() => reject(error)),
        );
      });
    });
    print("Authentication successful");
    return tokensOf(granted);
  } finally {
    server.close().closeAllConnections();
  }
}

export async function refresh(link: Link, refreshToken: string): Promise<Tokens> {
  const { client } = await providerOf(link);
  const granted = await client.refresh(refreshToken).catch((error) => {
    throw error instanceof Failure ? new Failure(error.kind, `${error.message}; run \`bowline relogin\``) : error;
  });
  return tokensOf(granted);
}

function tokensOf({ idToken, refreshToken }: Granted): Tokens {
  return { "auth-token": idToken, "refresh-token": refreshToken };
}

async function providerOf({ api, target }: Link): Promise<{ client: OidcClient; settings: Message<"Settings"> }> {
  const settings = await api.call("settings.get", {});
  const { oidcConfig: oidc, dexConfig, url } = settings;
  if (!oidc && !dexConfig) throw new Failure("invalid", "the server is not configured for SSO");
  // Dex is behind the server itself, and so has its certificate.
  const options = oidc
    ? {
        issuer: oidc.issuer ?? "",
        clientId: oidc.cliClientID || oidc.clientID || "",
        trust: { insecure: target?.insecure },
      }
    : { issuer: `${url}/api/dex`, clientId: "argo-cd-cli", trust: { ca: target?.ca, insecure: target?.insecure } };
  return { settings, client: await OidcClient.discover(options) };
}

/** The address has been printed, so a machine with no browser needs no further word. */
function openBrowser(address: string): void {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawn(opener, [address], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
