import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { limits } from "../../src/base/limits.ts";
import { connect } from "../../src/client/index.ts";
import { APPLICATIONS } from "../../src/controllers/index.ts";
import { core } from "../../src/kube/index.ts";
import { sourceServer, tempFolder } from "../support/git.ts";
import {
  client,
  eventually,
  ownInstallation,
  PASSWORD,
  serve,
  sharedInstallation,
  uniqueName,
} from "../support/installation.ts";
import { object, secret } from "../support/objects.ts";
import { certificate } from "../support/proxy.ts";

const installation = sharedInstallation();

const portOf = (server) => Number(server.split(":")[1]);

/** A connection to the server that has sent these bytes, and reads nothing yet. */
function opened(bytes) {
  const socket = net.connect(portOf(installation.server), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.write(bytes);
  return socket;
}

const firstLine = async (socket) => String((await once(socket, "data"))[0]).split("\r\n")[0];

describe("a write by cookie", () => {
  const create = async (headers) => {
    const body = { project: { metadata: { name: uniqueName() } } };
    const cookie = `argocd.token=${installation.token}`;
    const request = { method: "POST", token: "", body, headers: { cookie, ...headers } };
    return (await installation.http("/api/v1/projects", request)).status;
  };

  test("needs JSON and the same site", async () => {
    expect(await create({ origin: `http://${installation.server}` })).toBe(200);
    expect(await create({ origin: "https://example.com" })).toBe(403);
    expect(await create({ origin: "null" })).toBe(403);
    for (const site of ["cross-site", "same-site"]) expect(await create({ "sec-fetch-site": site })).toBe(403);
    for (const type of ["text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"])
      expect(await create({ "content-type": type })).toBe(400);
  });

  test("can use the cookie of a login, which scripts and other sites cannot", async () => {
    const body = { username: "admin", password: PASSWORD };
    const response = await installation.http("/api/v1/session", { method: "POST", token: "", body });
    const [cookie, ...attributes] = response.headers.getSetCookie()[0].split("; ");
    expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Lax"]));
    expect(await create({ cookie })).toBe(200);
  });
});

describe("a bad request harms only itself", () => {
  const post = (path, length, more = "") =>
    `POST ${path} HTTP/1.1\r\nhost: here\r\ncontent-type: application/json\r\ncontent-length: ${length}\r\n${more}\r\n`;

  test("one past a limit is refused before its body has come", async () => {
    const bearer = `authorization: Bearer ${installation.token}\r\n`;
    const heads = {
      [post("/api/v1/session", limits.publicRequestBytes.value + 1)]: "429",
      [post("/api/v1/projects", limits.requestBytes.value + 1, bearer)]: "429",
      [post("/api/v1/projects", 1000)]: "401",
      [post("/api/webhook", limits.webhookBytes.value + 1)]: "429",
      [post("/api/v1/session", 0, `x: ${"x".repeat(limits.headerBytes.value)}\r\n`)]: "431",
    };
    for (const [head, status] of Object.entries(heads))
      expect(await firstLine(opened(head)), head.slice(0, 100)).toContain(status);
  });

  test("a body that is not what the method takes is named as such", async () => {
    const bodies = ["{", "[]", '{"project": 3}', '{"project": {"spec": {"sourceRepos": {}}}}', "[".repeat(100_000)];
    const statusOf = async (body) => (await installation.http("/api/v1/projects", { method: "POST", body })).status;
    for (const body of bodies) expect(await statusOf(body), body.slice(0, 50)).toBe(400);
    expect(await statusOf("[".repeat(500) + "]".repeat(500))).toBe(429);

    const frames = [[0, 0, 0, 0, 9, 1], [0, 255, 255, 255, 255], [0, 0, 0, 0, 2, 10, 200], [1, 0, 0, 0, 0], []];
    for (const bytes of frames) {
      const { headers } = await fetch(`http://${installation.server}/project.ProjectService/Create`, {
        method: "POST",
        headers: { "content-type": "application/grpc-web+proto", token: installation.token },
        body: Buffer.from(bytes),
      });
      expect(headers.get("grpc-status"), bytes.join()).toMatch(/^(3|8|12)$/);
    }
    expect((await installation.http("/api/v1/projects/%E0%A4%A")).status).toBe(400);
  });

  test("streams that were asked for on one connection end with it", async () => {
    const token = await installation.account("pipelining");
    const watch = `GET /api/v1/stream/applications HTTP/1.1\r\nhost: here\r\nauthorization: Bearer ${token}\r\n\r\n`;
    const socket = opened(watch.repeat(limits.streams.value + 1));
    expect(await firstLine(socket)).toContain("200");
    socket.destroy();
    await eventually(() => firstLine(opened(watch))).toContain("200");
  });

  test("a webhook that names a great many repositories is refused", async () => {
    const clone = Array.from({ length: 1000 }, (_, i) => ({ name: "http", href: `http://here/${i}` }));
    const body = { repository: { links: { clone } }, changes: [{ ref: { id: "refs/heads/main" } }] };
    const headers = { "x-event-key": "repo:refs_changed" };
    expect((await installation.http("/api/webhook", { method: "POST", headers, body })).status).toBe(429);
  });

  test("noise, half a request and a reader that has stopped hold nobody up", async ({ signal }) => {
    const { api, kube, namespace, token } = installation;
    const name = uniqueName();
    await installation.declare(name, "http://127.0.0.1:1/repo");
    for (const noise of ["\x16\x03\x01 no TLS", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\nno frame", "\0\0\0\0", "GET / HT"])
      opened(noise);
    opened(`${post("/api/v1/session", 100)}{`);
    const stalled = opened(
      `GET /api/v1/stream/applications HTTP/1.1\r\nhost: here\r\nauthorization: Bearer ${token}\r\n\r\n`,
    );
    await once(stalled, "readable");

    // Together these are more than the buffers between the server and the stalled reader take.
    let round = 0;
    for await (const { application } of await api.stream("applications.watch", { name }, { signal })) {
      if ((application.spec.info?.[0].name ?? "0") !== String(round)) continue;
      if (++round > 15) break;
      const body = { spec: { info: [{ name: String(round), value: "x".repeat(600_000) }] } };
      await kube.patch({ resource: APPLICATIONS, namespace, name }, { type: "merge", body });
    }
    expect(round).toBe(16);
    expect(installation.log()).not.toContain('"level":"error"');
  });
});

async function subjectAt(server: string): Promise<object> {
  const socket = tls.connect({ host: "127.0.0.1", port: portOf(server), rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const { subject } = socket.getPeerCertificate();
  socket.destroy();
  return { ...subject };
}

test("one port has TLS, self-signed until there is an argocd-server-tls", async () => {
  const { kube, namespace, token } = await ownInstallation();
  const { server, kill } = await serve(`--namespace ${namespace} --listen 127.0.0.1:0`);
  onTestFinished(() => kill());
  expect(await subjectAt(server)).toEqual({ O: "bowline" });
  const plain = await fetch(`http://${server}/api/version`, { redirect: "manual" });
  expect([plain.status, plain.headers.get("location")]).toEqual([307, `https://${server}/api/version`]);
  expect((await fetch(`http://${server}/healthz`)).status).toBe(200);

  const { cert, key } = await certificate("ours");
  await kube.create(
    { resource: core.secrets, namespace },
    secret("argocd-server-tls", { "tls.crt": cert, "tls.key": key }),
  );
  await eventually(() => subjectAt(server)).toEqual({ CN: "ours" });
  const list = (target) => {
    const api = connect({ server, token, ...target });
    return api.call("projects.list", {}).finally(() => api.close());
  };
  for (const grpcWeb of [false, true]) {
    const onDebug = (line) => expect(line).not.toContain("gRPC-web is used");
    expect((await list({ ca: cert, grpcWeb, onDebug })).items).toHaveLength(1);
    await expect(list({ grpcWeb })).rejects.toThrow(/certificate/);
  }
  const trusting = `--server ${server} --auth-token ${token} --server-crt ${tempFolder({ ca: cert })}/ca`;
  expect(await client(`proj list -o name ${trusting}`)).toEqual({ stdout: "default\n", stderr: "", exitCode: 0 });
});

test("a certificate that cannot be stored at the start is made once it can", async () => {
  const namespace = uniqueName();
  const { server, output, kill } = await serve(`--namespace ${namespace} --listen 127.0.0.1:0`);
  onTestFinished(() => kill());
  expect(output.stderr).toContain("the server has no certificate");
  await installation.kube.create({ resource: core.namespaces }, object("v1", "Namespace", namespace));
  await eventually(() => subjectAt(server)).toEqual({ O: "bowline" });
});

test("everything is served under a root path, and no file from outside the UI's folder", async () => {
  const folder = tempFolder({ "ui/index.html": '<base href="/">', "ui/main.js": "script", outside: "canary" });
  const { http, cli, server } = await ownInstallation({
    params: { "server.rootpath": "/argo/", "server.staticassets": `${folder}/ui` },
  });
  const page = async (path) => (await http(path, { headers: { accept: "text/html" } })).text();
  expect(await page("/argo/applications/web")).toBe('<base href="/argo/">');
  expect(await page("/argo/main.js")).toBe("script");
  for (const climb of ["..%2Foutside", "%2e%2e%2foutside", "..%5Coutside", `%2F${folder}%2Foutside`])
    expect(await page(`/argo/${climb}`)).not.toContain("canary");
  expect([(await http("/argo/api/v1/projects")).status, (await http("/api/v1/projects")).status]).toEqual([200, 404]);
  expect(await cli(`proj list -o name --server ${server} --grpc-web-root-path argo`)).toMatchObject({
    stdout: "default\n",
  });
});

test("a badge shows a state to anyone once the settings allow it, and a name stays text", async () => {
  const name = uniqueName();
  await installation.declare(name, (await sourceServer()).repository("repo", { "app/README": "" }).url);
  const words = async (query) =>
    /aria-label="([^"]*)"/.exec(await (await installation.http(`/api/badge?${query}`, { token: "" })).text())[1];
  expect(await words(`name=${name}`)).toBe("Unknown, Unknown");
  await installation.configure("argocd-cm", { "statusbadge.enabled": "true" });
  await eventually(() => words(`name=${name}&showAppName=true`)).toBe(`${name}, Healthy, Synced`);
  expect(await words('name="><script>&showAppName=true')).toBe("Not Found");
});
