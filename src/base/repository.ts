const WITH_SCHEME = /^(?:https?|ssh|git|git\+ssh|file):\/\/(?:[^/]*@)?([^/]*)(.*)$/s;
// Repositories in the wild also spell the scp form with a slash where the colon belongs.
const SCP = /^(?:[^@/]+@([^:/]+)[:/]|([^:/]+):)(.*)$/s;

/**
 * An address, or a pattern or prefix of addresses, as projects and credentials compare it. Letter case, a final `.git`
 * and the choice between `ssh://` and the scp form do not count. The transport and the user do: a right to one way
 * into a repository is no right to another.
 */
export function normalAddress(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^([^/:@]*@[^/:@]*):/, "$1/")
    .replace(/^(ssh:\/\/[^/:[]*):(?=[a-z_~])/, "$1/")
    .replace(/^ssh:\/\//, "")
    .replace(/\.git$/, "");
}

/** The same without a needless slash, a default port or the user of HTTP, none of which may lead past a rule. */
export function plainAddress(url: string): string {
  return normalAddress(
    withoutFinalSlash(url.trim())
      .replace(/^(https?:\/\/)[^/]*@/i, "$1")
      .replace(/^([^/]*\/\/[^/]+?)\.?(?::0*(?:22|80|443))?\//, "$1/"),
  ).replace(/(?<![:/])\/{2,}/, "/");
}

/** What a server may read past: dot segments, a doubled slash, a query, or the escape of a character that needs none. */
const ROUNDABOUT = /[/:]\.{1,2}(\/|$)|\/\.git\/*$|[^:]\/\/|[?#\\]|%(2[5d-f]|3\d|[4-7][\da-f])/i;

/** Whether an address could lead elsewhere than it seems to, so that no pattern or prefix can vouch for it. */
export function isRoundabout(url: string): boolean {
  const plain = url
    .trim()
    .replace(/^file:\/\//i, "")
    // GitLab's API names a project by its path, with the slashes escaped.
    .replace(/(?<=\/api\/v4\/projects\/)[^/]+/, (project) => project.replace(/%2f/gi, "/"))
    // Over SSH, a second slash after the host makes the path absolute.
    .replace(/^(ssh:\/\/[^/]+\/)\//i, "$1");
  return ROUNDABOUT.test(plain.replace(/^(https?:\/\/)[\w.%+~-]+@/i, "$1"));
}

/** Whether two addresses lead to the same content, over whichever transport. Never grounds for access. */
export function sameRepository(a: string, b: string): boolean {
  return identityOf(a) === identityOf(b);
}

function identityOf(url: string): string {
  const text = url.trim().toLowerCase();
  const [, host, path] = WITH_SCHEME.exec(text) ?? [];
  const scp = host === undefined ? SCP.exec(text) : null;
  const address = scp ? `${scp[1] ?? scp[2]}/${scp[3]}` : `${host?.replace(/:(22|80|443)$/, "") ?? ""}${path ?? text}`;
  return address.replace(/\/+/g, "/").replace(/\/?(\.git)?\/?$/, "");
}

/** Without the look behind, a long run of slashes would be searched again from each of them. */
export function withoutFinalSlash(address: string): string {
  return address.replace(/(?<!\/)\/+$/, "");
}

/** An API server's address. Like kubectl, Argo CD takes a bare host for an https one. */
export function serverAddress(server: string): string {
  return server.includes("://") ? server : `https://${server}`;
}

export function isOci(url: string): boolean {
  return url.startsWith("oci://");
}

/** The name in a chart dependency's `@NAME` or `alias:NAME`. */
export function aliasIn(repository: string): string | undefined {
  return /^(?:@|alias:)(.*)$/s.exec(repository)?.[1];
}

/** The host and the path of an address in any form, as they are written. The port of SSH says nothing of that of HTTPS. */
export function placeOf(url: string): { host: string; path: string } {
  const [, host, path = ""] = WITH_SCHEME.exec(url) ?? [];
  if (host !== undefined)
    return { host: url.startsWith("http") ? host : host.replace(/:\d+$/, ""), path: path.slice(1) };
  const scp = SCP.exec(url);
  return { host: scp?.[1] ?? scp?.[2] ?? "", path: scp?.[3] ?? url };
}

/** `owner/repository` */
export function fullNameOf(url: string): string {
  return withoutFinalSlash(placeOf(url).path)
    .replace(/\.git$/, "")
    .split("/")
    .slice(0, 2)
    .join("/");
}
