import { equal, type Json } from "../../base/json.ts";
import { resolveRevisions } from "../../engine/index.ts";
import {
  type Application,
  extension,
  isAutomated,
  type OperationState,
  pauseOf,
  revisionsIn,
  rollbackReason,
} from "../../model/index.ts";
import { isCompared } from "./compared.ts";
import type { Context } from "./context.ts";
import type { Journal } from "./journal.ts";
import { isFor } from "./operation-state.ts";
import { admit } from "./placement.ts";
import type { Supervision } from "./supervision.ts";
import { reportFault } from "./tasks.ts";

/** Tells a task whenever its Application's source has moved on from what it syncs. It ends with the task. */
export async function watchForSuccessor(journal: Journal, supervision: Supervision): Promise<void> {
  const { subject, signal, memory, context } = supervision;
  for (let seen: Json | undefined; !signal.aborted; ) {
    const changed = memory.changed.next({ within: Number.POSITIVE_INFINITY, signal });
    try {
      const { application } = supervision;
      const news = newsFor(journal.state, application);
      if (!equal(news, seen)) supervision.successor = news && (await confirmed(news, application, context));
      seen = news;
    } catch (error) {
      if (!reportFault(error, subject, context)) return;
    }
    await changed;
  }
}

function newsFor({ operation, syncResult }: OperationState, application: Application): string[] | undefined {
  if (!extension(application, "supersede") || pauseOf(application, Date.now())) return undefined;
  // Only automated sync would start the one that replaces it.
  const isReplaceable = isAutomated(application.spec) || operation.initiatedBy?.automated;
  if (!isReplaceable || rollbackReason(operation) !== undefined || !isCompared(application)) return undefined;
  const syncing = revisionsIn(syncResult).length > 0 ? syncResult : operation.sync;
  if (revisionsIn(syncing).length === 0) return undefined;
  const found = revisionsIn(application.status?.sync);
  return isFor(syncing, application, found) ? undefined : found;
}

/** A status can also differ from a sync by being the older of the two. */
async function confirmed(found: string[], application: Application, context: Context): Promise<string | undefined> {
  const newest = await resolveRevisions(application, admit(application, context).world, { resolvedSince: Date.now() });
  return equal(newest, found) ? found.join(", ") : undefined;
}
