// node scripts/bench-requests.mjs
// Sends the built server requests that are past the limits, under a cap on its memory, and prints what each refusal
// costs. Exits 1 if one does not name its limit, or the server does not live on. Needs Linux, for the cap.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { eventually, startCluster } from "../dist/testing.js";
import { BOWLINE, capped } from "./cost.mjs";

const MIB = 2 ** 20;
const CAP = { mebibytes: 1024, seconds: 30 };

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const maps = (count) => `[${"{},".repeat(count)}{}]`;
const stream = (mebibytes) => Readable.from(Array(mebibytes).fill(Buffer.alloc(MIB, " ")));

/** A protobuf field that holds bytes, and a gRPC frame. */
function field(number, bytes) {
  const length = [];
  for (let rest = bytes.length; rest > 0 || length.length === 0; rest >>>= 7)
    length.push((rest & 127) | (rest > 127 ? 128 : 0));
  return Buffer.concat([Buffer.from([number * 8 + 2, ...length]), bytes]);
}
function frame(bytes) {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([header, bytes]);
}
const nested = (numbers, bytes) => numbers.reduceRight((inner, number) => field(number, inner), Buffer.from(bytes));

const APPLICATIONS = "/api/v1/applications";
const WEBHOOK = { path: "/api/webhook", headers: { "x-github-event": "push", authorization: "" } };
const grpc = (method, body) => ({
  path: `/${method}`,
  headers: { "content-type": "application/grpc-web+proto" },
  body,
});
const patch = (steps) => ({
  method: "PATCH",
  path: `${APPLICATIONS}/shop`,
  body: JSON.stringify({ name: "shop", patchType: "json", patch: steps }),
});

/** Each makes one request, or a list of them to send at once. */
const CASES = [
  ["a login of 4 GiB", "publicRequestBytes", () => ({ path: "/api/v1/session", body: stream(4096) })],
  ["an Application of 4 GiB", "requestBytes", () => ({ path: APPLICATIONS, body: stream(4096) })],
  ["an upload of 4 GiB", "uploadBytes", () => ({ path: `${APPLICATIONS}/manifestsWithFiles`, body: stream(4096) })],
  ["a webhook of 4 GiB", "webhookBytes", () => ({ ...WEBHOOK, body: stream(4096) })],
  ["100 webhooks of 49 MiB at once", "incomingBytes", () => times(100, () => ({ ...WEBHOOK, body: stream(49) }))],
  ["a webhook of 16 million maps", "yamlNodes", () => ({ ...WEBHOOK, body: maps(16e6) })],
  [
    "a webhook's form of 8 million fields",
    "yamlNodes",
    () => ({ ...WEBHOOK, body: `payload=${maps(8e6)}${"+".repeat(1e7)}${"&a".repeat(8e6)}` }),
  ],
  ["a body of 5 million maps", "yamlNodes", () => ({ path: APPLICATIONS, body: maps(5e6) })],
  ["a body nested a million deep", "nesting", () => ({ path: APPLICATIONS, body: "[".repeat(1e6) + "]".repeat(1e6) })],
  [
    "an upload of 120 million lines",
    "requestMessages",
    () => ({ path: `${APPLICATIONS}/manifestsWithFiles`, body: `{}${"\n".repeat(12e7)}{}` }),
  ],
  [
    "gRPC: 20 million messages",
    "requestMessages",
    () => grpc("application.ApplicationService/GetManifestsWithFiles", Buffer.alloc(1e8)),
  ],
  [
    "gRPC: 8 million sources",
    "yamlNodes",
    () =>
      grpc("application.ApplicationService/Create", frame(nested([1, 2], Buffer.alloc(16e6, field(8, Buffer.of()))))),
  ],
  [
    "gRPC: Helm values of 5 million maps",
    "yamlNodes",
    () => grpc("application.ApplicationService/Create", frame(nested([1, 2, 1, 7, 10, 1], maps(5e6)))),
  ],
  [
    "a patch that doubles 60 times",
    "patchCopyBytes",
    () => patch(JSON.stringify(times(60, (i) => ({ op: "copy", from: "/spec", path: `/spec/${i}` })))),
  ],
  ["a patch of 5 million maps", "yamlNodes", () => patch(maps(5e6))],
];

/** The whole answer as text. Without keep-alive, an early refusal would close the connection on the sender. */
async function send(url, { method = "POST", path, headers, body }, token) {
  const all = { "content-type": "application/json", authorization: `Bearer ${token}`, ...headers };
  const sending = request(url + path, { method, headers: all, agent: new Agent({ keepAlive: true }) });
  sending.on("error", () => {});
  if (body instanceof Readable) body.pipe(sending);
  else sending.end(body);
  try {
    const [answer] = await once(sending, "response");
    return decodeURIComponent(answer.headers["grpc-message"] ?? "") + (await text(answer));
  } catch (error) {
    return error.message;
  } finally {
    sending.destroy();
  }
}

async function startServer() {
  const serve = [process.execPath, BOWLINE, "serve", "--namespace=default", "--listen=127.0.0.1:0", "--plaintext"];
  const server = spawn("bash", ["-c", `${capped(CAP)} exec "$@" 2>&1`, "bash", ...serve], {
    stdio: ["ignore", "pipe"],
  });
  for await (const line of createInterface(server.stdout)) {
    if (!line.includes('"msg":"serving"')) continue;
    server.stdout.resume();
    return { server, url: `http://${JSON.parse(line).listen}` };
  }
  throw new Error("the server has not started");
}

const cluster = await startCluster();
process.env.KUBECONFIG = cluster.kubeconfig;
execFileSync("bash", ["-c", '"$@" crds | "$@" apply -f -', "bash", process.execPath, BOWLINE], { stdio: "ignore" });
await cluster.in("default").apply({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name: "shop", annotations: { "argocd.argoproj.io/skip-reconcile": "true" } },
  spec: { project: "default", destination: { name: "in-cluster" } },
});

for (const [name, limit, make] of CASES) {
  const { server, url } = await startServer();
  const { data } = await eventually(() => cluster.in("default").get("Secret", "argocd-initial-admin-secret"), Boolean);
  const body = JSON.stringify({ username: "admin", password: atob(data.password) });
  const { token } = JSON.parse(await send(url, { path: "/api/v1/session", body }, ""));
  const requests = [make()].flat();
  const began = performance.now();
  const answers = await Promise.all(requests.map((each) => send(url, each, token)));
  const seconds = (performance.now() - began) / 1000;
  const lives = await fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  );
  const isNamed = answers.some((answer) => answer.includes(`(${limit})`));
  const peak = lives && /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1];
  const outcome = isNamed ? limit : `NOT ${limit}: ${answers[0].slice(0, 300)}`;
  console.log(`${name}: ${outcome}, ${seconds.toFixed(1)} s, ${lives ? `${Math.round(peak / 1024)} MiB` : "DEAD"}`);
  if (!isNamed || !lives) process.exitCode = 1;
  if (server.kill()) await once(server, "exit");
}
await cluster.stop();
