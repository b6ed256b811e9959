import { describe, expect, onTestFinished, test } from "vitest";
import { APPLICATIONS, PROJECTS } from "../../src/controllers/index.ts";
import { core } from "../../src/kube/index.ts";
import { sourceServer } from "../support/git.ts";
import { eventually, sharedInstallation, uniqueName } from "../support/installation.ts";
import { annotated, configMap, secret, yaml } from "../support/objects.ts";

const ANYWHERE = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const denied = { code: "PermissionDenied", message: "permission denied" };

const installation = sharedInstallation({ settings: { "resource.sensitive.mask.annotations": "example.com/token" } });

async function project() {
  const name = uniqueName();
  await installation.api.call("projects.create", { project: { metadata: { name }, spec: ANYWHERE } });
  return name;
}

/** An Application in a project of its own, with these objects in Git. */
async function deployable(...objects) {
  const [name, repository] = [
    await project(),
    (await sourceServer()).repository("repo", { "app/all.yaml": yaml(...objects) }),
  ];
  await installation.declare(name, repository.url, { project: name });
  const sync = async (request = {}) => {
    await installation.api.call("applications.sync", { name, ...request });
    await eventually(async () => (await installation.application(name)).status?.operationState?.phase).toBe(
      "Succeeded",
    );
  };
  return { name, repository, sync };
}

/** A client for a new account, once it has the first of these rights. */
async function clientWith(...rights) {
  const client = installation.as(await installation.account(uniqueName(), ...rights));
  const [resource, action, subresource] = rights[0].split(", ");
  await eventually(async () => (await client.call("accounts.canI", { resource, action, subresource })).value).toBe(
    "yes",
  );
  return client;
}

