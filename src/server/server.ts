import type { SecureContextOptions } from "node:tls";
import { getRequestListener } from "@hono/node-server";
import { messageOf } from "../base/errors.ts";
import type { Backend } from "../operations/index.ts";
import { hostOf, isSecure, rootPathOf } from "./address.ts";
import { configureDex } from "./auth/dex-config.ts";
import { Calls } from "./calls.ts";
import { followCertificate } from "./certificate.ts";
import type { Exchange } from "./exchange.ts";
import { isGrpc, serveGrpc } from "./grpc.ts";
import { pages } from "./pages.ts";
import { openPort, type Port } from "./port.ts";
import { isRest, serveRest } from "./rest.ts";

/** It listens at once, so that a probe can tell "starting" from "dead", and answers the rest once it is given a backend. */
export type Server = Port & { serve(backend: Backend): Promise<void> };

type Handler = (exchange: Exchange) => Promise<void> | void;

export async function startServer(options: { listen: string; plaintext?: boolean; dex?: string }): Promise<Server> {
  let tls = (): SecureContextOptions | undefined => undefined;
  let handler: Handler = (exchange) => say(exchange, 503, "starting");
  const port = await openPort(options.listen, {
    tls: () => tls(),
    handle(request, response) {
      const handle = (): unknown => handler(exchangeOf(request, response));
      // A pipelined request waits for its turn on the connection. Until then, it would not hear that the client has gone.
      if (response.socket === null) response.once("socket", handle);
      else handle();
    },
  });
  return {
    ...port,
    async serve(backend) {
      const plaintext = options.plaintext || backend.plane.configuration.params.server.plaintext;
      if (!plaintext) tls = await followCertificate(backend);
      if (options.dex) configureDex(backend, options.dex);
      const route = router(backend, { plaintext });
      handler = (exchange) =>
        route(exchange).catch((error) => {
          backend.log.error({ path: exchange.path }, messageOf(error));
          exchange.response.destroy();
        });
    },
  };
}

function exchangeOf(request: Exchange["request"], response: Exchange["response"]): Exchange {
  const ended = new AbortController();
  response.once("close", () => ended.abort()).on("error", () => {});
  const [, path = "", query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
  return { request, response, path, query: new URLSearchParams(query), signal: ended.signal };
}

function router(backend: Backend, { plaintext }: { plaintext: boolean }): (exchange: Exchange) => Promise<void> {
  const calls = new Calls(backend);
  const servePage = getRequestListener(pages(backend).fetch, { overrideGlobalObjects: false });
  return async (whole) => {
    const { request, response } = whole;
    const root = rootPathOf(backend);
    const isBelow = whole.path === root || whole.path.startsWith(`${root}/`);
    const exchange = isBelow ? { ...whole, path: whole.path.slice(root.length) || "/" } : whole;
    response.setHeader("x-content-type-options", "nosniff");
    if (exchange.path === "/healthz") return say(exchange, 200, "ok");
    if (!plaintext && !isSecure(exchange)) {
      response.setHeader("location", `https://${hostOf(exchange)}${request.url}`);
      return say(exchange, 307, "this server wants TLS");
    }
    // gRPC itself cannot be given a prefix.
    if (isGrpc(exchange)) return serveGrpc(exchange, calls);
    if (!isBelow) return say(exchange, 404, `this server is under ${root}`);
    if (isRest(exchange)) return serveRest(exchange, calls);
    request.url = request.url?.slice(root.length).replace(/^\/?/, "/") ?? "/";
    await servePage(request, response);
  };
}

function say({ response }: Exchange, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" });
  response.end(`${text}\n`);
}
