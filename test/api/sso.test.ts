import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { generateKeyPair } from "jose";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { stringifyYaml } from "../../src/base/yaml/index.ts";
import { tempFolder } from "../support/git.ts";
import { browser, startProvider } from "../support/identity.ts";
import { client, eventually, ownInstallation, sharedInstallation } from "../support/installation.ts";

const rbac = { "policy.csv": "g, admins, role:admin" };
const installation = sharedInstallation({ rbac, secrets: { "oidc.clientSecret": "canary-secret" } });
const home = ({ server } = installation) => `http://${server}`;
const now = () => Math.floor(Date.now() / 1000);

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

let cliPort: number;
const cliClient = (id) => ({
  client_id: id,
  token_endpoint_auth_method: "none",
  redirect_uris: [`http://localhost:${cliPort}/auth/callback`],
});

/** Starts a provider, and makes it the installation's. */
async function useProvider(oidc = {}, configuration = {}) {
  const web = { client_id: "web", client_secret: "canary-secret", redirect_uris: [`${home()}/auth/callback`] };
  const provider = await startProvider({ clients: [web, cliClient("cli")], ...configuration });
  onTestFinished(provider.stop);
  const { issuer, ca: rootCA } = provider;
  const config = { issuer, clientID: "web", clientSecret: "$oidc.clientSecret", cliClientID: "cli", rootCA, ...oidc };
  await installation.configure("argocd-cm", { url: home(), "oidc.config": stringifyYaml(config) });
  await eventually(async () => (await installation.as().call("settings.get", {})).oidcConfig?.issuer).toBe(issuer);
  return provider;
}

async function loggedIn(provider, at = installation) {
  const user = browser(provider);
  await user.visit(`${home(at)}/auth/login`);
  return { ...user, whoAmI: async () => JSON.parse((await user.request(`${home(at)}/api/v1/session/userinfo`)).text) };
}

/** Runs `login --sso`, and returns the file of contexts that it has written. */
async function loggedInByCli(provider, { server } = installation) {
  const folder = tempFolder({ "ca.crt": provider.ca });
  const [config, env] = [
    join(folder, "config"),
    { NODE_EXTRA_CA_CERTS: `${folder}/ca.crt`, SSL_CERT_FILE: `${folder}/ca.crt` },
  ];
  const flags = `--sso --sso-port ${cliPort} --sso-launch-browser=false --plaintext --skip-test-tls`;
  const login = client(`login ${server} ${flags} --config ${config}`, { env });
  const address = () => /http\S+code_challenge[^\s']+/.exec(login.output.stdout)?.[0];
  await eventually(() => address() ?? login.output.stderr).toMatch(/^http/);
  await eventually(() =>
    browser(provider)
      .visit(address())
      .catch(() => {}),
  ).toMatchObject({ status: 200 });
  expect(await login).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("'user@example.com' logged in") });
  return { config, run: (line) => client(`${line} --config ${config}`, { env }) };
}

beforeAll(async () => {
  cliPort = await freePort();
});

describe("a browser", () => {
  test("logs in with PKCE, comes back to its page, and has the rights of its groups until it logs out", async () => {
    const user = browser(await useProvider());
    const page = await user.visit(`${home()}/auth/login?return_url=${encodeURIComponent("/api/v1/projects?a=b")}`);
    expect([page.url, JSON.parse(page.text).items.length]).toEqual([`${home()}/api/v1/projects?a=b`, 1]);
    const token = user.cookies.get("argocd.token");
    await user.request(`${home()}/auth/logout`);
    expect([...user.cookies.keys()].filter((name) => /^(argocd|bowline)\./.test(name))).toEqual([]);
    await expect(installation.as(token).call("projects.list", {})).rejects.toThrow("revoked");
    expect(JSON.stringify([await installation.api.call("settings.get", {}), installation.log()])).not.toContain(
      "canary",
    );
  });

  test("that ends its session by the API cannot have it renewed from a copy of its cookies", async () => {
    const user = await loggedIn(await useProvider({ refreshTokenThreshold: "2h" }));
    const request = { token: "", headers: { cookie: [...user.cookies].map((each) => each.join("=")).join("; ") } };
    expect((await installation.http("/api/v1/projects", request)).status).toBe(200);
    await installation.http("/api/v1/session", { ...request, method: "DELETE" });
    await eventually(async () =>
      (await installation.http("/api/v1/projects", request)).headers.get("set-cookie"),
    ).toBeNull();
  });

  test("logs out at the provider too, even with an ID token that has expired", async () => {
    const logoutURL = "https://id.example.com/end?id_token_hint={{token}}";
    const provider = await useProvider({ logoutURL });
    const expired = await provider.sign({ iss: provider.issuer, aud: "web", sub: "user", exp: now() - 600 });
    const onward = async (token) => {
      const user = browser(provider);
      user.cookies.set("argocd.token", token);
      return (await user.request(`${home()}/auth/logout`)).location;
    };
    expect(await onward(expired)).toBe(logoutURL.replace("{{token}}", expired));
    expect(await onward("nonsense")).toBe(home());
  });

  test("is sent to no other site after a login", async () => {
    const user = browser(await useProvider());
    const { server } = installation;
    const others = ["https://example.com", "//example.com", "/\\example.com", `http://${server}@example.com/`];
    for (const other of [...others, `http://${server}0/`, `https://${server}/`, "javascript:alert(1)"]) {
      const { status } = await user.request(`${home()}/auth/login?return_url=${encodeURIComponent(other)}`);
      expect(status, other).toBe(400);
    }
  });

  test("cannot be logged in by the answer to another browser's login", async () => {
    const provider = await useProvider();
    const [first, second] = [browser(provider), browser(provider)];
    const { location } = await first.visit(`${home()}/auth/login`, { until: /\/auth\/callback/ });
    await second.request(`${home()}/auth/login`);
    expect((await second.request(location)).status).toBeGreaterThanOrEqual(400);
    expect(second.cookies.has("argocd.token")).toBe(false);
  });

  test("has its token refreshed near the end, also after a restart", async () => {
    const provider = await useProvider({ refreshTokenThreshold: "2h" });
    const user = await loggedIn(provider);
    await installation.restart();
    provider.grants.length = 0;
    expect(await user.whoAmI()).toMatchObject({ loggedIn: true, username: "user@example.com" });
    expect(provider.grants).toEqual(["web refresh_token"]);
  });

  test("whose token ends while the provider is down is told of the outage, and not logged out", async () => {
    const ttl = { IdToken: 3, AccessToken: 60, RefreshToken: 60, Grant: 60, Session: 60, Interaction: 60 };
    const provider = await useProvider({}, { ttl });
    const user = await loggedIn(provider);
    provider.stop();
    await eventually(async () => (await user.request(`${home()}/api/v1/projects`)).status).toBe(503);
    expect((await user.request(`${home()}/api/v1/settings`)).status).toBe(200);
    expect(user.cookies.has("argocd.token")).toBe(true);
  });

  test("gets its groups from UserInfo, if the settings say so", async () => {
    const withheld = { conformIdTokenClaims: true };
    expect((await (await loggedIn(await useProvider({}, withheld))).whoAmI()).groups).toBeUndefined();
    const provider = await useProvider({ enableUserInfoGroups: true, userInfoPath: "/me" }, withheld);
    expect((await (await loggedIn(provider)).whoAmI()).groups).toEqual(["admins"]);
  });
});

