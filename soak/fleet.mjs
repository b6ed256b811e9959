import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const NAMESPACE = "fleet";
export const CANARY = "canary-7c1f09be";

const TOOLS = ["plain", "kustomize", "helm"];

/** A repository of Applications, and what it has declared and when. No object's name is ever used again. */
export class Fleet {
  /** By name: the Application that declares it, its kind and its value. */
  objects = new Map();
  /** When each name left Git. */
  removed = new Map();
  broken = new Set();
  head = "";
  #made = 0;

  constructor(folder, count, random) {
    this.random = random;
    this.names = Array.from({ length: count }, (_, i) => `app${i}`);
    [this.work, this.bare] = [join(folder, "work"), join(folder, "repos/fleet.git")];
    for (const args of [[this.work], ["--bare", this.bare]]) execFileSync("git", ["init", "-q", "-b", "main", ...args]);
    for (const name of this.names) for (let i = 0; i < 3; i++) this.add(name);
    this.commit();
  }

  add(application = this.random.pick(this.names)) {
    const kind = this.#made % 4 === 0 ? "Secret" : "ConfigMap";
    this.objects.set(`o${this.#made++}`, { application, kind, value: "0" });
  }

  change() {
    this.objects.get(this.any()).value = String(this.random.below(1e6));
  }

  remove() {
    const name = this.any();
    if (this.objects.size <= this.names.length) return;
    this.objects.delete(name);
    this.removed.set(name, Date.now());
  }

  move() {
    this.objects.get(this.any()).application = this.random.pick(this.names);
  }

  any() {
    return this.random.pick([...this.objects.keys()]);
  }

  declaredBy(name) {
    return [...this.objects].filter(([, { application }]) => application === name);
  }

  /** With `rewrite`, it replaces the last commit. */
  commit({ rewrite = false } = {}) {
    for (const [i, name] of this.names.entries()) this.#write(name, TOOLS[i % TOOLS.length], i % 2 === 0);
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=soak", "-c", "user.email=soak@example.com", ...args], {
        cwd: this.work,
        encoding: "utf8",
      });
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", String(this.random.below(1e9)), ...(rewrite ? ["--amend"] : []));
    git("push", "-q", "--force", this.bare, "main");
    this.head = git("rev-parse", "HEAD").trim();
  }

  applications(repoURL) {
    return this.names.map((name, i) => ({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name },
      spec: {
        project: "default",
        source: { repoURL, path: name, targetRevision: "main" },
        destination: { name: "in-cluster", namespace: NAMESPACE },
        syncPolicy: {
          automated: { prune: true, selfHeal: i % 4 < 3, allowEmpty: true },
          retry: { limit: -1, refresh: true, backoff: { duration: "1s", maxDuration: "2s" } },
        },
      },
    }));
  }

  #write(name, tool, hasHook) {
    const put = (path, text) => {
      mkdirSync(dirname(join(this.work, name, path)), { recursive: true });
      writeFileSync(join(this.work, name, path), text);
    };
    rmSync(join(this.work, name), { recursive: true, force: true });
    const manifests = [...this.declaredBy(name).map(manifestOf), ...(hasHook ? [hookOf(name)] : [])];
    const damage = this.broken.has(name)
      ? `\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: broken}\nstringData: {v: [${CANARY}\n`
      : "";
    put(
      tool === "helm" ? "templates/all.yaml" : "all.yaml",
      manifests.map((each) => JSON.stringify(each)).join("\n---\n") + damage,
    );
    if (tool === "helm") put("Chart.yaml", `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
    if (tool === "kustomize") put("kustomization.yaml", "resources: [all.yaml]\n");
  }
}

export function dataOf({ kind, value }) {
  return { v: kind === "Secret" ? btoa(`${CANARY}-${value}`) : value };
}

function manifestOf([name, object]) {
  return { apiVersion: "v1", kind: object.kind, metadata: { name }, data: dataOf(object) };
}

function hookOf(name) {
  const annotations = { "argocd.argoproj.io/hook": name.match(/[048]$/) ? "PreSync" : "PostSync" };
  const spec = { restartPolicy: "Never", containers: [{ name: "main", image: "hook" }] };
  return { apiVersion: "v1", kind: "Pod", metadata: { name: `hook-${name}`, annotations }, spec };
}