describe("rights", () => {
  test("an Application that is absent looks like one that is forbidden", async () => {
    const [{ name }, own] = [await deployable(), await project()];
    const client = await clientWith(`applications, get, ${own}/*, allow`);
    for (const each of [name, "absent"]) {
      await expect(client.call("applications.get", { name: each })).rejects.toMatchObject(denied);
      await expect(client.call("applications.get", { name: each, projects: [own] })).rejects.toMatchObject({
        code: "NotFound",
      });
    }
  });

  test("a change needs the right both where the Application is and where it would be", async () => {
    const [{ name }, other] = [await deployable(), await project()];
    const { spec } = await installation.application(name);
    const moved = { metadata: { name }, spec: { ...spec, project: other } };
    const moves = [
      ["applications.update", { application: moved }],
      ["applications.updateSpec", { name, spec: moved.spec }],
      ["applications.patch", { name, patchType: "merge", patch: JSON.stringify({ spec: { project: other } }) }],
      ["applications.create", { application: moved, upsert: true }],
    ];
    for (const held of [name, other]) {
      const client = await clientWith(
        ...["get", "create", "update"].map((action) => `applications, ${action}, ${held}/*, allow`),
      );
      for (const [method, request] of moves)
        await expect(client.call(method, request), method).rejects.toMatchObject(denied);
    }
    expect((await installation.application(name)).spec.project).toBe(name);
    await installation.api.call(...moves[0]);
    expect((await installation.application(name)).spec.project).toBe(other);
  });

  test("local manifests need the override right, and cannot be read back", async ({ signal }) => {
    const { name } = await deployable();
    const manifests = [configMap(name), secret(name, { password: "canary" })].map((each) => JSON.stringify(each));
    const syncer = await clientWith(`applications, sync, ${name}/*, allow`);
    await expect(syncer.call("applications.sync", { name, manifests })).rejects.toMatchObject(denied);
    const overrider = await clientWith(
      `applications, override, ${name}/*, allow`,
      `applications, sync, ${name}/*, allow`,
    );
    const answers = [await overrider.call("applications.sync", { name, manifests })];
    const { api, kube, namespace } = installation;
    await eventually(() => kube.get({ resource: core.configMaps, namespace, name })).toBeDefined();

    const watch = await api.stream("applications.watch", { name }, { signal });
    answers.push((await watch[Symbol.asyncIterator]().next()).value);
    answers.push(await api.call("applications.get", { name }), await api.call("applications.list", { name }));
    for (const answer of answers) expect(JSON.stringify(answer)).toMatch(/^(?!.*password).*initiatedBy/);
    const from = "/status/operationState/operation/sync/manifests";
    const patch = JSON.stringify([{ op: "test", path: from, value: [] }]);
    await api.call("applications.patch", { name, patch, patchType: "json" });
  });

  test("a right on some clusters is none to run a program on the server", async () => {
    const own = await project();
    const client = await clientWith(`clusters, create, ${own}/*, allow`, "clusters, create, https://*, allow");
    const config = { execProviderConfig: { command: "false", apiVersion: "client.authentication.k8s.io/v1" } };
    for (const server of [`${own}/host`, "https://127.0.0.1:1"])
      await expect(client.call("clusters.create", { cluster: { server, project: own, config } })).rejects.toMatchObject(
        denied,
      );
  });

  test("a project that permits no kinds still permits none once it is read and written back", async () => {
    const { api, kube, namespace } = installation;
    const address = { resource: PROJECTS, namespace, name: await project() };
    await kube.patch(address, {
      type: "merge",
      body: { spec: { namespaceResourceWhitelist: [], description: "none" } },
    });
    const read = () => api.call("projects.get", { name: address.name });
    await eventually(read).toMatchObject({ spec: { description: "none" } });
    await api.call("projects.update", { project: await read() });
    expect((await kube.get(address)).spec.namespaceResourceWhitelist).toEqual([]);
  });

  test("a project cannot take the control plane's cluster, however it spells it", async () => {
    const own = await project();
    const client = await clientWith(`clusters, create, ${own}/*, allow`);
    for (const server of ["https://kubernetes.default.svc", "kubernetes.default.svc", "Kubernetes.default.svc:443/"])
      await expect(client.call("clusters.create", { cluster: { server, project: own } })).rejects.toMatchObject(denied);
  });

  test("a copy of a cluster's Secret in its annotations is masked, and survives a write", async () => {
    const { api, kube, namespace } = installation;
    const [name, annotations] = [uniqueName(), { copy: '{"data": {"config": "canary"}}', team: "shop" }];
    const { metadata, ...rest } = secret(name, {
      name,
      server: "https://kubernetes.default.svc",
    });
    const labels = { "argocd.argoproj.io/secret-type": "cluster" };
    await kube.create(
      { resource: core.secrets, namespace },
      { ...rest, metadata: { ...metadata, labels, annotations } },
    );
    onTestFinished(() => kube.delete({ resource: core.secrets, namespace, name }));
    const read = () => api.call("clusters.get", { name }).catch(() => undefined);
    await eventually(read).toMatchObject({ annotations: { copy: "++++++++", team: "shop" } });
    await api.call("clusters.update", { cluster: await read(), updatedFields: ["annotations"] });
    expect((await kube.get({ resource: core.secrets, namespace, name })).metadata.annotations).toMatchObject(
      annotations,
    );
  });

  test("an update cannot start a sync or write the status", async () => {
    const { name } = await deployable(configMap(uniqueName()));
    const patch = JSON.stringify({
      operation: { sync: {} },
      status: { history: [{ id: 7 }] },
      metadata: { labels: { a: "b" } },
    });
    const { operation, status, metadata } = await installation.api.call("applications.patch", {
      name,
      patch,
      patchType: "merge",
    });
    expect([operation, status?.history, metadata.labels]).toEqual([undefined, undefined, { a: "b" }]);
  });

  test("a server-side diff shows no object that is not the Application's", async () => {
    const [{ name }, { kube, namespace }] = [await deployable(), installation];
    await kube.create({ resource: core.configMaps, namespace }, configMap(name, { hidden: "canary" }));
    const request = { appName: name, targetManifests: [JSON.stringify(configMap(name))] };
    const { items } = await installation.api.call("applications.serverSideDiff", request);
    expect(items).toMatchObject([{ name, liveState: "null", modified: true }]);
  });
});

