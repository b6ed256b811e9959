import * as z from "zod";
import { Failure } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { describe } from "../../base/objects/index.ts";
import { timestamp } from "../../base/time.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import { deleteObjects, desiredState, resolveRevisions, runDeleteHooks, type World } from "../../engine/index.ts";
import {
  type Application,
  type Condition,
  cascadeOf,
  checkExtensions,
  HOOK_FINALIZERS,
  isVariantOf,
  RESOURCES_FINALIZER,
  resourceResultSchema,
} from "../../model/index.ts";
import { hasFailed, Progress, type Supervisor } from "../../sync/index.ts";
import { dependentsToOutlive } from "./dependencies.ts";
import { admit, writingWorld } from "./placement.ts";
import { dated, isAboutDeletion } from "./status.ts";
import type { Supervision } from "./supervision.ts";

const OURS = [RESOURCES_FINALIZER, ...Object.values(HOOK_FINALIZERS)];

/** Where the results of delete hooks are kept, for which Argo CD's status has no place. */
const HOOK_RESULTS = "bowline/delete-hooks";

const ledgerSchema = z.object({ attempt: z.int(), revision: z.string(), results: z.array(resourceResultSchema) });

export function holdsDeletion({ metadata: { finalizers = [] } }: Application): boolean {
  return finalizers.some((finalizer) => OURS.some((name) => isVariantOf(finalizer, name)));
}

/** Runs the PreDelete hooks, deletes the objects, runs the PostDelete hooks, and takes off the finalizer of each step. */
export async function finalize(supervision: Supervision): Promise<void> {
  const { application, context } = supervision;
  supervision.noteWaiting();
  try {
    // With its cluster no longer registered, there is nothing that could be deleted.
    if (context.plane.configuration.clusters.find(application.spec.destination)) await takeSteps(supervision);
    await release(OURS, supervision);
  } catch (error) {
    if (error instanceof Failure && !supervision.signal.aborted)
      await say({ type: "DeletionError", message: error.message }, supervision);
    throw error;
  }
}

async function takeSteps(supervision: Supervision): Promise<void> {
  const { application, context, signal } = supervision;
  const placement = admit(application, context, []);
  supervision.stopOn(placement.outdated);
  const world = writingWorld(application, placement);
  checkExtensions(application);
  await outliveDependents(supervision);
  await runHooks("PreDelete", world, supervision);
  const propagation = cascadeOf(supervision.application.metadata);
  if (propagation) {
    const checkpoint = async (): Promise<void> => {
      const { metadata } = await context.store.update(application, (current) => current, { fence: true });
      if (!cascadeOf(metadata))
        throw new Failure("refused", "the resources finalizer was taken off, so the objects stay");
    };
    const confirm: Supervisor["confirm"] = async ({ reason, refs }) => {
      const message = `waiting for deletion confirmation of ${refs.map(describe).join(", ")}: ${reason}`;
      await say({ type: "DeletionWarning", message }, supervision);
      await supervision.approval(application.metadata.deletionTimestamp ?? "");
      await say(undefined, supervision);
      return true;
    };
    await awaitHeirs(supervision);
    await deleteObjects(application, { propagation, checkpoint, confirm, signal }, world);
    await release([RESOURCES_FINALIZER], supervision);
  }
  await runHooks("PostDelete", world, supervision);
}

/** An Application that is renamed or merged into another leaves its objects to one that may not have said so yet. */
async function awaitHeirs({ application, memory, context, signal }: Supervision): Promise<void> {
  let revisions: string[] = [];
  try {
    const { resolvedSince } = memory;
    revisions = await resolveRevisions(application, admit(application, context).world, { resolvedSince });
  } catch (error) {
    // Its repository may be gone, which must not stop the deletion.
    if (!(error instanceof Failure)) throw error;
  }
  await context.awaitSiblings(application, revisions, signal);
}

async function outliveDependents(supervision: Supervision): Promise<void> {
  const names = (): string =>
    dependentsToOutlive(supervision.application, supervision.context)
      .map(({ metadata }) => metadata.name)
      .join(", ");
  for (let left = names(); left; left = names()) {
    await say(
      { type: "DeletionWarning", message: `waiting for the deletion of what depends on it: ${left}` },
      supervision,
    );
    await supervision.until(() => names() !== left);
    await say(undefined, supervision);
  }
}

async function runHooks(phase: keyof typeof HOOK_FINALIZERS, world: World, supervision: Supervision): Promise<void> {
  const { application, context, signal } = supervision;
  if (!application.metadata.finalizers?.includes(HOOK_FINALIZERS[phase])) return;
  // Rendering needs the project's consent to the sources, which deleting alone does not.
  admit(application, context);
  const desired = await desiredState(application, world, { resolvedSince: Date.now() });
  const revision = desired.sources.map((source) => source.revision).join();
  const { attempt, results } = await ledgerFor(revision, application, world);
  const progress = new Progress(results.filter(({ syncPhase }) => syncPhase === phase));
  const checkpoint = async (): Promise<void> => {
    const ledger = stringifyJson({ attempt, revision, results: progress.results });
    const annotated = (current: Application): Application => ({
      ...current,
      metadata: { ...current.metadata, annotations: { ...current.metadata.annotations, [HOOK_RESULTS]: ledger } },
    });
    await context.store.update(application, annotated, { fence: true });
  };
  const startedAt = application.metadata.deletionTimestamp ?? "";
  const ending = await runDeleteHooks(
    application,
    desired,
    phase,
    { startedAt, attempt, progress, checkpoint, signal },
    world,
  );
  if (ending.phase === "Succeeded") return release([HOOK_FINALIZERS[phase]], supervision);
  await checkpoint();
  throw new Failure(
    "invalid",
    `a ${phase} hook failed; mend it in Git, or delete it to have it run again: ${ending.message}`,
  );
}

/** The results so far. A failed hook gets another attempt once Git has moved on, or it has been deleted. */
async function ledgerFor(
  revision: string,
  { metadata }: Application,
  { site: { cluster } }: World,
): Promise<z.infer<typeof ledgerSchema>> {
  const stored = ledgerSchema.safeParse(parseYaml(metadata.annotations?.[HOOK_RESULTS] ?? "", HOOK_RESULTS)).data;
  if (!stored) return { attempt: 0, revision, results: [] };
  const failed = stored.results.find(hasFailed);
  if (!failed) return stored;
  const resource = (await cluster.catalog.discovery()).preferred(failed);
  if (stored.revision === revision && resource && (await cluster.get(resource, failed))) return stored;
  return {
    attempt: stored.attempt + 1,
    revision,
    results: stored.results.filter(({ hookPhase }) => hookPhase === "Succeeded"),
  };
}

async function release(names: string[], { application, context }: Supervision): Promise<void> {
  await context.store.update(application, (current) => {
    const finalizers = current.metadata.finalizers?.filter(
      (finalizer) => !names.some((name) => isVariantOf(finalizer, name)),
    );
    return { ...current, metadata: { ...current.metadata, finalizers } };
  });
}

/** Replaces what the conditions say about the deletion. */
async function say(condition: Condition | undefined, { application, context }: Supervision): Promise<void> {
  await context.store.update(application, (current) => {
    const earlier = current.status?.conditions ?? [];
    const others = earlier.filter((each) => !isAboutDeletion(each));
    const conditions = dated(condition ? [condition, ...others] : others, earlier, timestamp());
    return { ...current, status: { ...current.status, conditions } };
  });
}
