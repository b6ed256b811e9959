import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { parseYaml } from "../../src/base/yaml/index.ts";
import { PROFILES } from "../../src/cli/options.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { bowline, kubectl, start } from "../support/commands.ts";
import { sourceServer, tempFolder } from "../support/git.ts";
import { eventually, serve } from "../support/installation.ts";
import { object, widget, widgetCrd, yaml } from "../support/objects.ts";

// These install into an empty cluster, under fixed names, and so have one of their own.
let env: Record<string, string>;
let stop: () => Promise<void>;
beforeAll(async () => {
  const sandbox = await startSandbox();
  [env, stop] = [{ KUBECONFIG: sandbox.kubeconfig }, sandbox.stop];
});
afterAll(() => stop());

const ask = (line: string | string[]) => kubectl(line, { env });

async function succeed(line: string | string[], options?) {
  const { exitCode, stdout, stderr } = await bowline(line, { env, ...options });
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

/** `bowline serve` as the installed Deployment would run it: with its arguments, and only its ServiceAccount. */
async function runInstalled(namespace: string) {
  const { serviceAccountName, containers } = JSON.parse(await ask(`-n ${namespace} get deployment bowline -o json`))
    .spec.template.spec;
  const token = (await ask(`-n ${namespace} create token ${serviceAccountName}`)).trim();
  const KUBECONFIG = join(tempFolder(), "kubeconfig");
  writeFileSync(KUBECONFIG, readFileSync(env.KUBECONFIG, "utf8").replace(/token: .*/, `token: ${token}`));
  const flags = containers[0].args.slice(1).join(" ").replace(/=:\d+/g, "=127.0.0.1:0");
  const running = await serve(`${flags} -n ${namespace} --listen 127.0.0.1:0`, { env: { KUBECONFIG } });
  onTestFinished(() => running.kill());
  return running;
}

test("bootstrap takes an empty cluster to one that manages itself, and a second run changes nothing", async () => {
  const chart = Object.fromEntries(
    filesIn("deploy/chart")
      .filter(([path]) => !path.startsWith("crds/"))
      .map(([path, text]) => [`system/boot/${path}`, text]),
  );
  // As in a home lab: one set over folders, bowline among them, and an Application that needs another's CRD.
  const repository = (await sourceServer()).repository("lab", {
    ...chart,
    "system/widgets/crd.yaml": yaml(widgetCrd("boot.example.com")),
    "apps/a-user/widget.yaml": yaml(widget("boot.example.com", "first")),
  });
  const template = {
    metadata: { name: "{{path.basename}}" },
    spec: {
      project: "default",
      source: { repoURL: repository.url, path: "{{path}}" },
      destination: { name: "in-cluster", namespace: "{{path.basename}}" },
      syncPolicy: { automated: { selfHeal: true }, syncOptions: ["CreateNamespace=true"] },
    },
  };
  const generators = [
    { git: { repoURL: repository.url, revision: "main", directories: [{ path: "system/*" }, { path: "apps/*" }] } },
  ];
  repository.commit({
    "root.yaml": yaml(
      object("v1", "Namespace", "boot", { metadata: { labels: { team: "platform" } } }),
      object("argoproj.io/v1alpha1", "ApplicationSet", "root", { spec: { generators, template } }),
    ),
  });
  const bootstrap = () =>
    succeed(`bootstrap -n boot --root root.yaml --repo ${repository.url}=.`, { cwd: repository.dir });

  expect(await bootstrap()).toMatch(/Widget a-user\/first created.*ApplicationSet boot\/root created/s);
  const versions = () =>
    ask(
      "get widgets,applicationsets,services,serviceaccounts,clusterroles -A -o jsonpath={.items[*].metadata.resourceVersion}",
    );
  const before = await versions();
  expect(await bootstrap()).not.toMatch(/created|configured/);
  expect(await versions()).toBe(before);

  const running = await runInstalled("boot");
  await eventually(() => ask("-n boot get applications -o jsonpath={.items[*].status.sync.status}")).toBe(
    "Synced Synced Synced",
  );
  expect(await ask("-n boot get applications -o jsonpath={..operationState}")).toBe("");
  expect(await succeed("uninstall -n boot")).toContain("Deployment boot/bowline deleted");
  await running.kill();
  expect(await ask("get widgets,applications,deployments -A -o name")).toMatch(/^widget.*first\n(application.*\n){3}$/);
});

function filesIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]);
}

