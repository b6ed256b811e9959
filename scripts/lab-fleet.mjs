// What the benchmarks of the API and the UI share inside the lab: a fleet that is declared and compared, and REST.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { tsImport } from "tsx/esm/api";
import { createFleet, NAMESPACES } from "../conformance/lab/fleet.mjs";

const { ARGOCD_SERVER, ARGOCD_AUTH_TOKEN, LAB_GIT, LAB_REPOS } = process.env;
export const headers = { authorization: `Bearer ${ARGOCD_AUTH_TOKEN}`, "content-type": "application/json" };

export async function api(path, body) {
  const response = await fetch(`http://${ARGOCD_SERVER}/api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return text;
}

/** Makes a repository of a folder that the lab serves, and returns its address. */
export function publish(name) {
  for (const line of ["init --quiet --initial-branch=main", "add --all", "commit --quiet --message=fleet"])
    execFileSync("git", line.split(" "), { cwd: join(LAB_REPOS, name) });
  return `${LAB_GIT}/${name}`;
}

/** Declares the fleet, and returns a function that syncs one of it and waits for the end on the cluster's own watch. */
export async function declareFleet(size) {
  const { core, KubeClient, loadKubeconfig, watch } = await tsImport("../src/kube/index.ts", import.meta.url);
  const kube = KubeClient.connect(loadKubeconfig({}).connection);
  const fleet = createFleet(join(LAB_REPOS, "fleet.git"), size, ["plain"]);
  const repoURL = publish("fleet.git");
  for (const name of NAMESPACES)
    await kube.create({ resource: core.namespaces }, { apiVersion: "v1", kind: "Namespace", metadata: { name } });

  const resource = {
    group: "argoproj.io",
    version: "v1alpha1",
    kind: "Application",
    plural: "applications",
    namespaced: true,
  };
  const [compared, waiting] = [new Set(), new Map()];
  const take = ({ type, object }) => {
    if (type !== "put") return;
    if (object.status?.sync?.status === "OutOfSync") compared.add(object.metadata.name);
    if (object.status?.operationState?.phase === "Succeeded") waiting.get(object.metadata.name)?.();
  };
  void watch(kube, { resource, namespace: "argocd" }, take, { signal: new AbortController().signal });
  await pLimit(8).map(fleet, ({ name, namespace, source }) => {
    const destination = { server: "https://kubernetes.default.svc", namespace };
    const spec = { project: "default", source: { repoURL, ...source }, destination };
    const application = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name }, spec };
    return kube.create({ resource, namespace: "argocd" }, application);
  });
  while (compared.size < size) await sleep(500);

  const unsynced = fleet.values();
  return () => {
    const { name } = unsynced.next().value ?? {};
    if (!name) throw new Error(`all ${size} Applications have been synced; ask for more of them`);
    return Promise.all([new Promise((resolve) => waiting.set(name, resolve)), api(`applications/${name}/sync`, "{}")]);
  };
}
