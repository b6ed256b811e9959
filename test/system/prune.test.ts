import { describe } from "vitest";
import { argo, configMap, denial, deployment, object, secret, widgetCrd, yaml } from "../support/objects.ts";
import { test } from "../support/scenario.ts";

const withOptions = (base, options) => argo(base, { "sync-options": options });

/** Makes objects live with the Application's tracking id, as if they had once been in Git. */
function leftOver(app, ...objects) {
  const groupOf = ({ apiVersion }) => apiVersion.replace(/\/?v1$/, "");
  const idOf = (each) => `${app.name}:${groupOf(each)}/${each.kind}:${app.name}/${each.metadata.name}`;
  return app.apply(...objects.map((each) => argo(each, { "tracking-id": idOf(each) })));
}

describe.concurrent("pruning", () => {
  test("needs --prune", async ({ app, expect }) => {
    await leftOver(app, configMap("gone"));
    app.declare(configMap("kept"));
    expect((await app.sync()).stdout).toMatch(/gone ignored \(requires pruning\)[\s\S]* OutOfSync /);
    expect(await app.names("configmaps")).toEqual(["gone", "kept"]);
    expect((await app.sync("--prune")).stdout).toMatch(/gone pruned[\s\S]* Synced /);
    expect(await app.names("configmaps")).toEqual(["kept"]);
  });

  test("goes from the highest wave down, and PruneLast after all else", async ({ app, expect }) => {
    const inWave = (name, wave) => argo(configMap(name), { "sync-wave": wave });
    await leftOver(app, inWave("low", -1), inWave("high", 1), withOptions(configMap("last"), "PruneLast=true"));
    app.declare(inWave("new", 5));
    const { stdout } = await app.sync("--prune");
    expect(stdout.match(/\w+ (pruned|created)/g)).toEqual(["high pruned", "low pruned", "new created", "last pruned"]);
  });

  test("follows PrunePropagationPolicy", async ({ app, expect }) => {
    await leftOver(app, deployment("taken"), withOptions(deployment("orphaned"), "PrunePropagationPolicy=orphan"));
    const owners = () => app.kubectl("get replicasets -o jsonpath={.items[*].metadata.labels.app}");
    await expect.poll(owners, { timeout: 60_000 }).toBe("orphaned taken");
    app.declare(configMap("kept"));
    await app.sync("--prune");
    await expect.poll(() => app.names("deployments"), { timeout: 60_000 }).toEqual([]);
    expect(await owners()).toBe("orphaned");
  });

  test("that is refused quotes no Secret's value, and holds back its wave", async ({ app, expect }) => {
    await leftOver(app, secret("gone", { password: "canary" }));
    await app.apply(...denial(app.name, "DELETE", "secrets", "'keep ' + string(oldObject.data.password)"));
    const attempt = () => app.kubectl("delete secret gone --dry-run=server").catch(({ message }) => message);
    await expect.poll(attempt, { timeout: 60_000, interval: 300 }).toMatch(/keep (canary|Y2FuYXJ5)/);
    app.declare(configMap("new"));
    expect(await app.bowline("sync --prune")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/keep \+{8}/),
    });
    expect(await app.names("configmaps")).toEqual([]);
  });
});