test.each(PROFILES)("the profile %s applies, and syncs the examples with only its ServiceAccount", async (profile) => {
  const [namespace, places] = [
    `cd-${profile}`,
    ["plain", "chart", "kustomize", "hook"].map((name) => `${name}-${profile}`),
  ];
  const repository = (await sourceServer()).repository("examples");
  const moved = (text: string) =>
    text
      .replaceAll("https://git.example.com/examples.git", repository.url)
      .replace(/namespace: (\w+)/g, (_, name) => `namespace: ${name.replace("argocd", "cd")}-${profile}`);
  repository.commit(Object.fromEntries(filesIn("examples").map(([path, text]) => [path, moved(text)])));
  const namespaces = [namespace, ...(profile.endsWith("namespace") ? places : [])].map((name) =>
    object("v1", "Namespace", name, {
      metadata: { labels: name === namespace ? { "pod-security.kubernetes.io/enforce": "restricted" } : {} },
    }),
  );
  await kubectl("apply -f -", { env, input: yaml(...namespaces) });
  await succeed(`install -n ${namespace} --profile ${profile} --set managedNamespaces={${places}}`);
  await eventually(() => ask(`-n ${namespace} get deployment bowline -o jsonpath={.status.readyReplicas}`)).toBe(
    profile.startsWith("ha") ? "3" : "1",
  );

  const { server, metrics } = await runInstalled(namespace);
  expect([server === undefined, (await fetch(`http://${metrics[0]}/readyz`)).status]).toEqual([
    profile === "core",
    200,
  ]);
  await ask(["apply", "-f", join(repository.dir, "root.yaml")]);
  const states = () => ask(`-n ${namespace} get applications -o jsonpath={.items[*].status['sync','health'].status}`);
  await eventually(async () => (await states()).split(" ").sort().join()).toBe(
    ["Healthy", "Synced"].flatMap((state) => Array(5).fill(state)).join(),
  );
  const mayAll = await start(
    inject("programs").kubectl,
    ["auth", "can-i", "list", "secrets", "-A", `--as=system:serviceaccount:${namespace}:argocd-application-controller`],
    { env },
  );
  expect(mayAll.stdout.trim()).toBe(profile.endsWith("namespace") ? "no" : "yes");
  await start(inject("programs").kustomize, ["build", join(process.cwd(), "deploy/kustomize", profile)]).then(
    ({ stdout }) => expect(stdout).toContain("kind: Deployment"),
  );
});

test("an install keeps the settings that it finds, and with Dex, bowline writes Dex's configuration", async () => {
  const dex = "{connectors: [{type: github, id: github, name: GitHub, config: {clientSecret: $dex.secret}}]}";
  await ask("create namespace sso");
  await kubectl("-n sso apply -f -", {
    env,
    input: yaml(
      object("v1", "ConfigMap", "argocd-cm", { data: { "dex.config": dex } }),
      object("v1", "Secret", "argocd-secret", { stringData: { "dex.secret": "canary" } }),
    ),
  });
  await succeed(
    "install -n sso --set dex.enabled=true,settings.url=https://cd.example.com,ingress.enabled=true,ingress.host=cd.example.com",
  );
  await runInstalled("sso");
  await eventually(() =>
    ask("-n sso get deployment bowline-dex -o jsonpath={.spec.template.metadata.annotations}"),
  ).toContain("bowline/dex-config");
  const { data } = JSON.parse(await ask("-n sso get secret bowline-dex-config -o json"));
  expect(parseYaml(Buffer.from(data["config.yaml"], "base64").toString(), "")).toMatchObject({
    issuer: "https://cd.example.com/api/dex",
    connectors: [{ config: { clientSecret: "canary", redirectURI: "https://cd.example.com/api/dex/callback" } }],
    staticClients: [{ id: "argo-cd", redirectURIs: ["https://cd.example.com/auth/callback"] }, { id: "argo-cd-cli" }],
  });
  expect(await succeed("install --print --set monitoring.enabled=true")).toMatch(
    /kind: PrometheusRule.*\$labels.server.*kind: ServiceMonitor/s,
  );
});

test("a narrower profile takes the wider one's rights away, and leaves the Service's type", async () => {
  const bindings = () => ask("get clusterrolebindings -l bowline/installation=narrowed -o name");
  await succeed("install -n narrowed --set replicas=0");
  expect(await bindings()).not.toBe("");
  await ask(["-n", "narrowed", "patch", "service", "argocd-server", "-p", '{"spec":{"type":"NodePort"}}']);
  expect(await succeed("install -n narrowed --profile namespace --set replicas=0")).toMatch(
    /ClusterRoleBinding \S+ deleted/,
  );
  expect(await bindings()).toBe("");
  expect(await ask("-n narrowed get service argocd-server -o jsonpath={.spec.type}")).toBe("NodePort");
});
