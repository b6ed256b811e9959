import { describe } from "vitest";
import {
  argo,
  configMap,
  denial,
  deployment,
  job,
  object,
  secret,
  service,
  widget,
  widgetCrd,
  workload,
  yaml,
} from "../support/objects.ts";
import { test } from "../support/scenario.ts";

const withOptions = (base, options) => argo(base, { "sync-options": options });
const podOf = (live) => live.spec.template.spec;
const idOf = (live) => live.metadata.annotations?.["argocd.argoproj.io/tracking-id"];

describe.concurrent("sync", () => {
  test("reports each object, then each Application", async ({ app, expect }) => {
    app.declare(configMap("same"), configMap("changed"));
    await app.sync();
    const sha = app.declare(configMap("same"), configMap("changed", { v: "2" }), deployment("web"));
    const { stdout, stderr } = await app.sync("--wait");
    for (const line of ["same unchanged", "changed configured", "web created"]) expect(stdout).toContain(`/${line}\n`);
    expect(stdout).toMatch(new RegExp(`\n${app.name} +Synced +Healthy +${sha.slice(0, 7)}\n$`));
    expect(stderr).toBe("");
  });

  test("--dry-run changes nothing, even where a namespace and a CRD are to come", async ({ app, expect }) => {
    const [group, namespace] = [`${app.name}.example.com`, `${app.name}-new`];
    await app.apply(argo(configMap("gone"), { "tracking-id": `${app.name}:/ConfigMap:${app.name}/gone` }));
    app.configure({
      destination: { name: "in-cluster", namespace },
      syncPolicy: { syncOptions: ["CreateNamespace=true"] },
    });
    app.declare(configMap("a"), widget(group, "w"), widgetCrd(group), argo(job("hook"), { hook: "PreSync" }));
    const { stdout } = await app.sync("--dry-run --prune");
    for (const line of ["/a created", "/w created", "/gone pruned", "/hook would run"])
      expect(stdout).toContain(`${line} (dry run)`);
    expect(await app.get(`namespace/${namespace}`)).toBeUndefined();
    expect(await app.get(`crd/widgets.${group}`)).toBeUndefined();
    expect(await app.names("configmaps")).toEqual(["gone"]);
  });

  test("a CRD gains a field, and an object uses it, in one sync or dry run", async ({ app, expect }) => {
    const group = `${app.name}.example.com`;
    const schema = (spec) => Object.fromEntries(Object.keys(spec).map((name) => [name, { type: "integer" }]));
    const declare = (spec) =>
      app.declare(widgetCrd(group, { type: "object", properties: schema(spec) }), widget(group, "w", spec));
    declare({ size: 1 });
    await app.sync();
    declare({ size: 1, weight: 2 });
    await app.sync("--dry-run");
    await app.sync();
    expect((await app.get(`widgets.${group}/w`)).spec).toEqual({ size: 1, weight: 2 });
  });

  test("--wait says what it waits for, and what was missing when it is cut short", async ({ app, expect }) => {
    app.declare(deployment("web", { simulate: "hang" }));
    expect((await app.sync()).stdout).toMatch(/ Synced +Progressing /);
    const sync = app.bowline("sync --wait --timeout 1000h");
    await expect.poll(() => sync.output.stdout, { timeout: 60_000 }).toMatch(/waiting for healthy state of .*web/);
    sync.child.kill("SIGINT");
    const { stderr, exitCode } = await sync;
    expect(exitCode).toBe(20);
    expect(stderr).toMatch(/^error: \w+: Deployment \w+\/web is Progressing.*; interrupted\n$/);
  });

  test("--wait fails for a Degraded Application", async ({ app, expect }) => {
    app.declare(job("once", { simulate: "fail" }));
    expect(await app.bowline("sync --wait")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/once is Degraded/),
    });
  });

  test("keeps every digit of a long integer, and warns of a misspelt field", async ({ app, expect }) => {
    app.declare(job("once", { spec: { activeDeadlineSeconds: 9007199254740993n, parallellism: 2 } }));
    expect((await app.sync()).stdout).toContain("Job has no field spec.parallellism");
    expect((await app.get("job/once")).spec.activeDeadlineSeconds).toBe(9007199254740993n);
  });
});

