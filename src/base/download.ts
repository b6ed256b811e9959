import querystring from "node:querystring";
import { LRUCache } from "lru-cache";
import type { Dispatcher } from "undici";
import { codeOf, Failure, messageOf } from "./errors.ts";
import { type Json, parseJson } from "./json.ts";
import { checkLimit, type Limit, limits, pastLimit } from "./limits.ts";
import { obtain } from "./maps.ts";
import { decodeText } from "./text.ts";

export type DownloadOptions = {
  /** Sent to the URL's own origin only, never to one that it redirects to. */
  headers?: Record<string, string>;
  /** `total` is absent when the server does not announce it. */
  onProgress?: (received: number, total: number | undefined) => void;
  signal?: AbortSignal;
  /** For every address on the way, or for each by itself. */
  trust?: Trust | ((url: URL) => Trust);
};

/** How to connect. `ca`, `cert` and `key` are PEM. `ca` and `proxy` take the place of the system's. */
export type Trust = { ca?: string; insecure?: boolean; cert?: string; key?: string; proxy?: string; noProxy?: string };

export type ExchangeOptions = DownloadOptions & {
  method?: string;
  body?: string | Uint8Array;
};

/** `url` is where it came from, after any redirects. */
export type Answer = { url: string; status: number; headers: Dispatcher.ResponseData["headers"]; body: Uint8Array };

type Arrival = Dispatcher.ResponseData & { url: string };

type Request = ExchangeOptions & { redirects: "anywhere" | "same origin" | "never" };

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was cut",
  UND_ERR_SOCKET: "the connection was cut",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the connection was cut",
  ENOTFOUND: "no such host",
  EAI_AGAIN: "the host's name did not resolve",
};

/** The body at an HTTP or HTTPS URL, through the proxy that the environment names. */
export function download(url: string, options: DownloadOptions = {}): Promise<Uint8Array> {
  return reach(url, { ...options, redirects: "anywhere" }, async (response, shown) => {
    if (response.statusCode === 200) return read(response, shown, { ...options, limit: "downloadBytes" });
    await response.body.dump();
    throw refusal(response, shown);
  });
}

/** An API's answer, whatever its status. It comes from the URL's own origin, since another would get no credentials. */
export function exchange(url: string, options: ExchangeOptions = {}): Promise<Answer> {
  return reach(url, { ...options, redirects: "same origin" }, answerWithin({ ...options, limit: "answerBytes" }));
}

/** The same from a server that may send its reader elsewhere for large files. */
export function retrieve(url: string, options: ExchangeOptions = {}): Promise<Answer> {
  return reach(url, { ...options, redirects: "anywhere" }, answerWithin({ ...options, limit: "downloadBytes" }));
}

function answerWithin(
  options: DownloadOptions & { limit: Limit },
): (response: Arrival, shown: string) => Promise<Answer> {
  return async (response, shown) => {
    const { url, statusCode: status, headers } = response;
    return { url, status, headers, body: await read(response, shown, options) };
  };
}

export function jsonIn({ url, body }: Answer): Json {
  try {
    return parseJson(decodeText(body));
  } catch {
    throw new Failure("unavailable", `${shownUrl(new URL(url))}: the answer is not JSON`);
  }
}

const OF_ONE_CONNECTION = ["connection", "keep-alive", "transfer-encoding", "content-length"];

/** The same as `fetch` would give it, for libraries and proxies. A redirect is the answer, and is not followed. */
export function relay(url: string, options: ExchangeOptions = {}): Promise<Response> {
  return reach(url, { ...options, redirects: "never" }, async (response, shown) => {
    const body = await read(response, shown, { ...options, limit: "answerBytes" });
    const headers = Object.entries(response.headers)
      .filter(([name]) => !OF_ONE_CONNECTION.includes(name))
      .flatMap(([name, values = []]) => [values].flat().map((value): [string, string] => [name, value]));
    return new Response(body.length > 0 ? body : null, { status: response.statusCode, headers });
  });
}

async function reach<Result>(
  url: string,
  request: Request,
  take: (response: Arrival, shown: string) => Promise<Result>,
): Promise<Result> {
  const target = httpUrl(url);
  if (!target) throw new Failure("invalid", "cannot download from an address that is not an http or https URL");
  const shown = shownUrl(target);
  try {
    return await take(await follow(target, shown, request), shown);
  } catch (error) {
    request.signal?.throwIfAborted();
    if (error instanceof Failure) throw error;
    throw new Failure("unavailable", `${shown}: ${CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}`);
  }
}

