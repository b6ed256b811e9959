// With CLI=/path/to/argocd these run the same lines through Argo CD's own client.
import { describe, expect, inject, test } from "vitest";
import { core } from "../../src/kube/index.ts";
import { kubectl } from "../support/commands.ts";
import { sourceServer, tempFolder } from "../support/git.ts";
import { client, eventually, sharedInstallation, uniqueName } from "../support/installation.ts";
import { kubelet } from "../support/kubelet.ts";
import { argo, configMap, deployment, job, object, yaml } from "../support/objects.ts";

const FLAG = `
discovery.lua: |
  return { flag = { disabled = obj.data.flag ~= nil } }
definitions:
  - name: flag
    action.lua: |
      obj.data.flag = "set"
      return obj`;

const installation = sharedInstallation({
  settings: {
    "resource.customizations.actions.ConfigMap": FLAG,
    "resource.links": `
      - { title: Logs, url: "https://logs.example.com/{{.app.metadata.name}}/{{.resource.metadata.name}}" }
      - { title: Never, url: "https://example.com", if: 'resource.kind == "Pod"' }`,
  },
});
const out = (line, options?) => installation.out(line, options);
const specOf = async (name) => (await installation.application(name)).spec;
const dataOf = async (name) =>
  (await installation.kube.get({ resource: core.configMaps, namespace: installation.namespace, name }))?.data;

/** A synced Application whose objects are `objectsOf(name)`. */
async function synced(objectsOf) {
  const name = uniqueName();
  const repository = (await sourceServer()).repository("repo", { "app/all.yaml": yaml(...objectsOf(name)) });
  await installation.declare(name, repository.url);
  await out(`app sync ${name}`);
  return { name, repository };
}

test("flags become a spec, and can be taken out again", async () => {
  const [name, { url }] = [
    uniqueName(),
    (await sourceServer()).repository("repo", { "app/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}" }),
  ];
  const place = `--repo ${url} --path app --dest-name in-cluster --dest-namespace shop --validate=false`;
  expect(await out(`app create ${name} ${place} -l team=a --helm-set a=1 --helm-set-string b=2`)).toContain("created");
  await out(
    `app set ${name} -p a=3 --values x.yaml --sync-policy auto --self-heal --sync-option Prune=false --validate=false`,
  );
  expect(await specOf(name)).toEqual({
    project: "default",
    destination: { name: "in-cluster", namespace: "shop" },
    source: {
      repoURL: url,
      path: "app",
      helm: {
        valueFiles: ["x.yaml"],
        parameters: [
          { name: "a", value: "3" },
          { name: "b", value: "2", forceString: true },
        ],
      },
    },
    syncPolicy: { automated: { selfHeal: true }, syncOptions: ["Prune=false"] },
  });
  await out(`app unset ${name} -p b --values x.yaml`);
  expect((await specOf(name)).source.helm).toEqual({ parameters: [{ name: "a", value: "3" }] });

  await out(["app", "patch", name, "--type", "merge", "--patch", '{"spec": {"source": {"helm": null}}}']);
  await out(`app edit ${name}`, { env: { EDITOR: "sed -i s/shop/bank/" } });
  expect(JSON.parse(await out(`app get ${name} -o json`)).spec).toMatchObject({ destination: { namespace: "bank" } });
  expect(await out("app list -l team=a -o name")).toBe(`${installation.namespace}/${name}\n`);
});

test("one of several sources is named by its position or its name", async () => {
  const name = uniqueName();
  const files = (v) => ({
    "a/a.yaml": yaml(configMap(`${name}-a`, { v })),
    "b/b.yaml": yaml(configMap(`${name}-b`, { v })),
  });
  const repository = (await sourceServer()).repository("repo", files("old"));
  const [repoURL, old] = [repository.url, repository.git("rev-parse", "HEAD")];
  repository.commit(files("new"));
  await installation.declare(name, repoURL, { source: undefined, sources: [{ repoURL, path: "a" }] });
  await out(`app add-source ${name} --repo ${repoURL} --path b --source-name second`);
  await out(`app sync ${name}`);

  for (const which of ["--source-positions 2", "--source-names second"]) {
    const { exitCode, stdout } = await installation.cli(`app diff ${name} --revisions ${old} ${which}`);
    expect([exitCode, stdout.match(/^=====.*|^[<>].*/gm)]).toEqual([
      1,
      [`===== /ConfigMap ${installation.namespace}/${name}-b ======`, "<   v: new", ">   v: old"],
    ]);
  }
  expect((await out(`app manifests ${name} --revisions ${old} --source-positions 1`)).match(/v: \w+/g)).toEqual([
    "v: old",
    "v: new",
  ]);
  await out(`app remove-source ${name} --source-position 1`);
  expect((await specOf(name)).sources).toEqual([{ repoURL, path: "b", name: "second" }]);
  if (process.env.CLI) return;
  await out(`app set ${name} --source-name second --values-literal-file - --validate=false`, { input: "c: 4\n" });
  expect((await specOf(name)).sources[0].helm).toEqual({ values: "c: 4\n" });
});

test("a rollback goes to the sync before the last, and a sync can be ended", async () => {
  const { name, repository } = await synced((id) => [configMap(id, { v: "first" })]);
  repository.commit({ "app/all.yaml": yaml(configMap(name, { v: "second" })) });
  await out(`app sync ${name}`);
  expect([await out(`app history ${name} -o id`), await dataOf(name)]).toEqual(["0\n1\n", { v: "second" }]);
  await out(`app rollback ${name}`);
  expect(await dataOf(name)).toEqual({ v: "first" });

  repository.commit({ "app/hook.yaml": yaml(argo(job(name), { hook: "PreSync" })) });
  await out(`app sync ${name} --async`);
  await eventually(async () => (await installation.application(name)).status.operationState.phase).toBe("Running");
  await out(`app terminate-op ${name}`);
  expect(await out(`app wait ${name} --operation`)).toMatch(/^Phase: +Failed$/m);
});

