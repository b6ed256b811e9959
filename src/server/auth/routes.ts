import type { Backend } from "../../operations/index.ts";
import { ApiError } from "../../wire/index.ts";
import { basePathOf, urlFor } from "../address.ts";
import { askedIn, type Page, type PageContext } from "../page.ts";
import { cookieIn, cookiesFor, sessionCookies, sessionIn } from "./cookies.ts";
import { isFromHere, tokenInHeaders } from "./credentials.ts";

/** Ties the provider's answer to the browser that was sent there. */
const PENDING = "bowline.login";

export const login: Page = async (context, backend) => {
  const url = ownUrl(context, backend);
  const wanted = context.req.query("return_url");
  const returnTo = wanted ? withinInstallation(wanted, url, backend) : `${url}/`;
  const { address, pending } = await backend.access.sso().begin({ callback: `${url}/auth/callback`, returnTo });
  return redirect(context, address, cookiesFor(PENDING, pending, askedIn(context), backend));
};

export const callback: Page = async (context, backend) => {
  const asked = askedIn(context);
  const answer = new URL(context.req.url).searchParams;
  const { session, returnTo } = await backend.access.sso().finish(answer, cookieIn(asked, PENDING));
  const cookies = [...sessionCookies(session, asked, backend), ...cookiesFor(PENDING, undefined, asked, backend)];
  return redirect(context, returnTo, cookies);
};

export const logout: Page = async (context, backend) => {
  const asked = askedIn(context);
  if (!isFromHere(asked, backend)) throw new ApiError("PermissionDenied", "a logout must come from this site");
  const explicit = tokenInHeaders(asked);
  const session = explicit ? { token: explicit } : sessionIn(asked);
  const home = urlFor(asked, backend) ?? basePathOf(backend);
  await backend.access.end(session);
  return redirect(context, backend.access.logoutUrl(session, home) || home, sessionCookies({}, asked, backend));
};

function ownUrl(context: PageContext, backend: Backend): string {
  const url = urlFor(askedIn(context), backend);
  if (!url) throw new ApiError("FailedPrecondition", "argocd-cm, url: must be set for a login by SSO");
  return url;
}

/** The address as a browser would resolve it, provided that it is below one of the installation's own. */
function withinInstallation(wanted: string, base: string, { plane }: Backend): string {
  const { origin, pathname, search, hash } = URL.canParse(wanted, base) ? new URL(wanted, base) : new URL("about:");
  const isOwn = plane.configuration.settings.urls.some((url) => `${origin}${pathname}/`.startsWith(`${url}/`));
  if (!isOwn) throw new ApiError("InvalidArgument", "return_url must be below the url of argocd-cm");
  return origin + pathname + search + hash;
}

function redirect(context: PageContext, address: string, cookies: string[]): Response {
  for (const cookie of cookies) context.header("set-cookie", cookie, { append: true });
  context.header("cache-control", "no-store");
  return context.redirect(address, 303);
}
