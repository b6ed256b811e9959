import { Failure } from "../base/errors.ts";
import {
  formatPath,
  isCrd,
  type KubeObject,
  LAST_APPLIED,
  type ManagedFieldsEntry,
  withMetadata,
  without,
} from "../base/objects/index.ts";
import { backoff, pause } from "../base/time.ts";
import { migratedFields, sameSubstance, withoutOurUpdates } from "../diff/index.ts";
import { hasStatus } from "../kube/index.ts";
import { addressOf } from "../live/index.ts";
import { optionsOf, type Write } from "./job.ts";
import { exceededQuota, isImmutable, isInvalid, isUndeclaredField, lacksApply } from "./refusals.ts";
import { removeAndWait } from "./remove.ts";
import { repair } from "./repair.ts";
import { checkSuccessor } from "./successor.ts";

export type Written = {
  object: KubeObject;
  outcome: "created" | "configured" | "unchanged" | "replaced" | "recreated";
};

const ATTEMPTS = 6;
const QUOTA_LAG_MILLISECONDS = 60_000;

/** Makes the live object what the target says, by a server-side apply and whatever that needs to succeed. */
export async function write(
  job: Write,
  live: KubeObject | undefined,
  how: { replace: boolean; force: boolean },
): Promise<Written> {
  for (let attempt = 1, current = live; ; attempt++) {
    try {
      const written = await writeOnce(job, current, how);
      if (!job.dryRun) job.cluster.record(written.object);
      return written;
    } catch (error) {
      // A write that is pinned to a version loses to any other writer. And the server's handler for a custom resource
      // follows a change to its CRD a moment after discovery does.
      const crdLags = job.target.bringsCrd && !job.dryRun && (isUndeclaredField(error) || hasStatus(error, 404, 405));
      if (attempt === ATTEMPTS || !(crdLags || hasStatus(error, 409))) throw error;
      await pause(backoff(attempt, { first: 30, most: 1000 }), job.signal);
      current = await job.cluster.fetch(job.resource, job.target.ref);
    }
  }
}

async function writeOnce(
  job: Write,
  live: KubeObject | undefined,
  how: { replace: boolean; force: boolean },
): Promise<Written> {
  if (!live) return { object: await apply(job), outcome: "created" };
  // Deleting either of these would delete everything in it.
  const force = how.force && !isCrd(job.resource) && job.resource.plural !== "namespaces";
  if (how.replace && force) return recreate(job, live);
  const ours = await migrate(job, live);
  if (how.replace) return { object: await reclaim(job, await replace(job, ours)), outcome: "replaced" };
  try {
    const object = await apply(job);
    return { object, outcome: sameSubstance(object, live) ? "unchanged" : "configured" };
  } catch (error) {
    if (!isInvalid(error)) throw error;
    if (force && error.causes.every(isImmutable)) return recreate(job, live);
    return { object: await reclaim(job, await repair(job, error)), outcome: "configured" };
  }
}

/** A server-side apply, or a plain update or create where the API has no apply. */
export async function apply(job: Write): Promise<KubeObject> {
  const { client, resource, target } = job;
  const address = addressOf(resource, target.ref);
  try {
    return await client.apply(address, target.object, optionsOf(job));
  } catch (error) {
    if (isUndeclaredField(error) && target.unknownFields.length > 0) return apply(withoutUnknownFields(job));
    if (!lacksApply(error)) throw error;
    const live = await client.get(address);
    return live ? replace(job, live) : client.create(address, target.object, optionsOf(job));
  }
}

function withoutUnknownFields(job: Write): Write {
  const { object, unknownFields, ref } = job.target;
  for (const path of unknownFields) job.warn(`${ref.kind} has no field ${formatPath(path)}; it is left out`);
  return { ...job, target: { ...job.target, object: without(object, unknownFields), unknownFields: [] } };
}

function replace(job: Write, live: KubeObject): Promise<KubeObject> {
  const pinned = withMetadata(job.target.object, { resourceVersion: live.metadata.resourceVersion });
  return job.client.update(addressOf(job.resource, job.target.ref), pinned, optionsOf(job));
}

async function recreate(job: Write, live: KubeObject): Promise<Written> {
  const { resource, target, dryRun } = job;
  await checkSuccessor(job, live);
  if (dryRun) return { object: target.object, outcome: "recreated" };
  await removeAndWait(job, resource, live);
  // A quota goes on counting the old object until its controller has seen that go.
  for (let attempt = 1, until = Date.now() + QUOTA_LAG_MILLISECONDS; ; attempt++) {
    try {
      return { object: await apply(job), outcome: "recreated" };
    } catch (error) {
      if (!exceededQuota(error) || Date.now() > until || job.signal?.aborted) throw error;
      await pause(backoff(attempt, { first: 50, most: 2000 }), job.signal);
    }
  }
}

/** Makes an object that was applied on the client ours, so that a field which has left Git goes away. */
async function migrate(job: Write, live: KubeObject): Promise<KubeObject> {
  const managedFields = job.dryRun ? undefined : migratedFields(live, job.target.shape, job.predecessors);
  return managedFields ? setOwners(job, live, managedFields, { [LAST_APPLIED]: null }) : live;
}

/** After a plain update, hands the desired fields to our Apply entry alone. Shared ones could never be removed. */
async function reclaim(job: Write, updated: KubeObject): Promise<KubeObject> {
  if (job.dryRun) return updated;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const applied = await apply(job);
    const managedFields = withoutOurUpdates(applied);
    if (!managedFields) return applied;
    const reclaimed = await setOwners(job, applied, managedFields).catch((error) => {
      if (!hasStatus(error, 409)) throw error;
    });
    if (reclaimed) return reclaimed;
  }
  throw new Failure("unavailable", "it was written, but changes too often to record who owns its fields");
}

function setOwners(
  job: Write,
  live: KubeObject,
  managedFields: ManagedFieldsEntry[],
  annotations?: Record<string, null>,
): Promise<KubeObject> {
  const metadata = { resourceVersion: live.metadata.resourceVersion, managedFields, annotations };
  return job.client.patch(
    addressOf(job.resource, job.target.ref),
    { type: "merge", body: { metadata } },
    optionsOf(job),
  );
}