describe("differences", () => {
  test("the client is given a last-applied annotation of the fields that we own, and the cluster is not", async () => {
    const id = uniqueName();
    const { name, repository, sync } = await deployable(configMap(id, { kept: "1", removed: "2" }));
    await sync();
    const address = { resource: core.configMaps, namespace: installation.namespace, name: id };
    await installation.kube.patch(
      address,
      { type: "merge", body: { data: { foreign: "3" } } },
      { fieldManager: "someone" },
    );
    repository.commit({ "app/all.yaml": yaml(configMap(id, { kept: "1" })) });
    await installation.api.call("applications.get", { name, refresh: "normal" });

    const { items } = await installation.api.call("applications.managedResources", { applicationName: name });
    const [normalized, predicted] = [items[0].normalizedLiveState, items[0].predictedLiveState].map((text) =>
      JSON.parse(text),
    );
    expect(JSON.parse(normalized.metadata.annotations[LAST_APPLIED]).data).toEqual({ kept: "1", removed: "2" });
    expect(predicted.data).toEqual({ kept: "1", foreign: "3" });
    expect((await installation.kube.get(address)).metadata.annotations).not.toHaveProperty([LAST_APPLIED]);
  });

  test("no answer holds a Secret's value, from its data or from an annotation", async () => {
    const id = uniqueName();
    const holding = (value) => annotated(secret(id, { password: value }), { "example.com/token": `${value}-token` });
    const { name, repository, sync } = await deployable(holding("canary-1"));
    await sync();
    const { api, kube, namespace } = installation;
    const body = { metadata: { annotations: { [LAST_APPLIED]: JSON.stringify(holding("canary-1")) } } };
    await kube.patch({ resource: core.secrets, namespace, name: id }, { type: "merge", body });
    repository.commit({ "app/all.yaml": yaml(holding("canary-2")) });

    const application = await api.call("applications.get", { name, refresh: "normal" });
    const { manifests } = await api.call("applications.getManifests", { name });
    const managed = await api.call("applications.managedResources", { applicationName: name });
    const judged = await api.call("applications.serverSideDiff", { appName: name, targetManifests: manifests });
    expect(managed.items).toMatchObject([{ kind: "Secret", modified: true }]);
    const all = JSON.stringify([application, manifests, managed, judged, installation.log()]);
    for (const trace of ["canary", btoa("canary")]) expect(all).not.toContain(trace);
  });

  test("a server-side diff gives a right guess at a Secret's value the same answer as a wrong one", async () => {
    const id = uniqueName();
    const holding = (password, more) => annotated(secret(id, { password }), { "example.com/token": password, ...more });
    const { name, sync } = await deployable(holding("rightly"));
    await sync();
    const send = (object) =>
      installation.api.call("applications.serverSideDiff", {
        appName: name,
        targetManifests: [JSON.stringify(object)],
      });
    const guess = (password) => send(holding(password, { guesses: `one ${password} two` }));
    expect(await guess("rightly")).toEqual(await guess("wrongly"));
    const unserved = await send({ ...secret(id, { password: "" }), apiVersion: "v2" });
    expect(JSON.stringify(unserved)).not.toContain(btoa("rightly"));
  });

  test("a stranger's commit confirms no guess, and is not planned with an Application's keys", async () => {
    const id = uniqueName();
    const { name, repository, sync } = await deployable(secret(id, { password: "rightly" }));
    await sync();
    const client = await clientWith(...["get", "sync"].map((action) => `applications, ${action}, ${name}/*, allow`));
    repository.git("switch", "--create", "fork");
    const [right, wrong] = ["rightly", "wrongly"].map((password) =>
      repository.commit({ "app/all.yaml": yaml(secret(id, { password })) }),
    );
    repository.git("switch", "main");
    const guess = (revision, as = client) =>
      as.call("applications.managedResources", { applicationName: name, revision });
    expect(await guess(right)).toEqual(await guess(wrong));
    expect((await guess(wrong, installation.api)).items[0].modified).toBe(true);

    const plan = () => client.call("applications.planSync", { name, revision: wrong, dryRun: true });
    await plan();
    const patch = JSON.stringify({ metadata: { annotations: { "bowline/sops": "true" } } });
    await installation.api.call("applications.patch", { name, patch, patchType: "merge" });
    await expect(plan()).rejects.toMatchObject(denied);
  });
});