/** The user, the password and the query may all be credentials. */
export function shownUrl({ origin, pathname }: URL): string {
  return origin + pathname;
}

export function httpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Whether going from one address to the other gives up TLS. */
export function isDowngrade(from: string, to: string): boolean {
  return httpUrl(from)?.protocol === "https:" && httpUrl(to)?.protocol === "http:";
}

export function unsafeRedirect(shown: string): Failure {
  return new Failure("refused", `${shown}: redirected to an address that is not https`);
}

/** Whether a status tells of the server's state, so that the same request may succeed later. */
export function isPassing(status: number): boolean {
  return status >= 500 || status === 408 || status === 429;
}

const agents = new LRUCache<string, Promise<Dispatcher>>({ max: 50 });

function agentFor(url: URL, trust: DownloadOptions["trust"] = {}): Promise<Dispatcher> {
  const { ca, insecure, cert, key, proxy, noProxy = "" } = typeof trust === "function" ? trust(url) : trust;
  const tls = { ...(ca && { ca }), ...(cert && { cert, key }), ...(insecure && { rejectUnauthorized: false }) };
  const options = { connect: tls, requestTls: tls, ...(proxy && { httpProxy: proxy, httpsProxy: proxy, noProxy }) };
  // In a split bundle, a CommonJS package has only a default export.
  const open = async (): Promise<Dispatcher> => new (await import("undici")).default.EnvHttpProxyAgent(options);
  return obtain(agents, JSON.stringify(options), open);
}

async function follow(first: URL, shown: string, request: Request): Promise<Arrival> {
  const { method = "GET", headers, body, trust, signal } = request;
  const silence = limits.downloadSilenceSeconds.value * 1000;
  let url = first;
  for (let hops = 0; hops <= limits.redirects.value; hops++) {
    const agent = await agentFor(url, trust);
    const sent = agent.request({
      method,
      origin: url.origin,
      path: url.pathname + url.search,
      headers: { "user-agent": "bowline", ...(url.origin === first.origin && (withUser(first, headers) ?? {})) },
      body,
      // A service may think for as long as its caller allows.
      headersTimeout: body !== undefined && signal ? 0 : silence,
      bodyTimeout: silence,
      signal,
    });
    const response = { ...(await sent), url: url.href };
    const { location } = response.headers;
    if (request.redirects === "never" || !REDIRECTS.has(response.statusCode) || typeof location !== "string")
      return response;
    // "See other" says that the request was carried out, so it must not be repeated.
    if (response.statusCode === 303 && method !== "GET") return response;
    await response.body.dump();
    const next = httpUrl(location, url);
    if (!next || isDowngrade(url.href, next.href)) throw unsafeRedirect(shown);
    if (request.redirects === "same origin" && next.origin !== first.origin) {
      throw new Failure("refused", `${shown}: redirected to ${next.origin}; check the address and the credentials`);
    }
    url = next;
  }
  throw pastLimit("redirects", shown);
}

function withUser({ username, password }: URL, headers: DownloadOptions["headers"]): DownloadOptions["headers"] {
  if (!username && !password) return headers;
  if (Object.keys(headers ?? {}).some((name) => name.toLowerCase() === "authorization")) return headers;
  const user = Buffer.from(querystring.unescape(`${username}:${password}`)).toString("base64");
  return { ...headers, authorization: `Basic ${user}` };
}

function refusal({ statusCode, statusText }: Dispatcher.ResponseData, shown: string): Failure {
  return new Failure(
    isPassing(statusCode) ? "unavailable" : "invalid",
    `${shown}: the server answered ${statusCode} ${statusText}`.trim(),
  );
}

async function read(
  { headers, body }: Dispatcher.ResponseData,
  shown: string,
  options: DownloadOptions & { limit: Limit },
): Promise<Buffer> {
  const total = Number(headers["content-length"]) || undefined;
  const chunks: Buffer[] = [];
  let received = 0;
  for await (const chunk of body) {
    received += chunk.length;
    checkLimit(options.limit, total ?? received, shown);
    chunks.push(chunk);
    options.onProgress?.(received, total);
  }
  return Buffer.concat(chunks);
}
