import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { getProxyForUrl } from "proxy-from-env";
import { withoutFinalSlash } from "../base/repository.ts";
import { type Carrier, CONNECT_MILLISECONDS, originOf, type Target, tlsOf } from "./target.ts";

/** The proxy that the environment names for a server. As in Go, this machine needs none. */
export function proxyFor(target: Target): string {
  const origin = originOf(target);
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(origin.hostname) ? "" : getProxyForUrl(origin.href);
}

/** gRPC-web, which is plain HTTP/1.1 to whatever lies between. */
export function grpcWebCarrier(target: Target): Carrier {
  const [origin, agent] = [originOf(target), agentFor(target)];
  const prefix = withoutFinalSlash(target.rootPath?.replace(/^\/*/, "/") ?? "");
  return {
    async post(path, headers, body, signal) {
      const request = (target.plaintext ? http : https).request(new URL(prefix + path, origin), {
        method: "POST",
        headers: { ...headers, "content-type": "application/grpc-web+proto", "content-length": body.length },
        agent: await agent,
        signal,
      });
      request.once("socket", (socket) => {
        const giveUp = (): unknown => socket.connecting && request.destroy(new Error("no answer"));
        setTimeout(giveUp, CONNECT_MILLISECONDS).unref();
      });
      request.on("error", () => {}).end(body);
      const [response] = (await once(request, "response")) as [http.IncomingMessage];
      return { status: response.statusCode ?? 0, headers: response.headers, body: response, trailers: () => ({}) };
    },
    close: () => void agent.then((made) => made.destroy()),
  };
}

async function agentFor(target: Target): Promise<http.Agent> {
  const [options, proxy] = [{ ...tlsOf(target), keepAlive: true }, proxyFor(target)];
  if (!proxy) return new (target.plaintext ? http : https).Agent(options);
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  return new (target.plaintext ? HttpProxyAgent : HttpsProxyAgent)({ ...options, proxy });
}
