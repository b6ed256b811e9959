import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../../test/support/arbitraries.ts";
import { argo, configMap, deployment, object, widget, widgetCrd } from "../../test/support/objects.ts";
import { ANY_OBJECT } from "../base/objects/index.ts";
import { waveOf } from "../model/index.ts";
import { plan } from "./plan.ts";
import { toTarget } from "./target.ts";

const CLUSTER_WIDE = ["Namespace", "CustomResourceDefinition", "APIService"];
const target = (each) =>
  toTarget(
    { object: each, origin: "a.yaml" },
    { namespaced: !CLUSTER_WIDE.includes(each.kind), shape: ANY_OBJECT },
    "prod",
  );

const planFor = ({ objects = [], hooks = [], extraneous = [] }, request = {}) =>
  plan(
    {
      objects: objects.map((each) => ({
        target: target(each),
        synced: each.metadata.name === "synced",
        isNew: each.metadata.name === "new",
      })),
      hooks: hooks.map(target),
      extraneous: extraneous.map((each) => target(each).object),
    },
    request,
  );
const outline = ({ waves }) => waves.map(({ phase, tasks }) => `${phase} ${tasks.map(({ ref }) => ref.name).join()}`);
const tasksOf = ({ waves, onFailure }) => [...waves, ...onFailure].flatMap(({ tasks }) => tasks);

const PHASES = ["PreSync", "Sync", "PostSync"];
const several = (prefix, annotations) =>
  fc
    .array(fc.record({ "sync-wave": fc.integer({ min: -3, max: 11 }), ...annotations }), { maxLength: 6 })
    .map((all) => all.map((each, i) => argo(configMap(prefix + i), each)));
const anyFindings = fc.record({
  objects: several("desired"),
  hooks: several("hook", { hook: fc.constantFrom(...PHASES, "SyncFail") }),
  extraneous: several("old"),
});
const forAll = (check) => fc.assert(fc.property(anyFindings, check), SEEDED);

test("each object gets one task, and only what is extraneous is pruned", () => {
  forAll((findings) => {
    const tasks = tasksOf(planFor(findings));
    for (const [action, objects] of Object.entries({
      apply: findings.objects,
      hook: findings.hooks,
      prune: findings.extraneous,
    })) {
      const names = tasks.filter((task) => task.action === action).map(({ ref }) => ref.name);
      expect(names.sort()).toEqual(objects.map(({ metadata }) => metadata.name));
    }
  });
});

test("waves rise within phases, and an object is in its own", () => {
  forAll((findings) => {
    const { waves } = planFor(findings);
    const ranks = waves.map(({ phase, wave }) => PHASES.indexOf(phase) * 100 + wave);
    expect(ranks).toEqual([...new Set(ranks)].sort((a, b) => a - b));
    for (const { wave, tasks } of waves)
      for (const task of tasks.filter(({ target }) => target)) expect(waveOf(task.target.object)).toBe(wave);
  });
});

test.each([[[]], [["PruneLast=true"]]])("with the options %j, what came last is pruned first", (syncOptions) => {
  forAll((findings) => {
    const prunes = tasksOf(planFor(findings, { syncOptions })).filter(({ live }) => live);
    const waves = prunes.map(({ live }) => waveOf(live));
    expect(waves).toEqual(waves.toSorted((a, b) => b - a));
  });
});

test("PruneLast prunes after all of the Sync phase", () => {
  forAll((findings) => {
    const tasks = tasksOf(planFor(findings, { syncOptions: ["PruneLast=true"] })).filter(
      ({ phase }) => phase === "Sync",
    );
    const lastWrite = Math.max(...tasks.filter(({ target }) => target).map(({ wave }) => wave));
    expect(tasks.filter(({ live, wave }) => live && wave <= lastWrite)).toEqual([]);
  });
});

test("within a wave, a kind comes after those that it depends on", () => {
  const objects = [
    object("apiregistration.k8s.io/v1", "APIService", "a"),
    object("example.com/v1", "Namespace", "b"),
    deployment("c"),
    configMap("d"),
    object("v1", "ServiceAccount", "e"),
    object("v1", "Namespace", "f"),
  ];
  expect(outline(planFor({ objects }))).toEqual(["Sync f,e,d,c,b,a"]);
});

test("a Namespace or a CRD moves up to the first wave that needs it", () => {
  const late = (each) => argo(each, { "sync-wave": 5 });
  const objects = [late(object("v1", "Namespace", "prod")), late(widgetCrd("x.io")), widget("x.io", "w")];
  const hooks = [argo(configMap("h"), { hook: "PreSync" })];
  expect(outline(planFor({ objects, hooks }))).toEqual(["PreSync prod,h", "Sync widgets.x.io,w"]);
});

test("a request can leave out hooks, objects in sync, or all but some objects", () => {
  const findings = {
    objects: [configMap("a"), configMap("synced")],
    hooks: [argo(configMap("h"), { hook: "PreSync,PostSync,PostDelete" })],
    extraneous: [configMap("old")],
  };
  const outlineOf = (request) => outline(planFor(findings, request));
  expect(outlineOf({ syncOptions: ["ApplyOutOfSyncOnly=true"] })).toEqual(["PreSync h", "Sync a,old", "PostSync h"]);
  expect(outlineOf({ syncStrategy: { apply: {} } })).toEqual(["Sync a,old,synced"]);
  const resources = [
    { kind: "ConfigMap", name: "old" },
    { kind: "ConfigMap", name: "a", namespace: "other" },
  ];
  expect(outlineOf({ resources })).toEqual(["Sync old"]);
});

test("a sync that replaces an Application prunes that last, and all else in its turn", () => {
  const own = (kind, name, wave) => argo(object("argoproj.io/v1alpha1", kind, name), { "sync-wave": wave });
  const extraneous = [own("AppProject", "team", -1), own("Application", "web", 0), configMap("plain")];
  const beside = (name, prune) => outline(planFor({ objects: [own("Application", name, 5)], extraneous }, { prune }));
  expect(beside("new", true)).toEqual(["Sync plain", "Sync new", "Sync web", "Sync team"]);
  expect(beside("edited", true)).toEqual(["Sync plain,web", "Sync team", "Sync edited"]);
  expect(beside("new", false)).toEqual(["Sync plain,web", "Sync team", "Sync new"]);
});
