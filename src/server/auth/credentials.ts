import { type Backend, type Credentials, isPublic } from "../../operations/index.ts";
import { ApiError, type MethodName } from "../../wire/index.ts";
import { hostOf } from "../address.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import { sessionCookies, sessionIn } from "./cookies.ts";

type Asked = Pick<Exchange, "request">;

/** A call's token: from its headers, or else from its cookies, which are renewed when they near their end. */
export async function credentialsOf(name: MethodName, exchange: Exchange, backend: Backend): Promise<Credentials> {
  const explicit = tokenInHeaders(exchange);
  if (explicit) return { token: explicit };
  if (exchange.request.method !== "GET") checkDeliberate(exchange, backend);
  const session = sessionIn(exchange);
  const renewed = await backend.access.resume(session).catch((error) => {
    // A provider that is down must not keep a local account from logging in.
    if (isPublic(name)) return undefined;
    throw error;
  });
  if (renewed) exchange.response.setHeader("set-cookie", sessionCookies(renewed, exchange, backend));
  return renewed ?? session;
}

export function tokenInHeaders(asked: Asked): string | undefined {
  const bearer = /^Bearer +([^\s.]+\.[^\s.]+\.\S*)$/i.exec(headerOf(asked, "authorization") ?? "")?.[1];
  return headerOf(asked, "token") ?? bearer;
}

/** A browser adds its cookies to a request that another site's page has made. Such a page cannot get past these two. */
function checkDeliberate(asked: Asked, backend: Backend): void {
  if (!isFromHere(asked, backend))
    throw new ApiError("PermissionDenied", "a write without a token header must come from this site");
  if (!/^application\/(json|grpc)\b/i.test(headerOf(asked, "content-type") ?? "") && isFromBrowser(asked))
    throw new ApiError("InvalidArgument", "a write without a token header needs Content-Type: application/json");
}

function isFromBrowser(asked: Asked): boolean {
  return ["cookie", "origin", "sec-fetch-site"].some((name) => headerOf(asked, name));
}

/** A program sends neither header. */
export function isFromHere(asked: Asked, { plane }: Backend): boolean {
  const [site, origin] = [headerOf(asked, "sec-fetch-site"), headerOf(asked, "origin")];
  if (site) return site === "same-origin" || site === "none";
  if (!origin) return true;
  const hosts = [hostOf(asked), ...plane.configuration.settings.urls.map((url) => new URL(url).host)];
  return URL.canParse(origin) && hosts.includes(new URL(origin).host);
}
