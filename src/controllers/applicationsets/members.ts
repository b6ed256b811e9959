import { Failure, messageOf } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { type KubeObject, stringAt, stringMapAt, valueAt, withMetadata, withValue } from "../../base/objects/index.ts";
import { type Application, type ApplicationSet, brakeOn, isVariantOf, RESOURCES_FINALIZER } from "../../model/index.ts";
import type { Params } from "../../settings/index.ts";
import type { Context, Fault } from "./context.ts";
import { stepsOf } from "./steps.ts";
import { controllerOf, wasOvertaken } from "./store.ts";
import { changesTo } from "./update.ts";

/** What a set may do to its Applications, beside creating them. */
export function policyOf({ spec }: ApplicationSet, { sets }: Params): { update: boolean; delete: boolean } {
  const policy = (sets.policyOverride && spec.syncPolicy?.applicationsSync) || sets.policy;
  return {
    update: policy === "sync" || policy === "create-update",
    delete: policy === "sync" || policy === "create-delete",
  };
}

/**
 * Creates, updates and deletes until a set's Applications are those generated. A fault in one spares the others.
 * `settled` is false if a write was overtaken, and must be tried again.
 */
export async function converge(
  set: ApplicationSet,
  generated: KubeObject[],
  context: Context,
): Promise<{ faults: Fault[]; settled: boolean; held?: Fault }> {
  const outcome = { faults: [] as Fault[], settled: true };
  const attempt = async (
    reason: string,
    name: string | undefined,
    work: () => Promise<void> | void,
  ): Promise<boolean> => {
    try {
      await work();
      return true;
    } catch (error) {
      if (wasOvertaken(error)) outcome.settled = false;
      else outcome.faults.push({ reason, message: `Application ${name}: ${messageOf(error)}` });
      return false;
    }
  };
  const byName = groupBy(generated, ({ metadata }) => metadata.name);
  for (const [name, [application, twin]] of byName) {
    if (!application) continue;
    const valid = await attempt("ApplicationValidationError", name, () => validate(application, twin, set, context));
    if (valid) await attempt("UpdateApplicationError", name, () => put(application, set, context));
  }
  if (!policyOf(set, context.plane.configuration.params).delete) return outcome;
  const owned = context.store.ownedBy(set);
  const surplus = owned.filter(({ metadata }) => !byName.has(metadata.name));
  const doomed = surplus.filter(({ metadata }) => !metadata.deletionTimestamp);
  const brake =
    doomed.length > 0 ? brakeOn(set, doomed, owned.length, context.plane.configuration.settings.setBrake) : undefined;
  if (brake?.held.size && !brake.isConfirmed)
    return { ...outcome, held: { reason: "DeletionHeld", message: brake.message } };
  if (brake?.held.size === 0)
    context.events.emit(set, { reason: "MassDeletion", type: "Warning", message: brake.message });
  for (const application of surplus)
    await attempt("DeleteApplicationError", application.metadata.name, () => remove(application, set, context));
  return outcome;
}

function validate(
  application: KubeObject,
  twin: KubeObject | undefined,
  set: ApplicationSet,
  { plane, store }: Context,
): void {
  if (twin) throw new Failure("invalid", "the set generates this name more than once");
  plane.project(stringAt(application, "spec", "project") ?? "");
  const destination = stringMapAt(application, "spec", "destination");
  if (!plane.configuration.clusters.find(destination)) {
    throw new Failure("invalid", `the cluster "${destination.server || destination.name}" is not registered`);
  }
  const live = store.application(application);
  const owner = live && controllerOf(live);
  if (owner && owner.uid !== set.metadata.uid)
    throw new Failure("refused", `it belongs to ${owner.kind} ${owner.name}`);
}

async function put(generated: KubeObject, set: ApplicationSet, { plane, store, events }: Context): Promise<void> {
  const { params } = plane.configuration;
  const automated = ["spec", "syncPolicy", "automated"];
  const rolled = stepsOf(set, params) && valueAt(generated, ...automated);
  const wanted = rolled ? withValue(generated, [...automated, "enabled"], false) : generated;
  const { name, uid = "" } = set.metadata;
  const owner = { apiVersion: set.apiVersion, kind: set.kind, name, uid, controller: true, blockOwnerDeletion: true };
  const live = store.application(wanted);
  if (live) {
    if (live.metadata.deletionTimestamp || !policyOf(set, params).update) return;
    const changes = await changesTo(live, wanted, set, params);
    if (!controllerOf(live)) {
      // A set that is deleted without cascade has just let it go, and to take it back would have it collected.
      if (!(await store.isAlive(set))) return;
      changes["/metadata/ownerReferences"] = [...(live.metadata.ownerReferences ?? []), owner];
    }
    if (Object.keys(changes).length === 0) return;
    await store.replace(live, changes);
  } else await store.create(withMetadata(wanted, { ownerReferences: [owner] }));
  const reason = live ? "updated" : "created";
  events.emit(set, { reason, message: `${reason} Application "${wanted.metadata.name}"` });
}

export async function remove(
  application: Application,
  set: ApplicationSet,
  { plane, store, events }: Context,
): Promise<void> {
  const { name, finalizers = [], deletionTimestamp } = application.metadata;
  const kept = finalizers.filter((finalizer) => !isVariantOf(finalizer, RESOURCES_FINALIZER));
  // With no cluster to clean, the finalizer would hold it for ever. The write brings the set round again.
  if (kept.length < finalizers.length && !plane.configuration.clusters.find(application.spec.destination)) {
    return store.replace(application, { "/metadata/finalizers": kept });
  }
  if (deletionTimestamp) return;
  await store.delete(application);
  events.emit(set, { reason: "Deleted", message: `deleted Application "${name}"` });
}