test("an ID token holds only with the provider's signature, its issuer, our audience and time left", async () => {
  const { issuer, sign } = await useProvider();
  const claims = { iss: issuer, aud: "web", sub: "user", exp: now() + 60, groups: ["admins"] };
  const list = async (token) => installation.as(await token).call("projects.list", {});
  for (const aud of ["web", "cli", ["other", "web"]])
    expect((await list(sign({ ...claims, aud }))).items).toHaveLength(1);
  const faults = [
    { aud: "other" },
    { aud: undefined },
    { iss: `${issuer}/other` },
    { exp: now() - 1 },
    { exp: undefined },
  ];
  const forged = sign(claims, (await generateKeyPair("RS256")).privateKey);
  for (const token of [forged, ...faults.map((fault) => sign({ ...claims, ...fault }))])
    await expect(list(token)).rejects.toMatchObject({ code: "Unauthenticated" });
});

test("a provider whose certificate is not rootCA's is not believed", async () => {
  const provider = await useProvider({ rootCA: undefined });
  const { status, text } = await browser(provider).request(`${home()}/auth/login`);
  expect([status, text]).toEqual([503, expect.stringMatching(/CERT|certificate/)]);
});

test("login --sso uses the CLI's own client, and refreshes an expired token", async () => {
  const provider = await useProvider();
  const { config, run } = await loggedInByCli(provider);
  const expired = await provider.sign({ iss: provider.issuer, aud: "cli", sub: "user", exp: now() - 60 });
  writeFileSync(config, readFileSync(config, "utf8").replace(/auth-token: .*/, `auth-token: ${expired}`));
  expect(await run("proj list -o name")).toMatchObject({ stdout: "default\n" });
  expect(provider.grants).toEqual(["cli authorization_code", "cli refresh_token"]);
  expect(readFileSync(config, "utf8")).not.toContain(expired);
});

test("with a dex.config, both log in through /api/dex, as the clients that Argo CD's Dex knows", async () => {
  const own = await ownInstallation({ rbac });
  const web = {
    client_id: "argo-cd",
    client_secret: createHash("sha256").update(own.key).digest("base64url").slice(0, 40),
    redirect_uris: [`${home(own)}/auth/callback`],
  };
  const dex = await startProvider({ clients: [web, cliClient("argo-cd-cli")], behind: `${home(own)}/api/dex` });
  onTestFinished(dex.stop);
  await own.configure("argocd-cmd-params-cm", { "server.dex.server": dex.address });
  const connectors = [{ type: "github", name: "GitHub", config: { clientSecret: "canary" } }];
  await own.configure("argocd-cm", { url: home(own), "dex.config": stringifyYaml({ connectors }) });
  await eventually(async () => (await own.as().call("settings.get", {})).dexConfig).toEqual({
    connectors: [{ type: "github", name: "GitHub" }],
  });
  expect(await (await loggedIn(dex, own)).whoAmI()).toMatchObject({ iss: dex.issuer, groups: ["admins"] });
  expect(await (await loggedInByCli(dex, own)).run("proj list -o name")).toMatchObject({ stdout: "default\n" });
});