describe.concurrent("the guards spare", () => {
  test("an object with a copied id, a child, and a CRD", async ({ app, expect }) => {
    const crd = widgetCrd(`${app.name}.example.com`);
    const copied = { "tracking-id": `${app.name}:/ConfigMap:${app.name}/kept` };
    await app.apply(argo(configMap("copy"), copied), argo(secret("kept", {}), copied));
    const { uid } = (await app.get("configmap/copy")).metadata;
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "copy", uid }];
    await leftOver(app, crd, configMap("gone"), object("v1", "ConfigMap", "child", { metadata: { ownerReferences } }));
    app.declare(configMap("kept"));
    expect((await app.sync("--prune --yes")).stdout).toMatch(/ Synced /);
    expect([await app.names("configmaps"), await app.names("secrets")]).toEqual([["child", "copy", "kept"], ["kept"]]);
    expect((await app.get(`crd/${crd.metadata.name}`)).metadata.deletionTimestamp).toBeUndefined();
  });

  test("Prune=false for good, and Prune=confirm until it is confirmed", async ({ app, expect }) => {
    await leftOver(app, withOptions(configMap("never"), "Prune=false"), withOptions(configMap("ask"), "Prune=confirm"));
    app.declare(secret("kept", {}));
    expect(await app.bowline("sync --prune")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/Prune=confirm; give it with --yes/),
    });
    expect(await app.names("configmaps")).toEqual(["ask", "never"]);
    expect((await app.sync("--prune --yes")).stdout).toContain("never not pruned: it has Prune=false");
    expect(await app.names("configmaps")).toEqual(["never"]);
  });

  test("everything when the render is empty, unless that is confirmed or allowed", async ({ app, expect }) => {
    await leftOver(app, configMap("a"));
    expect(await app.bowline("sync --prune")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/declares no object at all/),
    });
    expect(await app.names("configmaps")).toEqual(["a"]);
    await app.sync("--prune --yes");
    expect(await app.names("configmaps")).toEqual([]);

    await leftOver(app, configMap("b"));
    app.configure({ syncPolicy: { automated: { allowEmpty: true } } });
    await app.sync("--prune");
    expect(await app.names("configmaps")).toEqual([]);
  });

  test("what another Application declares, and a namespace that it uses", async ({ app, expect }) => {
    const namespace = `${app.name}-shared`;
    await leftOver(app, configMap("moved"), object("v1", "Namespace", namespace));
    const tenant = object("v1", "ConfigMap", "tenant", { metadata: { namespace } });
    app.repo.commit({ "app/a.yaml": yaml(configMap("kept")), "other/a.yaml": yaml(configMap("moved"), tenant) });
    app.roots(app.application(), app.application({}, { name: "other", path: "other" }));
    const { stdout } = await app.sync(`${app.name} --prune --yes`);
    expect(stdout).toContain("moved not pruned: the Application other declares it");
    expect(await app.names("configmaps")).toEqual(["kept", "moved"]);
    expect((await app.get(`namespace/${namespace}`)).status.phase).toBe("Active");
  });

  const unknowable = {
    "does not render": (app) => app.application({}, { name: "other", path: "absent" }),
    "is not valid": (app) => app.application({ destination: "in-cluster" }, { name: "other" }),
  };
  test.for(Object.keys(unknowable))("what may have moved to an Application that %s", async (how, { app, expect }) => {
    await leftOver(app, configMap("moved"));
    app.declare(secret("kept", {}));
    app.roots(app.application(), unknowable[how](app));
    expect(await app.bowline(`sync ${app.name} --prune`)).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/moved to \S*other/),
    });
    expect(await app.names("configmaps")).toEqual(["moved"]);
  });

  test("an object that changes hands while the sync runs", async ({ app, expect }) => {
    await leftOver(app, configMap("taken"));
    const gate = object("v1", "Pod", "gate", deployment("gate", { simulate: "hang" }).spec.template);
    app.declare(argo(gate, { "sync-wave": -1 }));
    const sync = app.bowline("sync --prune --yes");
    await expect.poll(() => sync.output.stdout, { timeout: 60_000 }).toContain("waiting for healthy state");
    await app.apply(argo(configMap("taken"), { "tracking-id": `other:/ConfigMap:${app.name}/taken` }));
    await app.kubectl("annotate pod gate bowline/simulate-");
    expect((await sync).stdout).toContain("taken not pruned: it no longer belongs to this Application");
    expect(await app.names("configmaps")).toEqual(["taken"]);
  });

  test("an object of a kind that cannot be listed", async ({ app, expect }) => {
    const rules = [
      { apiGroups: [""], resources: ["configmaps"], verbs: ["*"] },
      { apiGroups: [""], resources: ["secrets"], verbs: ["get", "delete"] },
    ];
    await leftOver(app, secret("unseen", {}));
    app.declare(configMap("kept"));
    const { stderr } = await app.sync(`--prune --yes --kubeconfig ${await app.credentials("Role", rules)}`);
    expect(stderr).toContain("could not be searched for objects to prune");
    expect(await app.names("secrets")).toEqual(["unseen"]);
  });
});
