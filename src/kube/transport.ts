import { setMaxListeners } from "node:events";
import http from "node:http";
import https from "node:https";
import pLimit from "p-limit";
import type { WebSocket } from "ws";
import { codeOf, Failure, messageOf } from "../base/errors.ts";
import { redactUrls } from "../base/redact.ts";
import { serverAddress, withoutFinalSlash } from "../base/repository.ts";
import { retryAfter } from "../base/retry-after.ts";
import { tally } from "../base/telemetry.ts";
import { pause } from "../base/time.ts";
import { CONNECT_SECONDS, closeIdle, makeAgent, retire } from "./agents.ts";
import type { Connection } from "./connection.ts";
import { CredentialCache, type Credentials } from "./credentials.ts";
import { answerTo, type HttpRequest, NO_ANSWER, NO_CONNECTION } from "./exchange.ts";

const POOL_SIZE = 48;
const PATIENCE_SECONDS = 30;
const ATTEMPTS = 10;

/**
 * Authenticated HTTP to one API server, over kept-alive HTTP/1.1 connections. With HTTP/2, one dead connection would
 * stall every watch on it, and a hundred watches would block all requests.
 */
export class Transport {
  readonly server: string;
  readonly #url: URL;
  readonly #credentials: CredentialCache;
  readonly #closed = new AbortController();
  // An agent's own `maxSockets` does not count the connections that a proxy has yet to make.
  readonly #pool = pLimit(POOL_SIZE);
  #agent?: { cert?: string; made: Promise<http.Agent> };
  #timedOutAt = 0;

  constructor(private readonly connection: Connection) {
    this.server = withoutFinalSlash(redactUrls(connection.server));
    const address = serverAddress(this.server);
    if (!/^https?:/i.test(address) || !URL.canParse(address))
      throw new Failure("invalid", `the cluster's address "${this.server}" is not an https:// or http:// URL`);
    this.#url = new URL(address);
    this.#credentials = new CredentialCache(connection);
    setMaxListeners(0, this.#closed.signal);
  }

  /** How many requests, watches aside, are under way or waiting. */
  get load(): number {
    return this.#pool.activeCount + this.#pool.pendingCount;
  }

  /** Sends a request, and again if the server asks for that with Retry-After or turns down an expired credential. */
  async send(request: HttpRequest): Promise<http.IncomingMessage> {
    let patience = request.patienceSeconds ?? PATIENCE_SECONDS;
    let renewed = false;
    for (let attempt = 1; ; attempt++) {
      const credentials = await this.#credentials.get();
      const response = await this.#inTurn(request, credentials);
      const wait = busySeconds(response);
      if (response.statusCode === 401 && !renewed && this.#credentials.reject(credentials)) renewed = true;
      else if (wait === undefined || wait > patience || attempt >= ATTEMPTS) return response;
      response.resume();
      patience -= wait ?? 0;
      if (wait) await pause(wait * 1000, request.signal ?? this.#closed.signal);
    }
  }

  async webSocket(path: string, protocol: string, headers: http.OutgoingHttpHeaders): Promise<WebSocket> {
    const credentials = await this.#credentials.get();
    const [{ WebSocket }, agent] = await Promise.all([import("ws"), this.#agentFor(credentials)]);
    const options = {
      agent,
      headers: { ...headers, ...this.#authorization(credentials) },
      handshakeTimeout: CONNECT_SECONDS * 1000,
    };
    return new WebSocket(this.#url.href.replace(/\/$/, "") + path, protocol, options);
  }

  /** As in kubectl, credentials never travel in the clear. */
  #authorization({ authorization }: Credentials): { authorization?: string } {
    return this.#url.protocol === "https:" && authorization ? { authorization } : {};
  }

  unreachable(error: unknown): Failure {
    const cause = CAUSES[codeOf(error) ?? ""] ?? (messageOf(error) || codeOf(error));
    return new Failure("unavailable", `cannot reach the cluster at ${this.server}: ${redactUrls(cause ?? "")}`);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    (await this.#agent?.made.catch(() => undefined))?.destroy();
  }

  #inTurn(request: HttpRequest, credentials: Credentials): Promise<http.IncomingMessage> {
    if (request.streamSeconds) return this.#exchange(request, credentials);
    const queuedAt = Date.now();
    return new Promise((resolve, reject) => {
      this.#pool(async () => {
        // Otherwise each poolful of waiting requests would sit out a timeout of its own.
        if (this.#timedOutAt > queuedAt) throw this.unreachable(NO_CONNECTION);
        const response = await this.#exchange(request, credentials);
        resolve(response);
        if (!response.closed) await new Promise((free) => response.on("close", free));
      }).catch(reject);
    });
  }

  async #exchange(request: HttpRequest, credentials: Credentials): Promise<http.IncomingMessage> {
    const agent = await this.#agentFor(credentials);
    if (this.#closed.signal.aborted) throw this.unreachable("the connection was closed");
    const { method, path, signal } = request;
    if (method !== "GET" && !/[?&]dryRun=All/.test(path)) this.connection.checkWrite?.();
    const secure = this.#url.protocol === "https:";
    const outgoing = (secure ? https : http).request(this.#url, {
      method,
      path: this.#url.pathname.replace(/\/$/, "") + path,
      headers: { ...request.headers, ...this.#authorization(credentials) },
      timeout: CONNECT_SECONDS * 1000,
      agent,
      signal,
    });
    try {
      const answer = await answerTo(outgoing, request);
      tally("cluster request", { host: this.#url.host, method, code: String(answer.statusCode) });
      return answer;
    } catch (error) {
      // The server may close an idle connection just as it is taken from the pool.
      const stale = outgoing.reusedSocket && ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");
      if (stale && isRepeatable(request)) return this.#exchange(request, credentials);
      // Whatever silenced this connection may have done the same to those that wait to be used.
      if (error === NO_ANSWER) closeIdle(agent);
      if (error === NO_CONNECTION) this.#timedOutAt = Date.now();
      throw this.unreachable(error);
    }
  }

  #agentFor(credentials: Credentials): Promise<http.Agent> {
    if (!this.#agent || this.#agent.cert !== credentials.cert) {
      this.#agent?.made.then(retire, () => {});
      this.#agent = { cert: credentials.cert, made: makeAgent(this.#url, this.connection, credentials) };
    }
    return this.#agent.made;
  }
}

const UNTRUSTED = "its certificate is not signed by a trusted certificate authority";
const CAUSES: Record<string, string> = {
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was cut",
  ENOTFOUND: "no such host",
  EPROTO: "the TLS handshake failed",
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
};

/** The seconds after which a server that is busy wants to be asked again. */
export function busySeconds({ statusCode = 0, headers }: http.IncomingMessage): number | undefined {
  const wait = statusCode === 429 || statusCode >= 500 ? retryAfter(headers) : undefined;
  return wait && wait / 1000;
}

/** Whether it does no harm if the server gets a request twice. A JSON patch names list items by their position. */
function isRepeatable({ method, headers }: HttpRequest): boolean {
  return method !== "POST" && headers["content-type"] !== "application/json-patch+json";
}
