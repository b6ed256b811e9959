import { refKey } from "../../base/objects/index.ts";
import {
  type Compared,
  evidenceOf,
  isBraked,
  isOutOfSync,
  leftForPerson,
  objectOf,
  rivalFor,
} from "../../engine/index.ts";
import {
  type Application,
  type Condition,
  extension,
  isAutomated,
  nextWindowChange,
  type Operation,
  type OperationState,
  pauseOf,
  renderInfo,
  rendersAsBefore,
  sourcesOf,
  waitsForPerson,
  windowsAllow,
} from "../../model/index.ts";
import type { Params } from "../../settings/index.ts";
import { refusalToDelete } from "../../sync/index.ts";
import { doubtFrom, MAY_HAVE_MOVED } from "./claimants.ts";
import { revisionFields, sourceFields } from "./forms.ts";
import type { GoodLook } from "./observe.ts";
import { isFor, wasSuperseded } from "./operation-state.ts";
import { dueRollback, isHeld } from "./rollback.ts";
import { hasNewNamespaceMetadata } from "./status.ts";

export type Decision =
  | { to: "rest" }
  | { to: "refuse"; condition: Condition }
  | { to: "wait"; until?: number }
  | { to: "sync"; operation: Operation };

const DEFAULT_RETRY = { limit: 5 };

// Drift that stays away for the longest pause and then this long is over, and the next is healed at once.
const CALM_MILLISECONDS = 30_000;

/** What the controller does of its own accord about a comparison, which the Application's status already holds. */
export function decide(application: Application, observation: GoodLook, params: Params, now: number): Decision {
  if (application.operation || application.metadata.deletionTimestamp || isHeld(application)) return { to: "rest" };
  const paused = pauseOf(application, now);
  if (paused) return { to: "wait", until: paused.until };
  const operation = dueRollback(application, now);
  if (operation) return { to: "sync", operation: { ...operation, retry: DEFAULT_RETRY } };
  return isAutomated(application.spec) ? automatedSync(application, observation, params, now) : { to: "rest" };
}

function automatedSync(application: Application, observation: GoodLook, params: Params, now: number): Decision {
  const { automated = {} } = application.spec.syncPolicy ?? {};
  const { desired, objects } = observation.comparison;
  const last = application.status?.operationState;
  const due = objects.filter(canBeMended(application, observation));
  // The sync that gave way may have applied everything, and not yet have run its last hooks.
  const succeeds = last !== undefined && wasSuperseded(last);
  if (due.length === 0 && !succeeds && !hasNewNamespaceMetadata(application)) return { to: "rest" };

  const revisions = desired.sources.map(({ revision }) => revision);
  // Automated sync runs once for each pair of revision and source.
  const tried = last && !succeeds && wasTried(last, application, revisions) ? last : undefined;
  if (tried && tried.phase !== "Succeeded")
    return refuse(`Failed last sync attempt to ${revisions.join(", ")}: ${tried.message}`);
  const again = (automated.selfHeal ? due : due.filter(isUnfinished(application, observation, tried))).filter(
    ({ role, ref }) => role !== "extraneous" || !doubtFrom(observation.brokenSiblings, ref),
  );
  if (tried ? again.length === 0 && (due.length > 0 || !automated.selfHeal) : observation.isBlocked)
    return { to: "rest" };
  if (automated.prune && !automated.allowEmpty && desired.objects.length === 0 && due.length > 0) {
    return refuse(
      `Skipping sync attempt to ${revisions.join(", ")}: it would delete every object; set allowEmpty if that is meant`,
    );
  }
  const { project, cluster } = observation.placement;
  if (!windowsAllow(project, application, cluster, { now, manual: false })) {
    return { to: "wait", until: nextWindowChange(project, application, cluster, now) };
  }
  const operation = syncTo(revisions, application);
  if (tried) return heal(limitedTo(again, operation), tried, params, now);
  const isPartial = leftForPerson(application, objects).length > 0;
  return { to: "sync", operation: isPartial ? limitedTo(due, operation) : operation };
}

