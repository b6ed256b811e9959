import { Failure } from "../base/errors.ts";
import { checkLimit } from "../base/limits.ts";
import { redactUrls } from "../base/redact.ts";

export type SshAddress = { user?: string; host: string; port?: string; path: string };

/** Whether two URLs have one scheme, host and port. */
export function sameOrigin(a: string, b: string): boolean {
  const [first, second] = [a, b].map((url) => (URL.canParse(url) ? new URL(url).origin : "null"));
  return first === second && first !== "null";
}

/** The same, for addresses over SSH too. */
export function sameHost(a: string, b: string): boolean {
  const [first, second] = [a, b].map(sshAddressOf);
  if (!first || !second) return sameOrigin(a, b);
  return first.host === second.host && (first.port ?? "22") === (second.port ?? "22");
}

export function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).host : url.replace(/[:/].*/s, "");
}

/** The parts of `ssh://user@host:port/path` or `user@host:path`. */
export function sshAddressOf(url: string): SshAddress | undefined {
  const full = /^(?:git\+)?ssh:\/\/(?:(?<user>[^/]+)@)?(?<host>\[[^\]/]+\]|[^/:]+)(?::(?<port>\d+))?(?<path>\/.*)$/is;
  const short = /^(?:(?<user>[^/:]+)@)?(?<host>[^/:]+):(?![/][/]|:)(?<path>.*)$/;
  const { user, host, port, path } = (full.exec(url) ?? short.exec(url))?.groups ?? {};
  return host && path ? { user, host: host.replace(/^\[|\]$/g, "").toLowerCase(), port, path } : undefined;
}

/** Whether Git would read an address from this machine's disk: a `file://` URL, or one with no colon before a slash. */
export function isLocal(url: string): boolean {
  return /^file:/i.test(url) || !/^[^/]*:/.test(url);
}

/** An address without the parts that may be credentials. */
export function shownUrl(url: string): string {
  return redactUrls(url).replace(/\?.*/s, "");
}

/** Refuses an address that cannot be fetched, or not without showing a password on a command line. */
export function checkAddress(url: string): void {
  checkLimit("addressBytes", url.length, "an address");
  if (url === "" || url.startsWith("-") || /[\0\n]/.test(url)) {
    throw new Failure("invalid", `${JSON.stringify(redactUrls(url))} is not a repository's address`);
  }
  if (/^[a-z+]+:\/\/(?:[^/]*:[^/]*|[^/:[]+:(?!\d+\/).*)@/i.test(url)) {
    throw new Failure("unsupported", `${redactUrls(url)}: bowline does not take credentials in a repository's address`);
  }
}
