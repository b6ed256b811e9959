import { execFileSync } from "node:child_process";
import { generateKeyPairSync, verify } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerOf, forges, lookup, serve, TOKEN } from "../../test/support/forges.ts";
import { listPullRequests, postJson } from "./index.ts";

test("JSON is posted with the caller's headers, and long integers survive", async () => {
  const { address, requests } = await serve((_url, _request, sent) => ({
    body: `{"got":${sent.n},"big":9007199254740993}`,
  }));
  const headers = { Authorization: "Bearer x", "Content-Type": "application/json" };
  expect(await postJson(address, { n: 1 }, { headers })).toEqual({ got: 1, big: 9007199254740993n });
  expect(requests).toMatchObject([
    { method: "POST", headers: { authorization: "Bearer x", "content-type": "application/json" } },
  ]);
});

test("a service that never answers is given up on", async () => {
  const { address } = await serve(() => new Promise(() => {}));
  await expect(postJson(`${address}/run?key=secret`, {}, { timeoutSeconds: 0.05 })).rejects.toMatchObject({
    kind: "unavailable",
    message: `${address}/run: no answer within 0.05 s`,
  });
});

test.each([
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "4102444800" }, {}, "it ends at 2100-01-01T00:00:00Z"],
  [429, { "ratelimit-remaining": "0", "ratelimit-reset": "4102444800" }, {}, "it ends at 2100-01-01T00:00:00Z"],
  [403, {}, { message: "You have exceeded a secondary rate limit" }, "does not say when it ends"],
  [429, { "retry-after": "0" }, {}, "the rate limit is used up"],
  [403, { "x-ratelimit-remaining": "7", "x-ratelimit-reset": "4102444800" }, {}, "check what the credentials may do"],
  [429, { "retry-after": "0", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "4102444800" }, {}, "ends at 2100"],
  [
    403,
    { "x-accepted-github-permissions": "pull_requests=read,contents=read" },
    {},
    "need pull_requests=read,contents",
  ],
  [403, { "x-accepted-github-permissions": "Bearer x" }, {}, "check what the credentials may do"],
  [203, {}, {}, "check the credentials"],
])("status %i with %j and %j is explained", async (status, headers, body, message) => {
  const { address } = await serve(() => ({ status, headers, body }));
  await expect(postJson(address, {})).rejects.toThrow(message);
});

test.each([
  [{ "retry-after": "600" }, 600],
  [{}, 60],
  [{ "retry-after": "86400" }, 3600],
])("after a rate limit with %j, that token asks nothing for %i s", async (headers, seconds) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { address, requests } = await serve(() => (requests.length === 1 ? { status: 429, headers } : { body: [] }));
  const list = (token, repo) =>
    listPullRequests(forges.github.pullRequest(address, repo), { ...lookup, secret: async () => ({ token }) });
  await expect(list(`rests-${seconds}`, "shop")).rejects.toThrow("the rate limit is used up");
  vi.setSystemTime(Date.now() + seconds * 1000 - 1);
  await expect(list(`rests-${seconds}`, "old")).rejects.toThrow("old/pulls: the rate limit is used up");
  expect(requests).toHaveLength(1);
  expect(await list("another", "shop")).toEqual([]);
  vi.setSystemTime(Date.now() + 1);
  expect(await list(`rests-${seconds}`, "shop")).toEqual([]);
});

test("pages that never end are refused at the limit", async () => {
  const { address, requests } = await serve(() => ({ body: [], headers: { "x-next-page": requests.length + 1 } }));
  await expect(listPullRequests(forges.gitlab.pullRequest(address), lookup)).rejects.toThrow("(forgePages)");
});

test("a private certificate is trusted only through caRef or insecure", async () => {
  const command = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=forge -addext subjectAltName=IP:127.0.0.1";
  const pem = execFileSync("openssl", command.split(" "), { encoding: "utf8", stdio: "pipe" });
  const tls = { key: pem, cert: pem.slice(pem.indexOf("-----BEGIN CERTIFICATE")) };
  const { address } = await serve((url, request) => answerOf(forges.gitlab, url, request), tls);
  const list = (fields) =>
    listPullRequests(
      { gitlab: { ...forges.gitlab.pullRequest(address).gitlab, ...fields } },
      { ...lookup, configMap: async () => ({ pem: tls.cert }) },
    );
  expect(await list({ caRef: { configMapName: "trust", key: "pem" } })).toHaveLength(5);
  expect(await list({ insecure: true })).toHaveLength(5);
  await expect(list({})).rejects.toThrow("self-signed certificate");
});

test("a GitHub App asks for no token while its rate limit lasts", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { address, requests } = await serve(() => ({ status: 429, headers: { "retry-after": "600" } }));
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const gitHubApp = async () => ({ id: 7, privateKey: privateKey.export({ type: "pkcs1", format: "pem" }) });
  const spec = { github: { api: address, owner: "acme", repo: "shop", appSecretName: "app" } };
  const requestsAfter = async (seconds) => {
    vi.setSystemTime(Date.now() + seconds * 1000);
    await expect(listPullRequests(spec, { ...lookup, gitHubApp })).rejects.toThrow("the rate limit is used up");
    return requests.length;
  };
  expect([await requestsAfter(0), await requestsAfter(599), await requestsAfter(1)]).toEqual([1, 1, 2]);
});

test("a GitHub App finds its installation, and trades its signature for a token once", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const { address, requests } = await serve((url, request) => {
    if (url.pathname.includes("/repos/")) return answerOf(forges.github, url, request);
    const [head, claims, signature] = request.headers.authorization.slice("Bearer ".length).split(".");
    const { iss, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    const signed = verify("sha256", Buffer.from(`${head}.${claims}`), publicKey, Buffer.from(signature, "base64url"));
    if (!signed || iss !== "7" || exp > Date.now() / 1000 + 600) return { status: 401 };
    if (url.pathname === "/api/v3/users/acme/installation") return { body: { id: 9 } };
    if (url.pathname === "/api/v3/app/installations/9/access_tokens") return { status: 201, body: { token: TOKEN } };
  });
  const app = { id: 7, privateKey: privateKey.export({ type: "pkcs1", format: "pem" }) };
  const spec = {
    github: { api: address, owner: "acme", repo: "shop", appSecretName: "app" },
    continueOnRepoNotFoundError: true,
  };
  const list = (fields) => listPullRequests(spec, { ...lookup, gitHubApp: async () => ({ ...app, ...fields }) });
  expect([await list({}), await list({})].flat()).toHaveLength(10);
  expect(requests.filter(({ method }) => method === "POST")).toHaveLength(1);
  await expect(list({ installationId: 8 })).rejects.toThrow("installations/8/access_tokens: the server answered 404");
  await expect(list({ privateKey: "nonsense" })).rejects.toThrow(
    "the private key of GitHub App 7 is not an RSA key in PEM",
  );
});
