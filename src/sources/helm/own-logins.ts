import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf, Failure } from "../../base/errors.ts";
import { fieldsOf, isObject, type Json } from "../../base/json.ts";
import { listAt, stringAt, valueAt } from "../../base/objects/index.ts";
import { onPath, run } from "../../base/programs/index.ts";
import { decodeText } from "../../base/text.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import type { RepositoryAccess } from "../../model/index.ts";
import type { Access } from "../credentials.ts";
import { IDENTITY_TOKEN_USER } from "../oci/registry.ts";
import { shownUrl } from "../urls.ts";

// With no server there are no repository Secrets. What the user has logged in to with Helm or Docker takes their place.

const DOCKER_HUB = /^(index\.|registry-1\.)?docker\.io$/;

/** The address that `helm repo add` has given this name. */
export async function ownHelmAddress(name: string): Promise<string | undefined> {
  return stringAt(await helmEntry("name", name), "url");
}

/** The options that `helm repo add` was given for this address. */
export async function ownHelmRepository(url: string): Promise<Access | undefined> {
  const entry = await helmEntry("url", url);
  if (!entry) return undefined;
  const pem = async (key: string): Promise<string | undefined> => {
    const path = stringAt(entry, key);
    if (!path) return undefined;
    return readFile(path, "utf8").catch((error: unknown) => {
      const cause = `cannot read ${path} (${codeOf(error)}), its ${key} from "helm repo add"`;
      throw new Failure("invalid", `${shownUrl(url)}: ${cause}`);
    });
  };
  return {
    username: stringAt(entry, "username"),
    password: stringAt(entry, "password"),
    ca: await pem("caFile"),
    tlsClientCertData: await pem("certFile"),
    tlsClientCertKey: await pem("keyFile"),
    insecure: valueAt(entry, "insecure_skip_tls_verify") === true,
    passCredentials: valueAt(entry, "pass_credentials_all") === true,
  };
}

async function helmEntry(by: "url" | "name", wanted: string): Promise<Json | undefined> {
  const file = await documentAt(process.env.HELM_REPOSITORY_CONFIG || helmFile("repositories.yaml"));
  return listAt(file, "repositories").find((each) => stringAt(each, by)?.replace(/\/$/, "") === wanted);
}

/** What `helm registry login`, or else `docker login`, has stored for a registry. */
export async function ownRegistryLogin(host: string): Promise<RepositoryAccess | undefined> {
  const { HELM_REGISTRY_CONFIG, DOCKER_CONFIG } = process.env;
  const files = [
    HELM_REGISTRY_CONFIG || helmFile("registry/config.json"),
    join(DOCKER_CONFIG || join(homedir(), ".docker"), "config.json"),
  ];
  for (const file of files) {
    const login = await loginIn(await documentAt(file), host);
    if (login) return login;
  }
}

async function loginIn(config: Json, host: string): Promise<RepositoryAccess | undefined> {
  const entryIn = (name: string): [string, Json] | undefined => {
    const map = valueAt(config, name);
    return fieldsOf(isObject(map) ? map : {}).find(([key]) => {
      const named = key.replace(/^https?:\/\/|\/.*/g, "");
      return named === host || (DOCKER_HUB.test(named) && DOCKER_HUB.test(host));
    });
  };
  const [helper, stored] = [entryIn("credHelpers"), entryIn("auths")];
  if (helper) return askHelper(String(helper[1]), helper[0]);
  const identityToken = stringAt(stored?.[1], "identitytoken");
  if (identityToken) return { username: IDENTITY_TOKEN_USER, password: identityToken };
  const plain = Buffer.from(stringAt(stored?.[1], "auth") ?? "", "base64").toString();
  const [, username, password] = /^(.*?):(.+)$/s.exec(plain) ?? [];
  if (password) return { username, password };
  const store = stringAt(config, "credsStore");
  return stored && store ? askHelper(store, stored[0]) : undefined;
}

/** A helper that is absent, or knows no login, leaves the registry to be asked without one. */
async function askHelper(name: string, server: string): Promise<RepositoryAccess | undefined> {
  const [path] = onPath(`docker-credential-${name}`);
  if (!path) return undefined;
  const result = await run(path, ["get"], { input: server, env: process.env });
  if (result.exitCode !== 0) return undefined;
  const answer = parseYaml(decodeText(result.stdout), `the answer of ${path}`);
  return { username: stringAt(answer, "Username"), password: stringAt(answer, "Secret") };
}

function helmFile(name: string): string {
  const { HELM_CONFIG_HOME, XDG_CONFIG_HOME } = process.env;
  const usual = process.platform === "darwin" ? "Library/Preferences" : ".config";
  return join(HELM_CONFIG_HOME || join(XDG_CONFIG_HOME || join(homedir(), usual), "helm"), name);
}

async function documentAt(path: string): Promise<Json> {
  const bytes = await readFile(path).catch(() => undefined);
  return bytes ? parseYaml(decodeText(bytes), path) : null;
}