describe.concurrent("bad input changes nothing", () => {
  const cases = {
    "a file that does not parse": ["apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b\n", /app\/bad\.yaml:\d/],
    "a lost separator": [yaml(configMap("b")) + yaml(configMap("c")).slice(4), /app\/bad\.yaml:\d+: .*"---"/],
    "a kind that is not served": [yaml(widget("absent.example.com", "w")), /does not serve Widget.*app\/bad\.yaml:2/],
    "a value of the wrong type": [yaml(configMap("b", { on: true })), /data\.on must be a string.*app\/bad\.yaml:2/],
  };
  test.for(Object.keys(cases))("%s", async (name, { app, expect }) => {
    const [text, message] = cases[name];
    await app.apply(argo(configMap("old"), { "tracking-id": `${app.name}:/ConfigMap:${app.name}/old` }));
    app.repo.commit({ "app/a.yaml": yaml(configMap("a")), "app/bad.yaml": text });
    const { stderr, exitCode } = await app.bowline("sync --prune --yes");
    // A kind whose CRD another test has just deleted gives a warning.
    expect([exitCode, stderr]).toEqual([20, expect.stringMatching(/^(warning: .* 404 .*\n)?error: .*\n$/)]);
    expect(stderr).toMatch(message);
    expect(await app.names("configmaps")).toEqual(["old"]);
  });

  test("no refusal quotes a Secret's values", async ({ app, expect }) => {
    await app.apply(secret("typed", { password: "old-canary" }), secret("listed", { password: "old-canary" }));
    app.syncOptions("Validate=false");
    app.declare(
      { ...secret("typed", { password: "new-canary" }), type: "example.com/other" },
      secret("listed", { password: ["new-canary"] }),
      object("v1", "Secret", "raw", { data: { password: "new-canary" } }),
      { ...secret("docker", { ".dockerconfigjson": "new-canary" }), type: "kubernetes.io/dockerconfigjson" },
    );
    const results = [await app.bowline("diff"), await app.bowline("sync")];
    expect(results[1].stdout.match(/ failed$/gm)).toHaveLength(4);
    expect(JSON.stringify(results)).not.toMatch(/canary|LWNhbmFye/);
  });
});

