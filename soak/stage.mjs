import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";
import { eventually, startCluster } from "../dist/testing.js";
import { CANARY, Fleet, NAMESPACE } from "./fleet.mjs";
import { startProxy } from "./proxy.mjs";
import { CLI, Replica } from "./replica.mjs";

const { findProgram } = await tsImport("../src/base/programs/index.ts", import.meta.url);
const { freePort } = await tsImport("../src/base/ports.ts", import.meta.url);

const GIT_SERVER = join(import.meta.dirname, "../conformance/lab/git-server.mjs");

export const CREDENTIALS = { git: `${CANARY}-git`, kube: `${CANARY}-kube` };

/** The API server's own record of all that bowline writes. */
const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  omitManagedFields: true,
  rules: [
    { level: "None", verbs: ["get", "list", "watch"] },
    { level: "RequestResponse", resources: [{ group: "argoproj.io" }, { group: "", resources: ["events"] }] },
    { level: "Metadata", namespaces: [NAMESPACE] },
  ],
};

/** A control plane, a Git server, a proxy before each, and bowline with a small disk for its cache. */
export async function setStage(folder, { apps, replicas: count, random }) {
  const paths = Object.fromEntries(
    ["cache", "tmp", "logs", "audit.log", "policy.json", "kubeconfig"].map((name) => [name, join(folder, name)]),
  );
  for (const path of [paths.cache, paths.tmp, paths.logs]) mkdirSync(path);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=48m", "tmpfs", paths.cache]);
  writeFileSync(paths["policy.json"], JSON.stringify(AUDIT_POLICY));
  const cluster = await startCluster({
    pods: true,
    flags: {
      "kube-apiserver": {
        "audit-policy-file": paths["policy.json"],
        "audit-log-path": paths["audit.log"],
        "audit-log-maxsize": "4096",
      },
    },
  });
  const fleet = new Fleet(folder, apps, random);
  const gitPort = await freePort();
  const gitServer = spawn(process.execPath, [GIT_SERVER, join(folder, "repos"), gitPort], { stdio: "ignore" });
  const git = await startProxy({
    upstream: `http://127.0.0.1:${gitPort}`,
    credential: `Basic ${btoa(`git:${CREDENTIALS.git}`)}`,
  });

  const config = JSON.parse(await cluster.kubectl("config", "view", "--raw", "-o", "json"));
  const [{ cluster: address }, { user }] = [config.clusters[0], config.users[0]];
  const tls = await cluster.webhookCertificate();
  const kube = await startProxy({
    upstream: cluster.server,
    ca: atob(address["certificate-authority-data"]),
    tls,
    credential: `Bearer ${CREDENTIALS.kube}`,
    headers: {
      authorization: `Bearer ${user.token}`,
      "impersonate-user": "bowline",
      "impersonate-group": "system:masters",
    },
  });
  Object.assign(address, { server: kube.url, "certificate-authority-data": btoa(tls.cert) });
  user.token = CREDENTIALS.kube;
  writeFileSync(paths.kubeconfig, JSON.stringify(config));

  await declare(cluster, fleet, `${git.url}/fleet.git`);
  const replicas = await startReplicas(count, paths);
  process.on("exit", () => [gitServer, ...replicas.map((each) => each.process)].map((child) => child.kill("SIGKILL")));
  const home = cluster.in("argocd");
  const { data } = await eventually(() => home.get("Secret", "argocd-initial-admin-secret"), Boolean, {
    timeout: 60_000,
  });
  return {
    paths,
    cluster,
    home,
    place: cluster.in(NAMESPACE),
    fleet,
    git,
    kube,
    replicas,
    random,
    password: atob(data.password),
    foreign: new Set(),
  };
}

async function declare(cluster, fleet, url) {
  const object = (kind, name, labels, rest) => ({ apiVersion: "v1", kind, metadata: { name, labels }, ...rest });
  const crds = execFileSync(process.execPath, [CLI, "crds"], { maxBuffer: 1e8 });
  const file = join(fleet.work, "../crds.yaml");
  writeFileSync(file, crds);
  await cluster.installCrds(file);
  await cluster.apply(["argocd", NAMESPACE].map((name) => object("Namespace", name)));
  const partOf = { "app.kubernetes.io/part-of": "argocd" };
  await cluster.in("argocd").apply([
    object("ConfigMap", "argocd-cm", partOf, {
      data: { "timeout.reconciliation": "2s", "timeout.reconciliation.jitter": "0s" },
    }),
    object("ConfigMap", "argocd-cmd-params-cm", partOf, {
      data: { "controller.self.heal.backoff.cap.seconds": "2" },
    }),
    object(
      "Secret",
      "fleet",
      { "argocd.argoproj.io/secret-type": "repository" },
      { stringData: { url, username: "git", password: CREDENTIALS.git } },
    ),
    ...fleet.applications(url),
  ]);
}

async function startReplicas(count, paths) {
  const [helm, kustomize] = await Promise.all(
    ["helm", "kustomize"].map((name) => findProgram(name, { download: true })),
  );
  const env = {
    PATH: process.env.PATH,
    KUBECONFIG: paths.kubeconfig,
    TMPDIR: paths.tmp,
    BOWLINE_HELM: helm.path,
    BOWLINE_KUSTOMIZE: kustomize.path,
  };
  const start = async (_, i) => new Replica({ name: `replica${i}`, port: await freePort(), env, paths });
  return Promise.all(Array.from({ length: count }, start));
}
