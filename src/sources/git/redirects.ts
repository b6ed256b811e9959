import { httpUrl, isDowngrade, relay, unsafeRedirect } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { withoutFinalSlash } from "../../base/repository.ts";
import type { Credentials } from "../credentials.ts";
import { checkAddress, shownUrl } from "../urls.ts";

const DISCOVERY = "/info/refs?service=git-upload-pack";

/** The address that a repository's server redirects to. Git does not tell it without going there. */
export async function movedTo(url: string, credentials: Credentials): Promise<string> {
  const asked = new URL(withoutFinalSlash(url) + DISCOVERY);
  // Some forges speak Git's protocol only to a client that says it is Git.
  const headers = { ...(await credentials.headersFor(url)), "user-agent": "git/2 (bowline)" };
  const answer = await relay(asked.href, { headers, trust: credentials.trustFor }).catch(() => undefined);
  const location = answer?.headers.get("location");
  const next = location ? httpUrl(location, asked) : undefined;
  if (!next?.href.endsWith(DISCOVERY))
    throw new Failure("unavailable", `${shownUrl(url)}: the server redirects, but not to a repository`);
  if (isDowngrade(url, next.href)) throw unsafeRedirect(shownUrl(url));
  checkAddress(next.href);
  return next.href.slice(0, -DISCOVERY.length);
}