describe.concurrent("what is live does not stand in the way", () => {
  const probe = (handler) => ({ container: { livenessProbe: handler } });
  const volume = (source) => ({
    container: { volumeMounts: [{ name: "data", mountPath: "/data" }] },
    pod: { volumes: [{ name: "data", ...source }] },
  });
  const env = (value) => ({ container: { env: [{ name: "A", ...value }] } });
  const inPod = (spec) => ({ spec: { template: { spec } } });
  const inContainer = (fields) => inPod({ containers: [{ name: "main", ...fields }] });
  const http = { httpGet: { path: "/", port: 80 } };
  const fromField = { valueFrom: { fieldRef: { fieldPath: "metadata.name" } } };
  const budget = (spec) => object("policy/v1", "PodDisruptionBudget", "budget", { spec });
  const daemons = (options) => workload("DaemonSet", "daemons", options);
  const database = (spec, image) =>
    workload("StatefulSet", "db", {
      container: { image },
      spec: {
        volumeClaimTemplates: [
          {
            metadata: { name: "d" },
            spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: 9 } } },
          },
        ],
        ...spec,
      },
    });

  // Each row: an object in Git, an edit by hand, and the object in Git afterwards.
  const changes = [
    [
      deployment("probe-changed", probe(http)),
      inContainer({ livenessProbe: { httpGet: { path: "/hand" } } }),
      deployment("probe-changed", probe({ tcpSocket: { port: 80 } })),
    ],
    [
      deployment("probe-swapped", probe(http)),
      inContainer({ livenessProbe: { httpGet: null, exec: { command: ["true"] } } }),
      deployment("probe-swapped", probe(http)),
    ],
    [
      deployment("volume", volume({ configMap: { name: "a" } })),
      inPod({ volumes: [{ name: "data", configMap: { name: "hand" } }] }),
      deployment("volume", volume({ emptyDir: {} })),
    ],
    [
      deployment("value", env({ value: "git" })),
      inContainer({ env: [{ name: "A", value: null, ...fromField }] }),
      deployment("value", env({ value: "git" })),
    ],
    [
      deployment("reference", env(fromField)),
      inContainer({ env: [{ name: "A", valueFrom: { fieldRef: null, secretKeyRef: { name: "s", key: "k" } } }] }),
      deployment("reference", env(fromField)),
    ],
    [
      deployment("port", { container: { ports: [{ name: "http", containerPort: 80 }] } }),
      inContainer({ ports: [{ $patch: "replace" }, { name: "http", containerPort: 81 }] }),
      deployment("port", { container: { ports: [{ name: "http", containerPort: 80 }] } }),
    ],
    [budget({ minAvailable: 1 }), { spec: { minAvailable: 2 } }, budget({ maxUnavailable: 1 })],
    [
      service("fenced", { type: "LoadBalancer", loadBalancerSourceRanges: ["192.0.2.0/24"] }),
      { spec: { loadBalancerSourceRanges: ["192.0.2.0/25"] } },
      service("fenced", { type: "ClusterIP" }),
    ],
    [deployment("strategy"), {}, deployment("strategy", { spec: { strategy: { type: "Recreate" } } })],
    [daemons(), {}, daemons({ spec: { updateStrategy: { type: "OnDelete" } } })],
    [database({}, "db:1"), {}, database({ updateStrategy: { type: "OnDelete" } }, "db:2")],
    [service("inside", { type: "LoadBalancer", externalTrafficPolicy: "Local" }), {}, service("inside")],
    [service("opened"), { spec: { type: "NodePort" } }, service("opened", { type: "ClusterIP" })],
    [service("alias"), {}, service("alias", { type: "ExternalName", externalName: "example.com" })],
    [service("sticky", { sessionAffinity: "ClientIP" }), {}, service("sticky", { sessionAffinity: "None" })],
    [
      service("unnamed", { ports: [{ port: 80 }] }),
      { spec: { ports: [{ $patch: "replace" }, { port: 81 }] } },
      service("unnamed", { ports: [{ port: 80 }] }),
    ],
  ];
  const pathOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;

  test.for(["bowline", "kubectl"])("of objects that %s applied first", async (first, { app, expect }) => {
    const [before, after] = [changes.map((row) => row[0]), changes.map((row) => row[2])];
    app.declare(...before);
    await (first === "kubectl" ? app.apply(...before) : app.sync());
    for (const [live, edit] of changes) if (edit.spec) await app.patch(pathOf(live), edit);
    const all = async () => JSON.parse(await app.kubectl(["get", "-ojson", ...after.map(pathOf)])).items;
    const uids = (await all()).map(({ metadata }) => metadata.uid);

    app.declare(...after);
    expect((await app.sync()).stdout).toContain("/budget configured; warning: spec.minAvailable stood in the way");
    const live = await all();
    expect(live.map(({ metadata }) => metadata.uid)).toEqual(uids);
    expect(live.filter(({ kind }) => kind !== "StatefulSet")).toMatchObject(
      after.filter(({ kind }) => kind !== "StatefulSet"),
    );
    expect(await app.bowline("diff")).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/^\w+: no differences/),
    });
  });

  test("what left Git goes from an object that kubectl applied, and others' fields stay", async ({ app, expect }) => {
    const variables = (...names) => names.map((name) => ({ name, value: "1" }));
    const container = { env: variables("KEPT", "DROPPED", "KEPT"), livenessProbe: http };
    await app.apply(deployment("web", { container, spec: { minReadySeconds: 1 } }), secret("s", { a: "1", b: "2" }));
    await app.patch("deployment/web", {
      ...inContainer({ env: variables("HAND") }),
      metadata: { labels: { by: "hand" } },
    });
    app.declare(deployment("web", { container: { env: variables("KEPT") } }), secret("s", { a: "1" }));

    const { stdout } = await app.bowline("diff");
    for (const removed of [/^- +minReadySeconds/m, /^- +livenessProbe/m, /^- .*DROPPED/m, /^- +b: /m])
      expect(stdout).toMatch(removed);
    expect(stdout).not.toMatch(/^-.*(HAND|hand)/m);

    await app.sync();
    const live = await app.get("deployment/web");
    expect(podOf(live).containers[0].env).toHaveLength(2);
    expect(podOf(live).containers[0].env).toEqual(expect.arrayContaining(variables("KEPT", "HAND")));
    expect([podOf(live).containers[0].livenessProbe, live.spec.minReadySeconds]).toEqual([undefined, undefined]);
    expect(live.metadata.labels).toEqual({ by: "hand" });
    expect(JSON.stringify(live.metadata)).not.toMatch(/last-applied|client-side/);
    expect(Object.keys((await app.get("secret/s")).data)).toEqual(["a"]);
  });
});

