import { setMaxListeners } from "node:events";
import { type ObjectRef, refIn } from "../../base/objects/index.ts";
import { pause } from "../../base/time.ts";
import { shareRepository } from "../../engine/index.ts";
import { nameKey } from "../../live/index.ts";
import { type Application, annotation, isControlKind, revisionsIn, skipsReconcile } from "../../model/index.ts";
import { isCompared } from "./compared.ts";
import type { Memory } from "./context.ts";
import type { ApplicationStore } from "./store.ts";

type Means = {
  store: () => ApplicationStore;
  memoryOf: (application: Application) => Memory;
  /** Resolves after a look at one of this replica's. */
  look: (application: Application) => Promise<void>;
};

const PATIENCE_MILLISECONDS = 20_000;

/** The Applications that share a repository and a cluster, and so can take objects over from each other. */
export class Siblings {
  constructor(private readonly means: Means) {}

  broken(application: Application): Application[] {
    return this.#of(application, (other) => this.#isBroken(other));
  }

  /** Has them compare some revisions, within a limit, and returns those of which that is not known. */
  async await(application: Application, revisions: string[], signal: AbortSignal): Promise<Application[]> {
    const open = new Set(this.#of(application, (other) => !this.#hasCompared(other, revisions)));
    const enough = new AbortController();
    const ended = AbortSignal.any([signal, enough.signal]);
    setMaxListeners(0, ended);
    const comparisons = [...open].map((other) =>
      this.#compareSoon(other, ended).then((did) => did && open.delete(other)),
    );
    await Promise.race([Promise.all(comparisons), pause(PATIENCE_MILLISECONDS, ended)]);
    enough.abort();
    signal.throwIfAborted();
    return [...open, ...this.broken(application)];
  }

  /** The siblings of which something holds. That is asked first, as it costs less than to compare addresses. */
  #of(application: Application, holds: (other: Application) => boolean): Application[] {
    const { store, memoryOf } = this.means;
    const { server } = memoryOf(application);
    // A child that has left Git, with its folder, must not stand in the way of its own pruning.
    const isLeaving = stemsFrom(
      (application.status?.resources ?? []).filter((each) => each.requiresPruning).map(refIn),
    );
    return store()
      .all()
      .filter((other) => holds(other) && !isLeaving(other))
      .filter((other) => memoryOf(other).server === server && nameKey(other) !== nameKey(application))
      .filter(
        (other) => !skipsReconcile(other) && !other.metadata.deletionTimestamp && shareRepository(application, other),
      );
  }

  /** An object can also move by a change to two specs, with no commit. */
  #hasCompared(application: Application, revisions: string[]): boolean {
    const { compared: here = [], isOwned } = this.means.memoryOf(application);
    const compared = isOwned ? here : revisionsIn(application.status?.sync);
    return isCompared(application) && revisions.every((revision) => compared.includes(revision));
  }

  #isBroken(application: Application): boolean {
    // Nothing here would ever clear the failure of one that has passed to another replica.
    const { isOwned, failing } = this.means.memoryOf(application);
    return application.status?.sync?.status === "Unknown" || (isOwned && failing !== undefined);
  }

  /** Only a comparison that began after this call counts, whichever replica the Application moves to meanwhile. */
  async #compareSoon(application: Application, signal: AbortSignal): Promise<boolean> {
    const [store, memory, since] = [this.means.store(), this.means.memoryOf(application), performance.now()];
    for (let asked = false; !signal.aborted; await memory.changed.next({ within: 200, signal })) {
      if (memory.isOwned) {
        memory.awaited = true;
        await this.means.look(application);
        if ((memory.lookedAt ?? 0) >= since || memory.failing) return !memory.failing;
      } else asked ||= await store.askForRefresh(application);
      const current = store.get(nameKey(application));
      if (!current || (asked && annotation(current, "refresh") === undefined)) return true;
    }
    return false;
  }
}

/** Whether an Application is among some objects, or belongs to a set that is. */
export function stemsFrom(refs: ObjectRef[]): (application: Application) => boolean {
  const keys = new Set(refs.filter(isControlKind).map(({ kind, name }) => `${kind} ${name}`));
  return ({ kind, metadata }) =>
    [{ kind, name: metadata.name }, ...(metadata.ownerReferences ?? [])].some((each) =>
      keys.has(`${each.kind} ${each.name}`),
    );
}
