import { Failure } from "../../base/errors.ts";
import { type Comparison, compare, desiredState, sync } from "../../engine/index.ts";
import {
  nextWindowChange,
  type OperationState,
  revisionsIn,
  rollbackReason,
  sourcesIn,
  sourcesOf,
  windowsAllow,
} from "../../model/index.ts";
import type { Progress } from "../../sync/index.ts";
import { doubtsAboutPruning } from "./claimants.ts";
import { awaitClearance } from "./clearance.ts";
import { revisionFields, sourceFields } from "./forms.ts";
import type { Journal } from "./journal.ts";
import type { Ending } from "./operation-state.ts";
import { admit, clusterOf, projectOf, writingWorld } from "./placement.ts";
import type { Supervision } from "./supervision.ts";

/** One attempt at an operation, from its start or from where its stored results leave off. */
export async function attempt(journal: Journal, supervision: Supervision, atHand?: Comparison): Promise<Ending> {
  if (!atHand && !journal.state.syncResult?.resources?.length) await awaitClearance(journal, supervision);
  const { application, context, signal } = supervision;
  const { spec } = application;
  const { operation, startedAt, retryCount = 0, syncResult: earlier } = journal.state;
  if (!operation.sync) throw new Failure("invalid", "the operation asks for nothing: operation.sync is missing");
  const request = { ...operation.sync, syncOptions: operation.sync.syncOptions ?? spec.syncPolicy?.syncOptions };
  const latest = retryCount > 0 && operation.retry?.refresh;
  const sources = sourcesIn(earlier) ?? (latest ? undefined : sourcesIn(request)) ?? sourcesOf(spec);
  const revisions = revisionsIn(earlier ?? (latest ? {} : request));
  const note = (at: string[]): void => {
    const { revision = "", revisions } = revisionFields(spec, at);
    const managedNamespaceMetadata = spec.syncPolicy?.managedNamespaceMetadata;
    journal.state = {
      ...journal.state,
      syncResult: { ...earlier, revision, revisions, ...sourceFields(spec, sources), managedNamespaceMetadata },
    };
  };
  note(revisions);

  const placement = admit(application, context, sources);
  supervision.stopOn(placement.outdated);
  const world = writingWorld(application, placement);
  const choice = { sources, revisions, manifests: request.manifests, resolvedSince: Date.now() };
  const comparison = atHand ?? (await compare(application, await desiredState(application, world, choice), world));
  const resolved = comparison.desired.sources.map(({ revision }) => revision);
  note(resolved);

  const { brake } = comparison;
  if (brake?.held.size === 0 && request.prune && !request.dryRun)
    context.events.emit(application, { reason: "MassDeletion", type: "Warning", message: brake.message });

  // A rollback takes back what a person has synced too, and what newer commits declare.
  const isOwnAccord = operation.initiatedBy?.automated && rollbackReason(operation) === undefined;
  const progress = journal.follow();
  return sync(
    application,
    comparison,
    {
      request,
      startedAt,
      attempt: retryCount,
      automated: isOwnAccord,
      // A person who asks for a prune has confirmed it. Automated sync gets here only with allowEmpty.
      allowEmpty: !operation.initiatedBy?.automated || spec.syncPolicy?.automated?.allowEmpty === true,
      moves: async () => {
        if (isOwnAccord) return { doubt: await doubtsAboutPruning(supervision) };
        await context.awaitSiblings(application, resolved, signal);
        return {};
      },
      progress,
      checkpoint: () => journal.save({ fence: true }).then(() => signal.throwIfAborted()),
      confirm: () => supervision.approval(startedAt),
      awaitTurn: async () => {
        // A resumed sync comes by here for each earlier wave, while a hook of a later one may be running.
        if (!progress.results.some(({ hookPhase }) => hookPhase === "Running")) await supervision.during();
        await awaitWindow(journal.state, progress, supervision);
      },
      onLull: (isLull) => supervision.noteLull(isLull),
      signal,
    },
    world,
  );
}

function awaitWindow(
  { operation, startedAt }: OperationState,
  progress: Progress,
  supervision: Supervision,
): Promise<void> {
  const manual = !operation.initiatedBy?.automated;
  const rules = () => {
    const { application, context } = supervision;
    return [projectOf(application, context), application, clusterOf(application, context)] as const;
  };
  const isOpen = (): boolean => {
    const open = windowsAllow(...rules(), { now: Date.now(), manual, startedAt: Date.parse(startedAt) });
    if (!open) progress.say("Sync operation blocked by sync window");
    return open;
  };
  return supervision.until(isOpen, () => nextWindowChange(...rules(), Date.now()));
}
