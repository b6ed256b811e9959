import { sign } from "node:crypto";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { digest } from "../base/digest.ts";
import { Failure } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { type Api, route } from "./api.ts";
import type { GitHubApp } from "./forge.ts";
import { addressOf } from "./http.ts";
import { unlessLimited } from "./rate-limits.ts";

// A token lasts an hour, and must outlast the listing that starts with it.
const tokens = new LRUCache<string, string>({ max: 1000, ttl: 30 * 60_000 });

const installation = z.object({ id: z.int() });

type Installation = { address: string; owner: string; connect(token: string): Api };

/** A token of the App's installation: the one that its Secret names, or else the one on `owner`. */
export async function installationToken(app: GitHubApp, { address, owner, connect }: Installation): Promise<string> {
  const key = digest([address, app.id, app.installationId || owner, app.privateKey]);
  const known = tokens.get(key);
  if (known) return known;
  // The App signs anew each time, so its requests' headers do not tell that it is the one that was told to rest.
  const client = digest([address, app.id, app.privateKey]);
  const token = await unlessLimited(client, addressOf(address), () => newToken(connect(appToken(app)), app, owner));
  tokens.set(key, token);
  return token;
}

async function newToken(api: Api, app: GitHubApp, owner: string): Promise<string> {
  const id = app.installationId || (await installationOn(api, owner));
  if (!id) throw new Failure("invalid", `GitHub App ${app.id} is not installed on ${owner}`);
  const path = route`app/installations/${id}/access_tokens`;
  return (await api.send("POST", path, {}, z.object({ token: z.string().min(1) }))).token;
}

async function installationOn(api: Api, owner: string): Promise<number | undefined> {
  const onOrganization = await api.find(route`orgs/${owner}/installation`, installation);
  return (onOrganization ?? (await api.find(route`users/${owner}/installation`, installation)))?.id;
}

function appToken({ id, privateKey }: GitHubApp): string {
  const encode = (part: JsonObject): string => Buffer.from(JSON.stringify(part)).toString("base64url");
  // GitHub allows ten minutes, and advises starting a minute early in case the clocks differ.
  const iat = Math.floor(Date.now() / 1000) - 60;
  const claims = `${encode({ alg: "RS256", typ: "JWT" })}.${encode({ iat, exp: iat + 600, iss: String(id) })}`;
  try {
    return `${claims}.${sign("sha256", Buffer.from(claims), privateKey).toString("base64url")}`;
  } catch {
    throw new Failure("invalid", `the private key of GitHub App ${id} is not an RSA key in PEM`);
  }
}
