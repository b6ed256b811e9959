import { describe } from "vitest";
import { annotated, argo, configMap, deployment, job, object, yaml } from "../support/objects.ts";
import { test } from "../support/scenario.ts";

const hook = (base, phase, policy) => argo(base, { hook: phase, ...(policy && { "hook-delete-policy": policy }) });
const inWave = (base, wave) => argo(base, { "sync-wave": wave });
const created = (stdout) => [...stdout.matchAll(/\/(\S+) created$/gm)].map(([, name]) => name);
const finalizers = (app) => app.kubectl("get jobs,configmaps -o jsonpath={.items[*].metadata.finalizers}");
const PATIENCE = { timeout: 60_000 };

describe.concurrent("phases and waves", () => {
  test("run in order, each once the one before is healthy", async ({ app, expect }) => {
    app.declare(
      inWave(hook(job("post"), "PostSync"), -9),
      inWave(configMap("ten"), 10),
      inWave(configMap("two"), 2),
      inWave(object("v1", "Pod", "slow", deployment("slow", { simulate: "hang" }).spec.template), -1),
      inWave(hook(job("pre"), "PreSync"), 9),
      hook(configMap("on-failure"), "SyncFail"),
      hook(configMap("skipped"), "Skip"),
    );
    const sync = app.bowline("sync");
    await expect.poll(() => sync.output.stdout, PATIENCE).toContain("waiting for healthy state of Pod");
    expect(await app.names("configmaps")).toEqual([]);
    await app.kubectl("annotate pod slow bowline/simulate-");
    const { stdout, exitCode } = await sync;
    expect([exitCode, created(stdout)]).toEqual([0, ["pre", "slow", "two", "ten", "post"]]);
    expect(await finalizers(app)).toBe("");
  });

  test("a failed hook ends the sync, runs SyncFail hooks, and deletes by HookFailed", async ({ app, expect }) => {
    app.declare(
      hook(job("deleted", { simulate: "fail" }), "PreSync", "HookFailed"),
      hook(job("kept", { simulate: "fail" }), "PreSync", "HookSucceeded"),
      configMap("never"),
      hook(configMap("alarm"), "SyncFail"),
    );
    expect(await app.bowline("sync")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/Job \w+\/kept: .*backoff limit/),
    });
    expect([await app.names("jobs"), await app.names("configmaps")]).toEqual([["kept"], ["alarm"]]);
    expect(await finalizers(app)).toBe("");
  });

  test("a Degraded object fails the sync before the next wave", async ({ app, expect }) => {
    app.declare(job("broken", { simulate: "fail" }), inWave(configMap("late"), 1));
    expect(await app.bowline("sync")).toMatchObject({ exitCode: 20, stderr: expect.stringMatching(/Job \w+\/broken/) });
    expect(await app.names("configmaps")).toEqual([]);
  });
});

describe.concurrent("hooks", () => {
  test("are made anew by default, deleted by HookSucceeded, and neither compared nor pruned", async ({
    app,
    expect,
  }) => {
    const lasting = [configMap("a"), hook(job("plain"), "PreSync"), hook(job("tidy"), "PostSync", "HookSucceeded")];
    app.declare(...lasting, hook(job("dropped", { spec: { ttlSecondsAfterFinished: 3600 } }), "Sync"));
    await app.sync();
    const { uid } = (await app.get("job/plain")).metadata;
    app.declare(...lasting, hook(job("brief", { spec: { ttlSecondsAfterFinished: 0 } }), "PreSync"));
    expect((await app.sync("--prune")).stdout).toMatch(/ Synced +Healthy /);
    expect((await app.get("job/plain")).metadata.uid).not.toBe(uid);
    await expect.poll(() => app.names("jobs"), PATIENCE).toEqual(["dropped", "plain"]);
  });

  test("with one generateName are each a new object, which its id names", async ({ app, expect }) => {
    const nameless = (v) => hook({ ...configMap("", { v }), metadata: { generateName: "run-" } }, "PreSync");
    const sha = app.declare(configMap("a"), nameless("1"), nameless("2"), inWave(nameless("3"), 1));
    await app.sync();
    await app.sync("--prune");
    const runs = JSON.parse(await app.kubectl("get configmaps -o json")).items.filter(
      ({ metadata }) => metadata.generateName,
    );
    expect(runs.map(({ data }) => data.v).sort()).toEqual(["1", "1", "2", "2", "3", "3"]);
    for (const { name, annotations } of runs.map(({ metadata }) => metadata)) {
      expect(name).toMatch(`run-${sha.slice(0, 7)}-presync`);
      expect(annotations["argocd.argoproj.io/tracking-id"]).toBe(`${app.name}:/ConfigMap:${app.name}/${name}`);
    }
  });

  test("that are the Namespace of declared objects are deleted by no policy", async ({ app, expect }) => {
    const { uid } = (await app.get(`namespace/${app.name}`)).metadata;
    app.declare(
      hook(object("v1", "Namespace", app.name), "PreSync", "BeforeHookCreation,HookSucceeded"),
      configMap("a"),
    );
    await app.sync();
    expect(await app.get(`namespace/${app.name}`)).toMatchObject({ metadata: { uid }, status: { phase: "Active" } });
  });

  test("of Helm run in its phases, by its weights and with its policies", async ({ app, expect }) => {
    const helm = (name, when, rest) => annotated(configMap(name), { "helm.sh/hook": when, ...rest });
    app.repo.commit({
      "app/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
      "app/templates/all.yaml": yaml(
        helm("after", "post-install,post-upgrade", { "helm.sh/hook-delete-policy": "hook-succeeded" }),
        configMap("ordinary"),
        helm("heavy", "pre-install", { "helm.sh/hook-weight": "5" }),
        helm("light", "pre-upgrade", { "helm.sh/hook-weight": "-5" }),
        helm("check", "test"),
        helm("farewell", "pre-delete"),
      ),
    });
    expect(created((await app.sync()).stdout)).toEqual(["light", "heavy", "ordinary", "after"]);
    expect(await app.names("configmaps")).toEqual(["heavy", "light", "ordinary"]);
  });
});

describe.concurrent("a sync that is cut short deletes its running hook, and leaves no finalizer", () => {
  const declare = (app) =>
    app.declare(hook(configMap("done"), "PreSync"), hook(job("stuck", { simulate: "hang" }), "PreSync"), job("never"));

  test.for(["SIGINT", "SIGTERM", "SIGHUP"])("by %s", async (signal, { app, expect }) => {
    declare(app);
    const sync = app.bowline("sync");
    await expect.poll(() => sync.output.stdout, PATIENCE).toContain("waiting for completion of hook Job");
    sync.child.kill(signal);
    expect(await sync).toMatchObject({ exitCode: 20, stderr: `error: ${app.name}: interrupted\n` });
    expect([await app.names("jobs"), await app.names("configmaps"), await finalizers(app)]).toEqual([[], ["done"], ""]);
  });

  test("by --timeout", async ({ app, expect }) => {
    declare(app);
    expect(await app.bowline("sync --timeout 4s")).toMatchObject({
      exitCode: 20,
      stderr: expect.stringMatching(/timed out after 4 s/),
    });
    expect([await app.names("jobs"), await finalizers(app)]).toEqual([[], ""]);
  });
});
