import { Failure } from "../base/errors.ts";
import { ranked } from "../base/lists.ts";
import { describe, type KubeObject, keyOf, kindKey, type ObjectRef, refKey, refOf } from "../base/objects/index.ts";
import type { Propagation } from "../kube/index.ts";
import {
  type Application,
  dependsOn,
  extension,
  holdsData,
  hookTypes,
  isApplication,
  type ResourceResult,
  waveOf,
} from "../model/index.ts";
import {
  dropHookFinalizer,
  type Evidence,
  mayDeleteHook,
  refusalToDelete,
  remove,
  removeAndWait,
  type Supervisor,
} from "../sync/index.ts";
import { ownedObjects } from "./compare.ts";
import { declaredIn } from "./declarations.ts";
import { evidenceOf } from "./evidence.ts";
import { accessOf, type World } from "./site.ts";

export type DeleteOrder = Pick<Supervisor, "checkpoint" | "confirm" | "signal"> & { propagation: Propagation };

/** Deletes an Application's objects, the highest wave first, and returns when all that may go are gone. */
export async function deleteObjects(application: Application, order: DeleteOrder, world: World): Promise<void> {
  const protectsData = extension(application, "protect-data") ?? world.settings.pruneBrake.protectsData;
  const brake: Evidence["brake"] = (live) =>
    protectsData && holdsData(refOf(live)) ? { reason: "it may hold data", confirmable: true } : undefined;
  const evidence = (): Evidence => ({ ...evidenceOf(application, [], world), option: "Delete", brake });
  let confirmed = false;
  for (;;) {
    const verdicts = (await remaining(application, world)).map((live) => ({
      live,
      refusal: refusalToDelete(live, evidence()),
    }));
    const doomed = verdicts.filter(({ refusal }) => !refusal || refusal.confirmable);
    const doubtful = doomed.filter(({ refusal }) => refusal);
    if (doubtful.length > 0 && !confirmed) {
      confirmed = await order.confirm({
        reason: doubtful[0]?.refusal?.reason ?? "",
        refs: doubtful.map(({ live }) => refOf(live)),
      });
      if (!confirmed) throw new Failure("refused", "the deletion was not confirmed");
      continue;
    }
    const [wave] = ranked(doomed, ({ live }) =>
      isApplication(refOf(live)) && dependsOn(live, application) ? Number.MIN_SAFE_INTEGER : -waveOf(live),
    );
    if (!wave) return;
    await order.checkpoint();
    await Promise.all(wave.map(({ live }) => deleteOne(live, order, world)));
  }
}

async function remaining(application: Application, world: World): Promise<KubeObject[]> {
  const declared = declaredIn(application.status?.resources);
  const isItself = ({ uid }: { uid: string }): boolean => uid === application.metadata.uid;
  const { objects, unlisted } = await ownedObjects(
    application,
    declared.map(({ namespace }) => namespace),
    world,
    isItself,
  );
  const { unavailable } = await world.site.cluster.catalog.discovery();
  const obstacle = (ref: ObjectRef): string | undefined =>
    unavailable.some((apiVersion) => apiVersion.startsWith(`${ref.group}/`))
      ? "its API does not answer"
      : unlisted.get(kindKey(ref));
  const hidden = [...declared, ...objects.map(refOf)].find(obstacle);
  if (hidden) throw new Failure("unavailable", `cannot tell whether ${describe(hidden)} is left: ${obstacle(hidden)}`);
  return objects;
}

async function deleteOne(live: KubeObject, { propagation, signal }: DeleteOrder, world: World): Promise<void> {
  const access = { ...accessOf(world), signal };
  const resource = await access.cluster.catalog.served(live, signal);
  if (hookTypes(live)) await dropHookFinalizer(access, resource, live);
  await removeAndWait(access, resource, live, propagation);
}

/** Clears up after a sync that cannot go on: deletes the hooks that still run, and lets go of the others. */
export async function abandonHooks(application: Application, results: ResourceResult[], world: World): Promise<void> {
  const access = accessOf(world);
  const running = new Set(results.filter(({ hookPhase }) => hookPhase === "Running").map(refKey));
  const named = new Set(results.filter(({ hookType }) => hookType).map(refKey));
  // Whoever can write the Application can write its results, so they only choose among what it owns.
  const { objects } = await ownedObjects(
    application,
    results.map(({ namespace }) => namespace),
    world,
    (entry) => !named.has(refKey(entry)),
  );
  const { claims } = evidenceOf(application, declaredIn(application.status?.resources), world);
  for (const live of objects.filter((object) => hookTypes(object))) {
    const resource = await access.cluster.catalog.served(live);
    await dropHookFinalizer(access, resource, live);
    if (running.has(keyOf(live)) && mayDeleteHook(refOf(live), claims)) await remove(access, resource, live);
  }
}

/** Takes the hook finalizer off hooks that no sync is left to let go of. */
export async function releaseHooks(hooks: KubeObject[], world: World): Promise<void> {
  const access = accessOf(world);
  for (const live of hooks) await dropHookFinalizer(access, await access.cluster.catalog.served(live), live);
}
