import { Failure } from "../../base/errors.ts";
import { equal } from "../../base/json.ts";
import { kindKey, type ObjectRef, refKey } from "../../base/objects/index.ts";
import { declaredIn, desiredState, resolveRevisions } from "../../engine/index.ts";
import type { Application } from "../../model/index.ts";
import type { Context } from "./context.ts";
import { admit } from "./placement.ts";
import type { Supervision } from "./supervision.ts";

// An object that has left an Application may have moved to another. What stands against an automated prune is judged at one commit, the newest.

export const MAY_HAVE_MOVED = "it may have moved";

type Doubt = (ref: ObjectRef) => string | undefined;

const MOST_TRIES = 3;

/** Why an automated sync should leave an object for a later one, if it should. */
export async function doubtsAboutPruning(supervision: Supervision): Promise<Doubt> {
  const { context, signal } = supervision;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    // Its spec may have changed too since the sync began.
    const { application } = supervision;
    const newest = await newestOf(application, context);
    if (!newest) return () => `${MAY_HAVE_MOVED} back, in a newer version that does not render`;
    const silent = await context.awaitSiblings(application, newest.revisions, signal);
    const isStill =
      equal(await newest.resolve(), newest.revisions) && equal(supervision.application.spec, application.spec);
    if (isStill)
      return (ref) =>
        newest.declared.has(refKey(ref)) ? `${MAY_HAVE_MOVED} back, in a newer version` : doubtFrom(silent, ref);
  }
  return () => `${MAY_HAVE_MOVED}, as commits keep coming`;
}

/** One broken Application must not stop all pruning in its repository, so it counts only where it deploys. */
export function doubtFrom(silent: Application[], object: ObjectRef): string | undefined {
  // A Namespace takes all that is in it.
  const places = kindKey(object) === "/Namespace" ? ["", object.name] : [object.namespace];
  const near = silent.find(({ spec, status }) => {
    // One that has never rendered may declare anything outside the namespaces.
    const declared = status?.resources ? declaredIn(status.resources).map(({ namespace }) => namespace) : [""];
    return [spec.destination.namespace, ...declared].some((each) => each !== undefined && places.includes(each));
  });
  return near && `${MAY_HAVE_MOVED} to ${near.metadata.name}, which did not render`;
}

type Newest = { revisions: string[]; declared: Set<string>; resolve: () => Promise<string[]> };

async function newestOf(application: Application, context: Context): Promise<Newest | undefined> {
  try {
    const { world } = admit(application, context);
    const resolve = (): Promise<string[]> => resolveRevisions(application, world, { resolvedSince: Date.now() });
    const revisions = await resolve();
    const { objects } = await desiredState(application, world, { revisions });
    return { revisions, declared: new Set(objects.map(({ ref }) => refKey(ref))), resolve };
  } catch (error) {
    if (!(error instanceof Failure) || error.kind === "unavailable") throw error;
  }
}