describe.concurrent("sync options", () => {
  test("Force recreates an object for an immutable field, and for nothing else", async ({ app, expect }) => {
    const once = (image) => job("once", { container: { image } });
    const uid = async () => (await app.get("job/once")).metadata.uid;
    app.declare(once("a"), service("db"));
    await app.sync();
    const first = await uid();

    app.declare(once("b"), service("db"));
    const { stderr, exitCode } = await app.bowline("sync");
    expect([exitCode, stderr]).toEqual([20, expect.stringContaining("once: spec.template: field is immutable")]);
    app.declare(once(""), service("db"));
    expect((await app.bowline("sync --force")).exitCode).toBe(20);
    expect(await uid()).toBe(first);

    app.declare(withOptions(once("b"), "Force=true"), withOptions(service("db", { clusterIP: "None" }), "Force=true"));
    await app.sync();
    expect(podOf(await app.get("job/once")).containers[0].image).toBe("b");
    expect((await app.get("service/db")).spec.clusterIP).toBe("None");
  });

  test("Replace drops others' fields in place, and with Force recreates at every sync", async ({ app, expect }) => {
    app.declare(withOptions(configMap("a"), "Replace=true"), withOptions(job("once"), "Replace=true,Force=true"));
    await app.sync();
    await app.patch("configmap/a", { data: { foreign: "1" } });
    const before = [await app.get("configmap/a"), await app.get("job/once")];
    await app.sync();
    expect(await app.get("configmap/a")).toMatchObject({ metadata: { uid: before[0].metadata.uid } });
    expect((await app.get("configmap/a")).data).toEqual({ v: "1" });
    expect((await app.get("job/once")).metadata.uid).not.toBe(before[1].metadata.uid);
  });

  test("Force deletes nothing that could not be made again", async ({ app, expect }) => {
    await app.apply(configMap("a"), ...denial(app.name, "CREATE", "configmaps"));
    const attempt = () => app.kubectl("create configmap b --dry-run=server").catch(({ message }) => message);
    await expect.poll(attempt, { timeout: 60_000, interval: 300 }).toContain("denied");
    app.declare(withOptions(configMap("a"), "Replace=true,Force=true"));
    expect(await app.bowline("sync")).toMatchObject({ exitCode: 20, stderr: expect.stringContaining("denied") });
    expect(await app.names("configmaps")).toEqual(["a"]);
  });

  test("Force takes over the old object's node port and share of a quota, and no more", async ({ app, expect }) => {
    const at = (name, ...nodePorts) =>
      service(name, {
        type: "NodePort",
        ports: nodePorts.map((nodePort, i) => ({ name: `p${i}`, port: 80 + i, nodePort })),
      });
    const uid = async () => (await app.get("service/own")).metadata.uid;
    const force = (...nodePorts) => {
      app.declare(withOptions(at("own", ...nodePorts), "Replace=true,Force=true"));
      return app.bowline("sync");
    };
    const limit = async (hard) => {
      await app.apply(object("v1", "ResourceQuota", "q", { spec: { hard } }));
      const status = async () => (await app.get("quota/q")).status;
      await expect.poll(status, { timeout: 60_000 }).toEqual({ hard, used: { "services.nodeports": "2" } });
    };
    await app.apply(at("own", 30_011), at("other", 30_012));
    const first = await uid();
    expect((await force(30_011, 30_012)).stderr).toContain("already allocated");
    expect((await force(30_011, 30_011)).stderr).toContain("already allocated");
    await limit({ "services.nodeports": "1" });
    expect((await force(30_011)).stderr).toContain("exceeded quota");
    await limit({ "services.nodeports": "2" });
    expect((await force(30_011, 30_014)).stderr).toContain("exceeded quota");
    expect(await uid()).toBe(first);
    expect(await force(30_011)).toMatchObject({ exitCode: 0 });
    expect(await uid()).not.toBe(first);
  });

  test("Force makes a Job anew under a quota that it fills", async ({ app, expect }) => {
    const hard = { "count/jobs.batch": "1" };
    app.declare(withOptions(job("once"), "Replace=true,Force=true"));
    await app.sync();
    await app.apply(object("v1", "ResourceQuota", "q", { spec: { hard } }));
    await expect.poll(async () => (await app.get("quota/q")).status.used, { timeout: 60_000 }).toEqual(hard);
    const { uid } = (await app.get("job/once")).metadata;
    await app.sync();
    expect((await app.get("job/once")).metadata.uid).not.toBe(uid);
  });

  test("CreateNamespace makes the namespace, and keeps managedNamespaceMetadata on it", async ({ app, expect }) => {
    const namespace = `${app.name}-new`;
    const manage = (labels) =>
      app.configure({
        destination: { name: "in-cluster", namespace },
        syncPolicy: { syncOptions: ["CreateNamespace=true"], managedNamespaceMetadata: { labels } },
      });
    app.declare(configMap("a"));
    manage({ tier: "gold", old: "1" });
    await app.sync();
    await app.kubectl(`label namespace ${namespace} foreign=1`);
    manage({ tier: "silver" });
    expect((await app.bowline("diff")).stdout).toContain(`===== /Namespace /${namespace} ======`);
    await app.sync("--prune");
    const live = await app.get(`namespace/${namespace}`);
    expect(live.metadata.labels).toEqual({ tier: "silver", foreign: "1", "kubernetes.io/metadata.name": namespace });
    expect(idOf(live)).toBeUndefined();
  });

  test("RespectIgnoreDifferences keeps ignored values, even those that leave Git", async ({ app, expect }) => {
    app.configure({
      ignoreDifferences: [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }],
      syncPolicy: { syncOptions: ["RespectIgnoreDifferences=true"] },
    });
    app.declare(deployment("scaled", { spec: { replicas: 1 } }), deployment("freed", { spec: { replicas: 2 } }));
    await app.sync();
    await app.patch("deployment/scaled", { spec: { replicas: 0 } });
    app.declare(deployment("scaled", { spec: { replicas: 1, minReadySeconds: 1 } }), deployment("freed"));
    await app.sync();
    expect((await app.get("deployment/scaled")).spec).toMatchObject({ replicas: 0, minReadySeconds: 1 });
    expect((await app.get("deployment/freed")).spec.replicas).toBe(2);
  });

  test("ApplyOutOfSyncOnly passes over what is in sync, and a typo gets a warning", async ({ app, expect }) => {
    app.syncOptions("ApplyOutOfSyncOnly=true", "ServerSideApply=true", "Prune=flase");
    app.declare(configMap("same"));
    await app.sync();
    app.declare(configMap("same"), configMap("new"));
    const { stdout, stderr } = await app.sync();
    expect(stdout.match(/ConfigMap .*/g)).toEqual([`ConfigMap ${app.name}/new created`]);
    expect(stderr).toBe(`warning: ${app.name}: "Prune=flase" is not a sync option\n`);
  });

  test("FailOnSharedResource refuses to take another Application's object", async ({ app, expect }) => {
    const id = `other:/ConfigMap:${app.name}/a`;
    await app.apply(argo(configMap("a"), { "tracking-id": id }));
    app.declare(configMap("a"));
    app.syncOptions("FailOnSharedResource=true");
    expect(await app.bowline("sync")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/belongs to the Application other/),
    });
    expect(idOf(await app.get("configmap/a"))).toBe(id);
    app.syncOptions();
    expect((await app.sync()).stderr).toContain(`part of the Applications ${app.name} and other`);
    expect(idOf(await app.get("configmap/a"))).toBe(`${app.name}:/ConfigMap:${app.name}/a`);
  });

  test("ClientSideApplyMigration=false leaves kubectl's fields to kubectl", async ({ app, expect }) => {
    await app.apply(configMap("a", { kept: "1", dropped: "1" }));
    app.declare(configMap("a", { kept: "2" }));
    app.syncOptions("ClientSideApplyMigration=false");
    await app.sync();
    expect((await app.get("configmap/a")).data).toEqual({ kept: "2", dropped: "1" });
  });

  test("SkipDryRunOnMissingResource lets a sync start before someone else installs a CRD", async ({ app, expect }) => {
    const group = `${app.name}.example.com`;
    app.declare(configMap("a"), withOptions(widget(group, "w"), "SkipDryRunOnMissingResource=true"));
    const sync = app.bowline("sync");
    await expect.poll(() => sync.output.stdout, { timeout: 60_000 }).toContain("/a created");
    await app.apply(widgetCrd(group));
    expect((await sync).exitCode).toBe(0);
    expect(await app.names(`widgets.${group}`)).toEqual(["w"]);
  });
});

