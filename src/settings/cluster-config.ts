import * as z from "zod";
import { Failure } from "../base/errors.ts";
import { isObject, type Json, parseJson } from "../base/json.ts";
import { serverAddress } from "../base/repository.ts";
import type { Connection } from "../kube/index.ts";
import { IN_CLUSTER, read } from "../model/index.ts";
import { decodeBase64 } from "./secrets.ts";
import type { Values } from "./values.ts";

const text = z.string().optional();
const flag = z.boolean().optional();
const base64 = z
  .string()
  .regex(/^[A-Za-z0-9+/=\r\n]*$/, "must be in base64")
  .optional();

/** Argo CD reads this JSON as Go does, where the case of a field's name does not count. */
function anyCase<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const respell = (given: unknown): unknown =>
    isObject(given)
      ? Object.fromEntries(
          Object.entries(given).map(([key, value]) => [names.get(key.toLowerCase()) ?? key, value ?? undefined]),
        )
      : given;
  return z.preprocess(respell, z.object(shape));
}

const configSchema = anyCase({
  bearerToken: text,
  username: text,
  password: text,
  proxyUrl: text,
  disableCompression: flag,
  tlsClientConfig: anyCase({
    insecure: flag,
    serverName: text,
    caData: base64,
    certData: base64,
    keyData: base64,
  }).optional(),
  execProviderConfig: anyCase({
    command: z.string(),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string()).optional(),
    apiVersion: text,
    installHint: text,
    provideClusterInfo: flag,
    config: z.json().optional(),
  }).optional(),
  awsAuthConfig: anyCase({ clusterName: text, roleARN: text, profile: text }).optional(),
});

type Config = z.infer<typeof configSchema>;

export function clusterConfigIn(values: Values): Config {
  const place = values.place("config");
  return read(configSchema, jsonIn(values.text("config") ?? "{}", place) ?? {}, place).value;
}

/** How a cluster Secret's `config` reaches `server`. Undefined stands for the control plane's own connection. */
export function connectionOf(server: string, values: Values): Connection | undefined {
  const place = values.place("config");
  const config = clusterConfigIn(values);
  const { bearerToken, username = "", password = "", tlsClientConfig: tls = {} } = config;
  const login = { token: bearerToken || undefined, basic: username || password ? { username, password } : undefined };
  if (server === IN_CLUSTER.server) return login.token || login.basic ? { server, ...login } : undefined;

  const address = serverAddress(server);
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new Failure("invalid", `${values.place("server")}: must be the address of an API server`);
  const pem = (data: string | undefined): string | undefined => (data ? decodeBase64(data) : undefined);
  const exec = execOf(config, place);
  return {
    server: address,
    ca: pem(tls.caData),
    cert: pem(tls.certData),
    key: pem(tls.keyData),
    insecure: tls.insecure,
    serverName: tls.serverName || undefined,
    proxyUrl: proxyOf(config, place),
    ...(exec ? { exec } : login),
  };
}

function jsonIn(text: string, place: string): Json {
  try {
    return parseJson(text);
  } catch {
    // The parser's own message quotes the text.
    throw new Failure("invalid", `${place}: is not JSON`);
  }
}

function execOf({ awsAuthConfig, execProviderConfig }: Config, place: string): Connection["exec"] {
  if (awsAuthConfig) {
    const { clusterName, roleARN = "", profile = "" } = awsAuthConfig;
    if (!clusterName) throw new Failure("invalid", `${place}: awsAuthConfig needs a clusterName`);
    const args = ["aws", `--cluster-name=${clusterName}`, `--role-arn=${roleARN}`, `--profile=${profile}`];
    return { command: "argocd-k8s-auth", args };
  }
  if (!execProviderConfig) return undefined;
  const { config, ...exec } = execProviderConfig;
  if (config && exec.provideClusterInfo) {
    throw new Failure("unsupported", `${place}: bowline does not pass execProviderConfig.config to the provider`);
  }
  return exec;
}

function proxyOf({ proxyUrl }: Config, place: string): string | undefined {
  if (!proxyUrl) return undefined;
  if (/^(https?|socks5):\/\//.test(proxyUrl) && URL.canParse(proxyUrl)) return proxyUrl;
  throw new Failure("invalid", `${place}: proxyUrl must be an http, https or socks5 address`);
}
