import { equal } from "../../base/json.ts";
import { without } from "../../base/objects/index.ts";
import { backoff } from "../../base/time.ts";
import { releaseHooks } from "../../engine/index.ts";
import { HOOK_FINALIZER } from "../../health/index.ts";
import { type Application, annotation, equivalent, revisionsIn, skipsReconcile } from "../../model/index.ts";
import { comparedTo } from "./compared.ts";
import type { Context, Memory, Priority } from "./context.ts";
import { finalize, holdsDeletion } from "./deletion.ts";
import { type Observation, observe, revisionsOf } from "./observe.ts";
import { operate } from "./operation.ts";
import { begun, isUnderWay } from "./operation-state.ts";
import { watchForOrphans } from "./orphans.ts";
import { clusterIfAny } from "./placement.ts";
import { report } from "./report.ts";
import { noteBeginning } from "./rollback.ts";
import { statusAfter, statusOptions } from "./status.ts";
import { startTask } from "./tasks.ts";

/** Takes one look at an Application, and does what that calls for. */
export async function reconcile(
  application: Application,
  priority: Priority,
  memory: Memory,
  context: Context,
): Promise<void> {
  if (skipsReconcile(application) || clusterIfAny(application, context)?.skipReconcile) return;
  if (!memory.task && (await startWhatIsAsked(application, memory, context)))
    return context.requeue(application, priority);
  const refresh = annotation(application, "refresh");
  if (memory.task && !memory.task.hasWaited && refresh === undefined && !memory.awaited) return;

  memory.awaited = false;
  const began = performance.now();
  if (refresh !== undefined) memory.resolvedSince = Date.now();
  const observation = await observe(
    application,
    { resolvedSince: memory.resolvedSince, hard: refresh === "hard" },
    context,
  );
  if (observation.placement?.outdated.aborted || !context.owns(application))
    return context.requeue(application, priority);
  remember(application, observation, memory, context);
  if (refresh === undefined && isBriefOutage(application, observation, memory, context)) return;

  await releaseAbandonedHooks(application, observation, memory);
  const canWait = priority === "poll" && refresh === undefined && onlyRevisionMoves(application, observation, context);
  if (canWait) context.requeue(application, "idle");
  if (canWait || (await report(application, observation, memory, context)))
    Object.assign(memory, { compared: revisionsOf(observation), lookedAt: began });
}

/** A sync that broke off while its cluster was out of reach leaves hooks whose finalizer nobody else would take off. */
async function releaseAbandonedHooks(
  application: Application,
  observation: Observation,
  { task }: Memory,
): Promise<void> {
  const { operation, status, metadata } = application;
  if (
    observation.is !== "compared" ||
    task ||
    operation ||
    isUnderWay(status?.operationState) ||
    metadata.deletionTimestamp
  )
    return;
  const hooks = observation.comparison.objects.flatMap(({ role, live }) =>
    role === "hook" && live.metadata.finalizers?.includes(HOOK_FINALIZER) ? live : [],
  );
  // This only takes back a mark of our own, so it needs no project's service account.
  await releaseHooks(hooks, observation.placement.world);
}

/** Starts the task that the Application's own fields call for: an operation, the rest of one, or its deletion. Says whether there was one. */
async function startWhatIsAsked(application: Application, memory: Memory, context: Context): Promise<boolean> {
  const retryAt = memory.setbacks?.retryAt ?? 0;
  if (Date.now() < retryAt) {
    context.requeue(application, "urgent", retryAt);
    return false;
  }
  const wantsStart = ({ operation, status }: Application): boolean =>
    operation !== undefined && !isUnderWay(status?.operationState);
  const start = (current: Application): Application =>
    current.operation && wantsStart(current)
      ? begun(noteBeginning(current, current.operation), current.operation, Date.now())
      : current;
  // The watch may lag behind what the last owner has stored, and a task must go on from that.
  const isLeaving = (each: Application): boolean => Boolean(each.metadata.deletionTimestamp) && holdsDeletion(each);
  const isAsked = wantsStart(application) || isUnderWay(application.status?.operationState) || isLeaving(application);
  const current = isAsked ? await context.store.update(application, start, { fence: true }) : application;
  const state = current.status?.operationState;
  if (isUnderWay(state)) startTask(current, memory, context, (supervision) => operate(state, supervision));
  else if (isLeaving(current)) startTask(current, memory, context, finalize);
  return memory.task !== undefined;
}

function remember(application: Application, observation: Observation, memory: Memory, context: Context): void {
  watchForOrphans(application, observation.placement, memory, context);
  if (observation.is === "compared" || observation.failure.kind !== "unavailable") {
    memory.failing = undefined;
    return;
  }
  const now = Date.now();
  const { since = now, times = 0 } = memory.failing ?? {};
  memory.failing = { since, times: times + 1 };
  memory.resolvedSince = now;
  context.requeue(application, "poll", now + backoff(times + 1, { first: 2000, most: 60_000 }));
}

/** A server that is out of reach for a moment does not turn every status to Unknown, and set off every alert. */
function isBriefOutage(
  { spec, status }: Application,
  observation: Observation,
  { failing }: Memory,
  { plane }: Context,
): boolean {
  if (observation.is !== "failed" || !failing || observation.health === "Unknown") return false;
  const stands = status?.sync?.status !== "Unknown" && equivalent(status?.sync?.comparedTo, comparedTo(spec));
  return stands && Date.now() - failing.since < plane.configuration.params.sourceGrace;
}

function onlyRevisionMoves(application: Application, observation: Observation, context: Context): boolean {
  const { status = {} } = application;
  if (status.sync?.status !== "Synced" || equal(revisionsIn(status.sync), revisionsOf(observation))) return false;
  const moving = [["sync", "revision"], ["sync", "revisions"], ["reconciledAt"]];
  return equal(without(statusAfter(application, observation, statusOptions(context)), moving), without(status, moving));
}
