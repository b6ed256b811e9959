import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../test/support/forges.ts";
import { certificate } from "../../test/support/proxy.ts";
import { Sso } from "./sso.ts";

const DISCOVERY = "/.well-known/openid-configuration";
const now = () => Math.floor(Date.now() / 1000);

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function passSeconds(seconds) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + seconds * 1000 });
  vi.spyOn(performance, "now").mockReturnValue(performance.now() + seconds * 1000);
}

/** A user who has logged in by browser. `answers` changes what the provider's paths answer, also later. */
async function loggedIn(answers = {}, { tls, metadata } = {}) {
  const keys = [];
  let signing: { kid: string; privateKey: CryptoKey };
  const rotate = async () => {
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    signing = { kid: String(keys.length), privateKey };
    keys.push({ ...(await exportJWK(publicKey)), kid: signing.kid });
  };
  const sign = (claims = {}) =>
    new SignJWT({ iss: issuer, aud: "web", sub: "ann", iat: now(), exp: now() + 3600, ...claims })
      .setProtectedHeader({ alg: "ES256", kid: signing.kid })
      .sign(signing.privateKey);
  // A refresh is sent as a form, which `serve` would take for JSON.
  const tokens = createServer(async (_, response) => {
    const { status = 200, claims } = answers["/token"] ?? {};
    const body = { id_token: await sign(claims), access_token: "access", token_type: "Bearer" };
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(tokens, "listening");
  onTestFinished(() => void tokens.close().closeAllConnections());
  const { address: issuer, requests } = await serve(async ({ pathname }) => {
    const body = {
      "/keys": { keys },
      "/me": { sub: "ann", groups: ["admins"] },
      [DISCOVERY]: {
        issuer,
        jwks_uri: `${issuer}/keys`,
        userinfo_endpoint: `${issuer}/me`,
        token_endpoint: `http://127.0.0.1:${tokens.address().port}/token`,
        id_token_signing_alg_values_supported: ["ES256"],
        ...metadata,
      },
    }[pathname];
    return { headers: { "content-type": "application/json" }, body, ...(await answers[pathname]) };
  }, tls);
  await rotate();
  const client = { issuer, clientId: "web", trust: { ca: tls?.cert } };
  const provider = { client, audiences: ["web"], userInfoLife: 600_000, refreshAhead: 7_200_000 };
  const sso = new Sso(provider, { seal: async () => "sealed" }, () => 0);
  const [token, grant] = [await sign(), { login: "1", sub: "ann", accessToken: "access" }];
  await sso.resume(token, grant);
  return {
    ...{ rotate, requests },
    verify: async (claims?) => sso.verify(claims ? await sign(claims) : token),
    refresh: () => sso.resume(token, { ...grant, refreshToken: "refresh" }),
  };
}

test.each([
  ["/keys", 503],
  ["/me", 502],
  ["/me", 429],
])("%s answering %i is an outage, which the session and its groups outlast", async (path, status) => {
  const answers = { [path]: { status } };
  const { verify } = await loggedIn(answers);
  await expect(verify()).rejects.toMatchObject({ kind: "unavailable", message: expect.stringContaining(`${status}`) });
  answers[path] = {};
  passSeconds(6);
  expect(await verify()).toMatchObject({ groups: ["admins"] });
});

test.each([DISCOVERY, "/keys", "/me"])("silence at %s is an outage", async (path) => {
  const deadline = new AbortController();
  vi.spyOn(AbortSignal, "timeout").mockReturnValue(deadline.signal);
  const { verify, requests } = await loggedIn({ [path]: new Promise(() => {}) });
  const outcome = verify().catch((error) => error);
  await vi.waitUntil(() => requests.some(({ url }) => url.pathname === path));
  deadline.abort(new DOMException("too late", "TimeoutError"));
  expect(await outcome).toMatchObject({ kind: "unavailable", message: expect.stringContaining("did not answer") });
});

test("a provider that is down when it is first asked has refused nothing", async () => {
  const { verify } = await loggedIn({ [DISCOVERY]: { status: 503 } });
  await expect(verify()).rejects.toMatchObject({ kind: "unavailable" });
});

test("a refresh that meets an outage is soon tried again", async () => {
  const answers = { "/token": { status: 503 } };
  const { refresh } = await loggedIn(answers);
  await expect(refresh()).rejects.toMatchObject({ kind: "unavailable" });
  answers["/token"] = {};
  await expect(refresh()).rejects.toMatchObject({ kind: "unavailable" });
  passSeconds(6);
  await vi.waitFor(async () => expect(await refresh()).toHaveProperty("token"));
});

test("a refresh token is spent once, even if the keys for its answer are out of reach at first", async () => {
  const answers = { "/keys": { status: 503 } };
  const { refresh } = await loggedIn(answers);
  await expect(refresh()).rejects.toMatchObject({ kind: "unavailable" });
  Object.assign(answers, { "/keys": {}, "/token": { status: 400 } });
  passSeconds(6);
  expect(await refresh()).toHaveProperty("token");
});

test("a refreshed token must be about the same user", async () => {
  const { refresh } = await loggedIn({ "/token": { claims: { sub: "bob" } } });
  await expect(refresh()).rejects.toThrow("about someone else");
});

test("a new key counts at once in a token from the provider, and within seconds in one from anyone", async () => {
  const { verify, refresh, rotate, requests } = await loggedIn();
  await verify();
  await rotate();
  expect(await refresh()).toHaveProperty("token");
  await rotate();
  passSeconds(0);
  await expect(verify({})).rejects.toThrow("no applicable key");
  passSeconds(6);
  expect(await verify({})).toMatchObject({ sub: "ann" });
  expect(requests.filter(({ url }) => url.pathname === "/keys")).toHaveLength(3);
});

test("the provider's clock may be a little ahead, but a token's end is exact", async () => {
  const { verify } = await loggedIn();
  expect(await verify({ nbf: now() + 30 })).toMatchObject({ sub: "ann" });
  await expect(verify({ nbf: now() + 120 })).rejects.toThrow("nbf");
  await expect(verify({ exp: now() })).rejects.toMatchObject({ code: "ERR_JWT_EXPIRED" });
});

test.each(["jwks_uri", "userinfo_endpoint"])("a provider with TLS may not have its %s without", async (name) => {
  const plain = await serve(() => ({}));
  const { verify } = await loggedIn({}, { tls: await certificate("provider"), metadata: { [name]: plain.address } });
  await expect(verify()).rejects.toThrow(`its ${name} is not https`);
  expect(plain.requests).toEqual([]);
});

test.each([{ status: 401 }, { body: { sub: "bob", groups: ["admins"] } }])(
  "UserInfo answering %j ends the session",
  async (answer) => {
    const { verify } = await loggedIn({ "/me": answer });
    await expect(verify()).rejects.toMatchObject({ code: "Unauthenticated" });
  },
);

test("UserInfo that says nothing of groups leaves those of the ID token", async () => {
  const { verify } = await loggedIn({ "/me": { body: { sub: "ann" } } });
  expect(await verify({ groups: ["devs"] })).toMatchObject({ groups: ["devs"] });
});