describe.concurrent("tracking", () => {
  test("an id names the object, with the destination's namespace if it has none", async ({ app, expect }) => {
    const ingress = object("networking.k8s.io/v1", "Ingress", "web", {
      spec: { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
    });
    await app.apply(argo(ingress, { "tracking-id": `${app.name}:extensions/Ingress:${app.name}/web` }));
    const { uid } = (await app.get("ingress/web")).metadata;
    app.declare(
      ingress,
      object("rbac.authorization.k8s.io/v1", "ClusterRole", app.name, { metadata: { namespace: "x" } }),
    );
    await app.sync("--prune");
    const [live, role] = [await app.get("ingress/web"), await app.get(`clusterrole/${app.name}`)];
    expect([live.metadata.uid, idOf(live)]).toEqual([uid, `${app.name}:networking.k8s.io/Ingress:${app.name}/web`]);
    expect(idOf(role)).toBe(`${app.name}:rbac.authorization.k8s.io/ClusterRole:${app.name}/${app.name}`);
    expect(role.metadata.labels).toBeUndefined();
  });

  test("the method comes from the cluster's argocd-cm, under --setting", async ({ app, expect }) => {
    const labels = { "app.kubernetes.io/instance": app.name };
    const labelled = object("v1", "Secret", "labelled", { metadata: { labels } });
    await app.apply(configMap("argocd-cm", { "application.resourceTrackingMethod": "label" }), labelled);
    app.declare(secret("a", {}));
    await app.sync("--prune --setting application.resourceTrackingMethod=annotation+label");
    const both = await app.get("secret/a");
    expect([both.metadata.labels, idOf(both)]).toEqual([labels, `${app.name}:/Secret:${app.name}/a`]);
    expect(await app.names("secrets")).toEqual(["a", "labelled"]);
    await app.sync("--prune");
    expect(idOf(await app.get("secret/a"))).toBeUndefined();
    expect(await app.names("secrets")).toEqual(["a"]);
  });
});

describe.concurrent("several Applications", () => {
  const inWave = (app, wave, path) =>
    argo(app.application({}, { name: `${app.name}-${path}`, path }), { "sync-wave": wave });

  test("a later wave can use the CRD of an earlier one", async ({ app, expect }) => {
    const group = `${app.name}.example.com`;
    app.repo.commit({ "crd/a.yaml": yaml(widgetCrd(group)), "use/a.yaml": yaml(widget(group, "w")) });
    app.roots(inWave(app, 1, "use"), inWave(app, 0, "crd"));
    await app.sync();
    expect(await app.names(`widgets.${group}`)).toEqual(["w"]);
  });

  test("a failure holds back later waves, but not its own", async ({ app, expect }) => {
    app.repo.commit({ "beside/a.yaml": yaml(configMap("beside")), "later/a.yaml": yaml(configMap("later")) });
    app.roots(inWave(app, 0, "absent"), inWave(app, 0, "beside"), inWave(app, 1, "later"));
    expect(await app.bowline("sync")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/-later: not synced, as \w+-absent failed/),
    });
    expect(await app.names("configmaps")).toEqual(["beside"]);
  });
});