/** What is due even without self-heal: a prune that was put off, and an object that another Application has left behind. */
function isUnfinished(
  application: Application,
  { comparison: { brake }, placement: { world } }: GoodLook,
  last: OperationState | undefined,
): (object: Compared) => boolean {
  // A sync that caught up on some prunes has no record of the others.
  const wasCatchingUp = Boolean(last?.operation.sync?.autoHealAttemptsCount);
  // Argo CD's format has no field for the reason of a result, and this must outlast a restart.
  const doubted = new Set(
    last?.syncResult?.resources?.filter(({ message }) => message?.includes(MAY_HAVE_MOVED)).map(refKey),
  );
  const { claims } = evidenceOf(application, [], world);
  return (object) => {
    const { role, ref, live } = object;
    if (role === "extraneous") return wasCatchingUp || isBraked(brake, live) || doubted.has(refKey(ref));
    // Only once, as the mark may be that of another installation, which would take the object back.
    return !wasCatchingUp && rivalFor(object, application, world) !== undefined && !claims.declarer(ref);
  };
}

function wasTried({ operation, syncResult }: OperationState, application: Application, revisions: string[]): boolean {
  // Taken for a sync, a dry run would let self-heal deploy a commit that waits for its dependencies.
  const counts = !operation.sync?.dryRun || !extension(application, "depends-on");
  return counts && isFor(syncResult, application, revisions) && rendersAsBefore(operation, application);
}

function syncTo(revisions: string[], application: Application): Operation {
  const { spec } = application;
  const { automated, syncOptions, retry = DEFAULT_RETRY } = spec.syncPolicy ?? {};
  const sync = {
    ...revisionFields(spec, revisions),
    ...sourceFields(spec, sourcesOf(spec)),
    prune: automated?.prune || undefined,
    syncOptions,
  };
  return { sync, retry, info: renderInfo(application), initiatedBy: { automated: true } };
}

function limitedTo(objects: Compared[], operation: Operation): Operation {
  const resources = objects.map(({ ref: { group, kind, name, namespace } }) => ({
    group: group || undefined,
    kind,
    name,
    namespace: namespace || undefined,
  }));
  return { ...operation, sync: { ...operation.sync, resources: resources.length > 0 ? resources : undefined } };
}

function refuse(message: string): Decision {
  return { to: "refuse", condition: { type: "SyncError", message } };
}

/** Whether a sync would do anything about an object. One that a guard protects must not start sync after sync. */
function canBeMended(application: Application, { comparison, placement }: GoodLook): (object: Compared) => boolean {
  const prunes = application.spec.syncPolicy?.automated?.prune ?? false;
  const kept = comparison.desired.objects.map(({ ref }) => ref);
  const evidence = evidenceOf(application, kept, placement.world);
  return (object) => {
    if (!isOutOfSync(object) || waitsForPerson(application, objectOf(object))) return false;
    if (object.role !== "extraneous") return true;
    if (!prunes || object.live.metadata.deletionTimestamp) return false;
    if (isBraked(comparison.brake, object.live) && !comparison.brake?.isConfirmed) return false;
    const refusal = refusalToDelete(object.live, evidence);
    return !refusal || refusal.confirmable === true;
  };
}

/** Drift is healed at once. Drift that keeps coming back is someone's doing, so the pauses grow. */
function heal(operation: Operation, last: OperationState, params: Params, now: number): Decision {
  const finished = Date.parse(last.finishedAt ?? last.startedAt);
  const calm = now - finished > params.selfHeal.most + CALM_MILLISECONDS;
  const heals = calm ? 0 : (last.operation.sync?.autoHealAttemptsCount ?? 0);
  const until = finished + params.selfHealPause(heals);
  if (until > now) return { to: "wait", until };
  return { to: "sync", operation: { ...operation, sync: { ...operation.sync, autoHealAttemptsCount: heals + 1 } } };
}