describe("lists and watches", () => {
  const declareAll = async (project, names) => {
    const { url } = (await sourceServer()).repository("repo", { "app/README": "" });
    for (const name of names) await installation.declare(`${project}-${name}`, url, { project });
  };

  test("pages hold every Application once, though others come and go between them", async () => {
    const [name, { api }] = [await project(), installation];
    await declareAll(name, ["b", "c", "d", "e", "f"]);
    const page = async (query) => {
      const { items = [], metadata } = await api.call("applications.list", { projects: [name], ...query });
      return { ...metadata, names: items.map((item) => item.metadata.name.at(-1)).join("") };
    };
    await eventually(() => page()).toMatchObject({ names: "bcdef" });
    const first = await page({ limit: 2 });
    expect(first).toMatchObject({ names: "bc", remainingItemCount: 3 });
    await declareAll(name, ["a"]);
    await api.call("applications.delete", { name: `${name}-c`, cascade: false });
    await eventually(() => page()).toMatchObject({ names: "abdef" });
    const second = await page({ limit: 2, continue: first.continue });
    const third = await page({ limit: 2, continue: second.continue });
    expect([second.names, third.names, third.continue]).toEqual(["de", "f", undefined]);

    expect(await page({ sort: "-name", limit: 3 })).toMatchObject({ names: "fed" });
    expect(await page({ search: `${name}-D` })).toMatchObject({ names: "d" });
    await eventually(() => page({ sync: ["Synced"], health: ["Healthy"] })).toMatchObject({ names: "abdef" });
    expect(await page({ health: ["Degraded"] })).toMatchObject({ names: "" });
    for (const query of [{ sort: "constructor" }, { continue: "?" }, { limit: -1 }])
      await expect(page(query)).rejects.toMatchObject({ code: "InvalidArgument" });
  });

  test("a watcher learns nothing of an Application that has left its projects", async ({ signal }) => {
    const [own, other] = [await project(), await project()];
    await declareAll(own, ["a"]);
    const client = await clientWith(`applications, get, ${own}/*, allow`);
    const seen = [];
    for await (const { type, application } of await client.stream("applications.watch", {}, { signal })) {
      seen.push(`${type} ${application.spec.project}`);
      if (type === "DELETED") break;
      const address = { resource: APPLICATIONS, namespace: installation.namespace, name: `${own}-a` };
      await installation.kube.patch(address, { type: "merge", body: { spec: { project: other } } });
    }
    expect(seen.filter((event) => event !== `MODIFIED ${own}`)).toEqual([`ADDED ${own}`, `DELETED ${own}`]);
  });
});

test("the API takes no ApplicationSet that could make Applications in another project", async () => {
  const [own, other] = [await project(), await project()];
  const client = await clientWith(
    `applicationsets, create, ${own}/*, allow`,
    `applicationsets, create, {{p}}/*, allow`,
  );
  const template = (project) => ({ metadata: { name: "one" }, spec: { project, destination: {} } });
  const list = { elements: [{ p: other }] };
  for (const spec of [
    { generators: [{ list }], template: template("{{p}}") },
    { generators: [{ list: { ...list, template: template(other) } }], template: template(own) },
  ]) {
    const outcome = await client
      .call("applicationSets.create", { applicationset: { metadata: { name: own }, spec } })
      .catch((error) => error);
    expect(outcome.code).toMatch(/InvalidArgument|PermissionDenied/);
  }
  expect((await installation.api.call("applicationSets.list", {})).items ?? []).toEqual([]);
});
