import { equal } from "../../base/json.ts";
import { splitApiVersion } from "../../base/objects/index.ts";
import { timestamp } from "../../base/time.ts";
import { type Compared, leftForPerson, objectOf, summarize } from "../../engine/index.ts";
import {
  type Application,
  type ApplicationStatus,
  type Condition,
  equivalent,
  extension,
  extensionKey,
  hasSeveralSources,
  isAutomated,
  listed,
  pauseOf,
  type ResourceStatus,
  syncOption,
  waveOf,
} from "../../model/index.ts";
import { comparedTo } from "./compared.ts";
import type { Context } from "./context.ts";
import { revisionFields } from "./forms.ts";
import type { FailedLook, GoodLook, Observation } from "./observe.ts";
import { holdConditions } from "./rollback.ts";

export type StatusOptions = { now: number; namespace: string; persistsHealth: boolean; moreConditions?: Condition[] };

const MOST_CONDITIONS = 50;

export function statusOptions({ engine, plane }: Context): StatusOptions {
  return { now: Date.now(), namespace: engine.namespace, persistsHealth: plane.configuration.params.persistsHealth };
}

/** An Application's status after an observation. Times move only with what they date. */
export function statusAfter(
  application: Application,
  observation: Observation,
  options: StatusOptions,
): ApplicationStatus {
  const { status: before = {} } = application;
  const now = timestamp(options.now);
  const found =
    observation.is === "compared"
      ? fromComparison(application, observation, options)
      : fromFailure(application, observation);
  const deletion = application.metadata.deletionTimestamp ? (before.conditions ?? []).filter(isAboutDeletion) : [];
  const health = found.health?.status;
  const status = {
    ...before,
    ...found,
    health: {
      status: health,
      lastTransitionTime: (before.health?.status === health && before.health?.lastTransitionTime) || now,
    },
    conditions: dated(
      [
        ...(found.conditions ?? []),
        ...restraints({ ...application, status: { ...before, ...found } }, observation, options.now),
        ...(options.moreConditions ?? []),
        ...deletion,
      ],
      before.conditions,
      now,
    ),
    controllerNamespace: options.namespace,
  };
  // Clients take a sync to be over only once a comparison is dated after it.
  const isCurrent = (before.reconciledAt ?? "") >= (before.operationState?.finishedAt ?? "");
  return isCurrent && equal(status, before) ? before : { ...status, reconciledAt: now };
}

/** What keeps automated sync from doing all that it might. */
function restraints(application: Application, observation: Observation, now: number): Condition[] {
  const isAutomatic = observation.is === "compared" && isAutomated(application.spec);
  const left = isAutomatic ? leftForPerson(application, observation.comparison.objects) : [];
  const paused = pauseOf(application, now);
  const messages = {
    Paused: paused?.message,
    PauseExpired:
      !paused &&
      extension(application, "pause") &&
      `${extensionKey("pause")} has no effect, as ${extensionKey("pause-until")} has passed`,
    ManualSyncWait: left.length > 0 && `left for a person to sync: ${listed(left.map(({ ref }) => ref))}`,
  };
  return [
    ...holdConditions(application),
    ...Object.entries(messages).flatMap(([type, message]) => (message ? { type, message } : [])),
  ];
}

export function isAboutDeletion({ type }: Condition): boolean {
  return type.startsWith("Deletion");
}

/** Conditions with the times that they already have, if they have been there before. */
export function dated(conditions: Condition[], earlier: Condition[] | undefined, now: string): Condition[] | undefined {
  const since = ({ type, message }: Condition): string =>
    earlier?.find((each) => each.type === type && each.message === message)?.lastTransitionTime ?? now;
  const errorsFirst = conditions.toSorted(
    (a, b) => Number(b.type.endsWith("Error")) - Number(a.type.endsWith("Error")),
  );
  return conditions.length > 0
    ? errorsFirst.slice(0, MOST_CONDITIONS).map((each) => ({ ...each, lastTransitionTime: since(each) }))
    : undefined;
}

function fromComparison(application: Application, observation: GoodLook, options: StatusOptions): ApplicationStatus {
  const { spec } = application;
  const { comparison, assessment, placement } = observation;
  const { sources } = comparison.desired;
  const types = sources.map(({ type = "" }) => type);
  const resources = comparison.objects.map((object) => {
    const health = options.persistsHealth ? assessment.objects.get(object) : undefined;
    return {
      ...resourceStatus(object, application, observation),
      health: health && { status: health.status, message: health.message },
    };
  });
  return {
    sync: {
      status: comparison.synced && !hasNewNamespaceMetadata(application) ? "Synced" : "OutOfSync",
      ...revisionFields(
        spec,
        sources.map(({ revision }) => revision),
      ),
      comparedTo: comparedTo(spec),
    },
    health: { status: assessment.status },
    resources: resources.length > 0 ? resources.sort(byIdentity) : undefined,
    resourceHealthSource: options.persistsHealth ? undefined : "appTree",
    summary: summarize(comparison.objects, placement.world.site),
    sourceType: hasSeveralSources(spec) ? undefined : types[0],
    sourceTypes: hasSeveralSources(spec) ? types : undefined,
    conditions: observation.conditions,
  };
}

/** The list of objects stays: it is how other Applications know what this one declares. */
function fromFailure({ spec, status }: Application, { placement, failure, health }: FailedLook): ApplicationStatus {
  return {
    sync: { status: "Unknown", comparedTo: comparedTo(spec) },
    health: { status: health },
    resources: status?.resources?.map((resource) => ({ ...resource, status: resource.status && "Unknown" })),
    conditions: [{ type: placement ? "ComparisonError" : "InvalidSpecError", message: failure.message }],
  };
}

function resourceStatus(compared: Compared, { spec }: Application, { placement }: GoodLook): ResourceStatus {
  const { ref, role, verdict } = compared;
  const object = objectOf(compared);
  const asks = (name: "Prune" | "Delete"): boolean =>
    syncOption(name, spec.syncPolicy?.syncOptions, object) === "confirm";
  const judged = verdict && (verdict.difference ? "OutOfSync" : "Synced");
  return {
    group: ref.group || undefined,
    version: splitApiVersion(object.apiVersion).version,
    kind: ref.kind,
    namespace: ref.namespace || undefined,
    name: ref.name,
    status: placement.world.forbids?.(ref) ? "Unknown" : judged,
    hook: role === "hook" || undefined,
    requiresPruning: role === "extraneous" || undefined,
    requiresDeletionConfirmation: asks("Prune") || asks("Delete") || undefined,
    syncWave: waveOf(object) || undefined,
  };
}

function byIdentity(a: ResourceStatus, b: ResourceStatus): number {
  const identity = ({ group = "", kind, namespace = "", name }: ResourceStatus): string =>
    `${group} ${kind} ${namespace} ${name}`;
  return identity(a) < identity(b) ? -1 : 1;
}

/**
 * Several Applications may give one namespace different metadata. Judged by the live namespace they would heal it back
 * and forth for ever, so each is judged by what its own last sync set.
 */
export function hasNewNamespaceMetadata({ spec, status }: Application): boolean {
  const [wanted, synced] = [spec.syncPolicy?.managedNamespaceMetadata, status?.operationState?.syncResult];
  return wanted !== undefined && synced !== undefined && !equivalent(wanted, synced.managedNamespaceMetadata);
}
