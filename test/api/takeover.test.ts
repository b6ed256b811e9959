import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { APPLICATIONS, LEASES } from "../../src/controllers/index.ts";
import { apps, core } from "../../src/kube/index.ts";
import { bowline, kubectl } from "../support/commands.ts";
import { sourceServer, tempFolder } from "../support/git.ts";
import { eventually, ownInstallation, serve, uniqueName } from "../support/installation.ts";
import { annotated, argo, configMap, deployment, object, secret, yaml } from "../support/objects.ts";

const PART_OF = { "app.kubernetes.io/part-of": "argocd" };

test("what Argo CD has synced is adopted, observed, left alone while it runs, and then taken over unchanged", async () => {
  const { kube, namespace, declare, application } = await ownInstallation({
    flags: "--no-applications",
    settings: { "exec.enabled": "true" },
  });
  const web = (env) => deployment("adopted", { container: { env }, spec: { replicas: 0 } });
  const env = [{ name: "OLD", value: "1" }];
  const repository = (await sourceServer()).repository("fleet", { "app/web.yaml": yaml(web(env)) });

  // Argo CD applies on the client, as argocd-controller, and writes a status.
  const tracked = argo(web(env), { "tracking-id": `adopted:apps/Deployment:${namespace}/adopted` });
  await kubectl(`-n ${namespace} apply --field-manager argocd-controller -f -`, { input: yaml(tracked) });
  await declare("adopted", repository.url, { syncPolicy: { automated: { selfHeal: true } } });
  const resources = [
    { group: "apps", version: "v1", kind: "Deployment", namespace, name: "adopted", status: "Synced" },
  ];
  const tell = (status) =>
    kube.patch({ resource: APPLICATIONS, namespace, name: "adopted" }, { type: "merge", body: { status } });
  await tell({ sync: { status: "Synced", revision: repository.head() }, health: { status: "Healthy" }, resources });
  const labels = { ...PART_OF, "app.kubernetes.io/name": "argocd-application-controller" };
  const controller = annotated(deployment("argocd-application-controller"), { "meta.helm.sh/release-name": "argo" });
  controller.metadata.labels = labels;
  Object.assign(controller.spec.template.metadata.labels, labels);
  await kube.create({ resource: apps.deployments, namespace }, controller);
  const live = () => kube.get({ resource: apps.deployments, namespace, name: "adopted" });
  await eventually(async () => (await live()).status.observedGeneration).toBe(1);

  const same = await bowline(`adopt -n ${namespace}`);
  expect(same).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("adopted: the same; a first sync would change nothing"),
  });
  expect(same.stdout).toMatch(
    /exec.enabled: not implemented.*scale --replicas=0 deployment\/argocd-application-controller.*owner=helm,name=argo/s,
  );
  const { metadata } = await tell({ health: { status: "Degraded" } });
  const other = await bowline(`adopt -n ${namespace} -o json`);
  expect([other.exitCode, JSON.parse(other.stdout).applications[0].disagreements]).toEqual([
    1,
    ["the health is Degraded in the status, and Healthy for bowline"],
  ]);

  const [observer, successor] = await Promise.all(
    ["--observe --listen 127.0.0.1:0 --plaintext", "--no-api"].map((flags) => serve(`-n ${namespace} ${flags}`)),
  );
  onTestFinished(() => Promise.all([observer.kill(), successor.kill()]));
  await eventually(() => observer.output.stderr).toContain("bowline disagrees");
  expect(successor.output.stderr).toContain("Argo CD's controller is running");
  expect([
    (await application("adopted")).metadata.resourceVersion,
    await kube.list({ resource: LEASES, namespace }),
  ]).toEqual([metadata.resourceVersion, []]);

  const before = await live();
  await kube.delete(
    { resource: apps.deployments, namespace, name: controller.metadata.name },
    { propagation: "Background" },
  );
  await eventually(async () => (await application("adopted")).status.health.status).toBe("Healthy");
  expect([(await application("adopted")).status.sync.status, await live()]).toEqual(["Synced", before]);
  repository.commit({ "app/web.yaml": yaml(web(undefined)) });
  await kube.patch(
    { resource: APPLICATIONS, namespace, name: "adopted" },
    { type: "merge", body: argo({ metadata: {} }, { refresh: "normal" }) },
  );
  await eventually(async () => (await live()).spec.template.spec.containers[0].env).toBeUndefined();
});

test("a backup restores an installation elsewhere, prunes without touching workloads, and doctor names what is broken", async () => {
  const { kube, namespace, declare, out } = await ownInstallation({
    flags: "--no-applications",
    settings: { url: "https://cd.example.com" },
  });
  const { url } = (await sourceServer()).repository("kept", { "app/a.yaml": yaml(configMap("a")) });
  await declare("adopted", url);
  await declare("lost", `${url}-absent`);
  await kube.create({ resource: core.secrets, namespace }, secret("unrelated", { a: "b" }));
  const doctor = await bowline(`doctor -n ${namespace}`);
  expect([doctor.exitCode, doctor.stdout.match(/^FAIL +\S+ \S+/gm)]).toEqual([1, [`FAIL  repository ${url}-absent`]]);

  const [file, target] = [join(tempFolder(), "backup.yaml"), uniqueName()];
  await bowline(`admin export -n ${namespace} -o ${file}`);
  expect(readFileSync(file, "utf8")).not.toMatch(/unrelated|resourceVersion/);
  await kube.create({ resource: core.namespaces }, object("v1", "Namespace", target));
  const restore = (flags = "") => out(`admin import -n ${target} ${file} ${flags}`);
  await expect(restore("--kube-context elsewhere")).rejects.toThrow("elsewhere");
  await expect(restore("--server https://elsewhere.invalid")).rejects.toThrow("--context");
  expect(await restore("--dry-run")).toContain(`Application ${target}/adopted created (dry run)`);
  expect(await restore()).toContain(`Secret ${target}/argocd-secret created`);
  expect((await bowline(`admin export -n ${target}`)).stdout).toBe(readFileSync(file, "utf8"));

  const extra = object("argoproj.io/v1alpha1", "Application", "extra", {
    metadata: { finalizers: ["resources-finalizer.argocd.argoproj.io"] },
    spec: { project: "default", destination: {} },
  });
  await kube.create({ resource: APPLICATIONS, namespace: target }, extra);
  expect(await restore()).toBe(`Application ${target}/extra needs pruning\n`);
  await restore("--prune");
  expect(await kube.get({ resource: APPLICATIONS, namespace: target, name: "extra" })).toBeUndefined();

  await out(`admin import -n ${target} -`, { input: yaml(secret("argocd-secret", { key: "by hand" })) });
  const { data } = await kube.get({ resource: core.secrets, namespace: target, name: "argocd-secret" });
  expect(data).toEqual({ key: btoa("by hand") });
});
