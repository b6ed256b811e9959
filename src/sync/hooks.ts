import { Failure } from "../base/errors.ts";
import { unique } from "../base/lists.ts";
import { describe, isCrd, type KubeObject, type ObjectRef, refOf, withMetadata } from "../base/objects/index.ts";
import { HOOK_FINALIZER } from "../health/index.ts";
import { hasStatus, ignoreMissing, type Resource } from "../kube/index.ts";
import { addressOf } from "../live/index.ts";
import { deletePolicies } from "../model/index.ts";
import { applyTask } from "./apply.ts";
import type { SyncContext } from "./context.ts";
import { claimOn } from "./guards/claim.ts";
import type { Claims } from "./guards/index.ts";
import type { Access } from "./job.ts";
import type { HookTask } from "./plan.ts";
import { remove, removeAndWait } from "./remove.ts";

// A hook carries the mark of its run, and keeps the hook finalizer until its result is stored. So a live hook with both
// was started by this very run, even if the process died before it could say so.
const RUN = "bowline/hook-run";

function runOf(task: HookTask, { startedAt, attempt }: SyncContext): string {
  return `${startedAt}/${attempt}/${task.phase}`;
}

function isHeld({ metadata }: KubeObject): boolean {
  return metadata.finalizers?.includes(HOOK_FINALIZER) ?? false;
}

export function isUnderWay(live: KubeObject, task: HookTask, context: SyncContext): boolean {
  return isHeld(live) && live.metadata.annotations?.[RUN] === runOf(task, context);
}

/** A chart may make a hook of its CRD or its Namespace, which would take everything in it along. */
export function mayDeleteHook(ref: ObjectRef, claims: Claims): boolean {
  return !isCrd(ref) && !claimOn(ref, claims);
}

export async function findHook(
  task: HookTask,
  { cluster }: SyncContext,
): Promise<{ resource: Resource; live: KubeObject } | undefined> {
  const resource = (await cluster.catalog.discovery()).find(task.target.object);
  const live = resource && (await cluster.get(resource, task.ref));
  return resource && live ? { resource, live } : undefined;
}

export async function startHook(task: HookTask, context: SyncContext): Promise<void> {
  const { progress } = context;
  if (context.request.dryRun)
    return progress.record(task, { status: "Synced", hookPhase: "Succeeded", message: "would run (dry run)" });
  const found = await findHook(task, context);
  if (found && isUnderWay(found.live, task, context))
    return progress.record(task, { status: "Synced", hookPhase: "Running", message: "created" });
  const stale =
    found &&
    (deletePolicies(task.target.object).includes("BeforeHookCreation") || found.live.metadata.deletionTimestamp);
  if (stale && mayDeleteHook(task.ref, context.claims)) {
    progress.say(`waiting for deletion of hook ${describe(task.ref)}`);
    await dropHookFinalizer(context, found.resource, found.live);
    await removeAndWait(context, found.resource, found.live);
  }
  const { annotations, finalizers = [] } = task.target.object.metadata;
  const marks = {
    annotations: { ...annotations, [RUN]: runOf(task, context) },
    finalizers: unique([...finalizers, HOOK_FINALIZER]),
  };
  await applyTask({ ...task, target: { ...task.target, object: withMetadata(task.target.object, marks) } }, context);
}

/** Lets go of a hook whose result is stored. */
export async function releaseHook(task: HookTask, context: SyncContext): Promise<void> {
  const found = await findHook(task, context);
  // A hook of several phases is made anew for each, and one that Argo CD started has no mark.
  const run = found?.live.metadata.annotations?.[RUN] ?? runOf(task, context);
  if (found && run === runOf(task, context)) await dropHookFinalizer(context, found.resource, found.live);
}

export async function deleteHook(task: HookTask, context: SyncContext): Promise<void> {
  const found = await findHook(task, context);
  if (!found) return;
  await dropHookFinalizer(context, found.resource, found.live);
  if (mayDeleteHook(task.ref, context.claims)) await remove(context, found.resource, found.live);
}

export async function dropHookFinalizer(
  { cluster, client }: Access,
  resource: Resource,
  live: KubeObject,
): Promise<void> {
  const ref = refOf(live);
  let current: KubeObject | undefined = live;
  for (let attempt = 1; current && isHeld(current); attempt++) {
    if (attempt > 10) throw new Failure("unavailable", `cannot remove the hook finalizer from ${describe(ref)}`);
    const path: string = `/metadata/finalizers/${current.metadata.finalizers?.indexOf(HOOK_FINALIZER)}`;
    const body = [
      { op: "test", path, value: HOOK_FINALIZER },
      { op: "remove", path },
    ];
    try {
      current = await client.patch(addressOf(resource, ref), { type: "json", body }).catch(ignoreMissing);
      if (current) cluster.record(current);
    } catch (error) {
      if (!hasStatus(error, 409, 422)) throw error;
      current = await cluster.fetch(resource, ref);
    }
  }
}
