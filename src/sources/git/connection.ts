import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { httpUrl } from "../../base/download.ts";
import type { Credentials } from "../credentials.ts";
import { withScratch } from "../scratch.ts";
import { sshAddressOf } from "../urls.ts";
import { withSsh } from "./ssh.ts";

/** What one Git command needs to reach a server. Nothing secret is among its options. */
export type Connection = {
  options: string[];
  env: Record<string, string>;
  cwd?: string;
  /** Git would take what is meant for this server along to any that it is redirected to, so it follows no redirect. */
  staysPut?: boolean;
};

/** Lends the connection to `url`. Keys that Git can only read from files are in a private folder for that long. */
export async function withConnection<T>(
  url: string,
  credentials: Credentials,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  const ssh = sshAddressOf(url);
  if (ssh) return withSsh(ssh, credentials, (setup) => use({ options: [], ...setup }));
  const target = httpUrl(url);
  if (!target) return use({ options: [], env: {} });
  const { authorization } = await credentials.headersFor(url);
  const { ca, cert, key, insecure, proxy, noProxy = "" } = credentials.trustFor(target);
  const settings = {
    ...(authorization && { extraHeader: `Authorization: ${authorization}` }),
    ...(insecure && { sslVerify: "false" }),
    // With the `h`, it is the proxy that resolves the server's name, which may be known only on its side.
    ...(proxy && { proxy: proxy.replace(/^socks5:/i, "socks5h:") }),
  };
  const usual = keepingTls(target, credentials);
  if (proxy) Object.assign(usual.env, { no_proxy: noProxy, NO_PROXY: noProxy });
  const files = Object.entries({ sslCAInfo: ca, sslCert: cert, sslKey: key }).filter(([, text]) => text);
  if (files.length === 0) return use(configured(target, settings, usual));
  return withScratch(async (folder) => {
    for (const [name, text = ""] of files) await writeFile(join(folder, name), text, { mode: 0o600 });
    const paths = Object.fromEntries(files.map(([name]) => [name, join(folder, name)]));
    return use(configured(target, { ...settings, ...paths }, usual));
  });
}

/** Git would follow a redirect from https to http, and ask the user's credential helper for a password to send there. */
function keepingTls({ protocol }: URL, { trusted }: Credentials): Connection {
  if (protocol !== "https:") return { options: [], env: {} };
  // On a server this variable is set, and outranks any option. The policy `user` still allows the user's `insteadOf`.
  return trusted
    ? { options: [], env: { GIT_ALLOW_PROTOCOL: "https" } }
    : { options: ["-c", "protocol.http.allow=user"], env: {} };
}

/** The values reach Git in its environment, and hold for one origin whatever `insteadOf` makes of the address. */
function configured({ origin }: URL, settings: Record<string, string>, usual: Connection): Connection {
  const entries = Object.entries(settings);
  if (entries.length === 0) return usual;
  const options = entries.map(([name]) => `--config-env=http.${origin}/.${name}=BOWLINE_GIT_${name}`);
  return {
    options: [...usual.options, ...options, "-c", "http.followRedirects=false", "-c", "credential.helper="],
    env: { ...usual.env, ...Object.fromEntries(entries.map(([name, value]) => [`BOWLINE_GIT_${name}`, value])) },
    staysPut: true,
  };
}
