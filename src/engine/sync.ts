import { type KubeObject, type ObjectRef, refKey } from "../base/objects/index.ts";
import { migratedFields, respectIgnored } from "../diff/index.ts";
import { type Application, type SyncRequest, syncOption, waitsForPerson } from "../model/index.ts";
import {
  type Ending,
  type Evidence,
  type Plan,
  plan,
  planDeleteHooks,
  runSync,
  type Supervisor,
  type SyncContext,
  type Target,
} from "../sync/index.ts";
import { isBraked } from "./brake.ts";
import { brakeFor, type Comparison, leftForPerson, objectOf, rivalFor } from "./compare.ts";
import type { Desired } from "./desired.ts";
import { evidenceOf, type Moves } from "./evidence.ts";
import { healthIn } from "./health.ts";
import { namespaceToManage } from "./namespace.ts";
import { predecessorsOf, rulesOf, sideOf } from "./rules.ts";
import { accessOf, type World } from "./site.ts";

type HookOrder = Omit<Supervisor, "confirm"> & {
  startedAt: string;
  /** Counts from 0, and rises with each retry. */
  attempt: number;
};

export type SyncOrder = HookOrder & {
  request: SyncRequest;
  confirm: Supervisor["confirm"];
  /** Whether a render without any object may prune with no further confirmation. */
  allowEmpty: boolean;
  /** A sync that a person has asked for sends every object, whatever the watches say. */
  automated?: boolean;
  /** A person has confirmed in advance whatever the brake on deletions would hold. */
  unbraked?: boolean;
  /** Where an object may have moved to unseen. It is asked just before a prune. */
  moves: () => Promise<Moves>;
};

/** Brings the cluster to what a comparison found to be desired. */
export async function sync(
  application: Application,
  comparison: Comparison,
  order: SyncOrder,
  world: World,
): Promise<Ending> {
  const { site } = world;
  const { request, progress } = order;
  const { desired } = comparison;
  const respects = syncOption("RespectIgnoreDifferences", request.syncOptions) === "true";
  const steps = await planFor(
    application,
    comparison,
    { request, begun: progress.results, automated: order.automated },
    world,
  );
  // A hook or an earlier wave may change an object, and its watch may not have told of that yet.
  const trustsWatches = order.automated && steps.waves.length === 1 && desired.hooks.length === 0;
  const brake = order.unbraked ? undefined : brakeOnPlan(application, comparison, steps, world);
  const kept = desired.objects.map(({ ref }) => ref);
  return runSync(steps, {
    ...contextOf(application, kept, request, world),
    revision: desired.sources[0]?.revision ?? "",
    ...order,
    objection: objections(application, comparison, request, world),
    adjust: respects ? (target, live) => withIgnoredKept(target, live, application, world) : undefined,
    isSettled: trustsWatches ? (target, live) => isSettled(target, live, application, world) : undefined,
    onWritten: (target, live) => (respects ? undefined : site.judge.noteWritten(target, live)),
    evidence: async () => ({
      ...evidenceOf(application, kept, world, await order.moves()),
      syncOptions: request.syncOptions,
      suspiciouslyEmpty: desired.objects.length === 0 && !order.allowEmpty,
      brake,
    }),
  });
}

/** A sync of some objects is held only if those alone are too many. */
export function brakeOnPlan(
  application: Application,
  { objects, brake }: Comparison,
  { waves }: Plan,
  world: World,
): Evidence["brake"] {
  if (!brake || brake.isConfirmed) return undefined;
  const planned = new Set(waves.flatMap(({ tasks }) => tasks.map(({ ref }) => refKey(ref))));
  const own = brakeFor(application, objects, (ref) => planned.has(refKey(ref)), world);
  return (live) =>
    isBraked(brake, live) && isBraked(own, live) ? { reason: "its deletion waits for a confirmation" } : undefined;
}

/** The plan for a request. `begun` holds what the same sync did before a restart. */
export async function planFor(
  application: Application,
  { desired, objects: all }: Comparison,
  { request, begun = [], automated }: { request: SyncRequest; begun?: ObjectRef[]; automated?: boolean },
  { site }: World,
): Promise<Plan> {
  const applied = new Set(begun.map(refKey));
  const objects = automated ? all.filter((each) => !waitsForPerson(application, objectOf(each))) : all;
  // As in any sync of a part, no hook runs: a migration must not go ahead of the workload that waits.
  const isPartial = automated && leftForPerson(application, all).length > 0;
  const findings = {
    // An object that this sync has applied before a restart is in sync now, and its health must still be waited for.
    objects: objects.flatMap((each) =>
      each.role === "declared"
        ? { target: each.target, synced: !each.verdict.difference && !applied.has(refKey(each.ref)), isNew: !each.live }
        : [],
    ),
    extraneous: objects.flatMap((each) => (each.role === "extraneous" ? each.live : [])),
    hooks: isPartial ? [] : desired.hooks,
    namespace: (await namespaceToManage(application, request.syncOptions, desired, site))?.target,
  };
  return plan(findings, request);
}

/** Runs the hooks of one step of an Application's deletion. */
export function runDeleteHooks(
  application: Application,
  desired: Desired,
  phase: "PreDelete" | "PostDelete",
  order: HookOrder,
  world: World,
): Promise<Ending> {
  const request = { syncOptions: application.spec.syncPolicy?.syncOptions };
  const confirm = async (): Promise<boolean> => false;
  return runSync(planDeleteHooks(desired.hooks, phase), {
    ...contextOf(application, phase === "PreDelete" ? desired.objects.map(({ ref }) => ref) : [], request, world),
    ...order,
    // A commit that lands while a deletion is under way must not give its hooks new names.
    revision: "",
    confirm,
  });
}

function contextOf(
  application: Application,
  kept: ObjectRef[],
  request: SyncRequest,
  world: World,
): Omit<SyncContext, keyof HookOrder | "confirm" | "revision"> {
  const evidence = evidenceOf(application, kept, world);
  return {
    ...accessOf(world),
    request,
    waveDelay: world.waveDelay ?? 0,
    predecessors: (object) => predecessorsOf(application, request.syncOptions, object),
    health: (object) => healthIn(world, object),
    objection: world.forbids,
    claims: evidence.claims,
    evidence: async () => evidence,
  };
}

export function objections(
  application: Application,
  { objects }: Comparison,
  request: SyncRequest,
  world: World,
): (ref: ObjectRef) => string | undefined {
  const strict = syncOption("FailOnSharedResource", request.syncOptions) === "true";
  const rivals = new Map((strict ? objects : []).map((each) => [refKey(each.ref), rivalFor(each, application, world)]));
  return (ref) => {
    const rival = rivals.get(refKey(ref));
    return (
      world.forbids?.(ref) ??
      (rival && `it belongs to the Application ${rival}, and FailOnSharedResource=true forbids taking it over`)
    );
  };
}

function isSettled(target: Target, live: KubeObject, application: Application, { site, settings }: World): boolean {
  const { includeWebhooks, predecessors } = rulesOf(target.object, application, settings);
  return !includeWebhooks && site.judge.isAsWritten(target, live) && !migratedFields(live, target.shape, predecessors);
}

async function withIgnoredKept(
  { object, shape }: Target,
  live: KubeObject,
  application: Application,
  { settings }: World,
): Promise<KubeObject> {
  const { ignore } = rulesOf(object, application, settings);
  return respectIgnored(await sideOf(object, live, shape, ignore), await sideOf(live, live, shape, ignore), shape);
}