test("an Application's objects can be listed, read, patched, acted on and deleted", async () => {
  const { name } = await synced((id) => [configMap(id), deployment(id)]);
  expect((await out(`app resources ${name}`)).match(/ConfigMap|Deployment/g)?.sort()).toEqual([
    "ConfigMap",
    "Deployment",
  ]);
  expect(await out(`app get ${name} -o tree`)).toContain(`Deployment/${name}`);

  await out(["app", "patch-resource", name, "--kind", "ConfigMap", "--patch", '{"data": {"v": "2"}}']);
  await out(`app actions run ${name} flag --kind ConfigMap`);
  expect(JSON.parse(await out(`app get-resource ${name} --kind ConfigMap -o json`)).data).toEqual({
    v: "2",
    flag: "set",
  });
  expect(await out(`app actions list ${name} --kind ConfigMap`)).toMatch(/flag +true/);
  await out(`app actions run ${name} restart --kind Deployment`);
  expect(await kubectl(`get deployment ${name} -n ${installation.namespace} -o yaml`)).toContain("restartedAt");

  const request = { name, namespace: installation.namespace, resourceName: name, version: "v1", kind: "ConfigMap" };
  expect((await installation.api.call("applications.listResourceLinks", request)).items).toEqual([
    { title: "Logs", url: `https://logs.example.com/${name}/${name}` },
  ]);
  await out(`app delete-resource ${name} --kind ConfigMap --force`);
  expect(await dataOf(name)).toBeUndefined();
});

test("the logs of an Application's Pods come in the order of their times, and no other Pod's", async () => {
  const { name } = await synced((id) => [deployment(id, { spec: { replicas: 0 } })]);
  const at = (second, text) => `2026-01-01T00:00:0${second}.5Z ${text}\n`;
  const logs = { a: at(1, "one") + at(3, "three"), b: at(2, "two"), stranger: at(0, "canary") };
  const run = await kubelet(installation, logs);
  const uid = await kubectl(`get deployment ${name} -n ${installation.namespace} -o jsonpath={.metadata.uid}`);
  for (const pod of ["a", "b"])
    await run(pod, { ownerReferences: [{ apiVersion: "apps/v1", kind: "Deployment", name, uid }] });
  await run("stranger");
  await eventually(() => out(`app logs ${name}`)).toBe("one\ntwo\nthree\n");
  expect(await out(`app logs ${name} --kind Pod --name a --filter !ONE`)).toBe("three\n");
  expect(await out(`app logs ${name} --kind Pod --name stranger`)).toBe("");
});

test("an ApplicationSet can be tried, created, read and deleted", async () => {
  const name = uniqueName();
  const source = { repoURL: "http://127.0.0.1:1/repo", path: "app" };
  const spec = { project: "default", source, destination: { name: "in-cluster" } };
  const set = object("argoproj.io/v1alpha1", "ApplicationSet", name, {
    spec: {
      generators: [{ list: { elements: [{ id: "a" }] } }],
      template: { metadata: { name: `${name}-{{id}}` }, spec },
    },
  });
  const file = `${tempFolder({ "set.yaml": yaml(set) })}/set.yaml`;
  expect(await out(`appset generate ${file} -o yaml`)).toContain(`name: ${name}-a`);
  await out(`appset create ${file} --dry-run`);
  expect(await out("appset list -o name")).toBe("");
  await out(`appset create ${file}`);
  expect(await out(`appset get ${name}`)).toMatch(/^Project: +default$/m);
  await eventually(() => installation.application(`${name}-a`)).toBeDefined();
  await out(`appset delete ${name} -y`);
  expect((await installation.cli(`appset get ${name}`)).stderr).toContain("NotFound");
});

// Argo CD's client would need SPDY for the one, and its own Pods for the other.
describe.skipIf(process.env.CLI)("through the Kubernetes API", () => {
  test("--port-forward reaches the server's Pod", async () => {
    const { namespace, token } = installation;
    await (await kubelet(installation))("server", { labels: { "app.kubernetes.io/name": "argocd-server" } });
    const line = `proj list -o name --plaintext --auth-token ${token} --port-forward-namespace ${namespace}`;
    expect(await client(line)).toMatchObject({ stdout: "default\n", exitCode: 0 });
  });

  test("--core needs no server and no token", async () => {
    const name = uniqueName();
    const repository = (await sourceServer()).repository("repo", { "app/all.yaml": yaml(configMap(name)) });
    await installation.declare(name, repository.url);
    const KUBECONFIG = `${tempFolder({ config: await kubectl(`config view --raw --kubeconfig ${inject("kubeconfig")}`) })}/config`;
    await kubectl(`config set-context --current --namespace ${installation.namespace}`, { env: { KUBECONFIG } });
    const run = (line) => client(`${line} --core`, { env: { KUBECONFIG } });
    expect(await run(`app diff ${name}`)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("> kind: ConfigMap"),
    });
    expect(await run(`app sync ${name}`)).toMatchObject({ exitCode: 0, stderr: "" });
    expect(await dataOf(name)).toEqual({ v: "1" });
  });
});
