import { setMaxListeners } from "node:events";
import { equal } from "../../base/json.ts";
import { MultiMap, obtain } from "../../base/maps.ts";
import { WorkQueue } from "../../base/queue.ts";
import { tally, witnessed } from "../../base/telemetry.ts";
import { Alarm } from "../../base/time.ts";
import { declaredIn, type Engine, type Site } from "../../engine/index.ts";
import type { Connection } from "../../kube/index.ts";
import { type Change, type Entry, nameKey } from "../../live/index.ts";
import {
  type Application,
  cascadeOf,
  instanceName,
  keyOfInstance,
  revisionsIn,
  type Source,
} from "../../model/index.ts";
import { Termination } from "../../sync/index.ts";
import type { Events } from "../events.ts";
import type { Revision } from "../overview.ts";
import type { Plane } from "../plane.ts";
import { Sites } from "../sites.ts";
import { attributesOf, type Context, type Memory, PRIORITIES, type Priority } from "./context.ts";
import { Dependents } from "./dependencies.ts";
import { type Opinion, opinionOn } from "./opinion.ts";
import { orphansOf } from "./orphans.ts";
import { admit, clusterIfAny, type Placement } from "./placement.ts";
import { reconcile } from "./reconcile.ts";
import { Siblings } from "./siblings.ts";
import { ApplicationStore, NotOurs, type WriteOptions } from "./store.ts";
import { reportFault } from "./tasks.ts";
import { asksSomethingNew, matters, ownersOfPod } from "./triggers.ts";

export type ControllerOptions = {
  engine: Engine;
  plane: Plane;
  events: Events;
  home: Connection;
  otherNamespaces: string[];
  /** It follows all Applications, and works on those that this gives it. */
  owns: (key: string) => boolean;
  onChange: (change: Revision<Application>) => void;
};

const RETRY_MILLISECONDS = 10_000;

/** Keeps every Application's status true and carries out its operations: it turns events into keys in one queue. */
export class ApplicationController {
  readonly #context: Context;
  readonly #memories = new Map<string, Memory>();
  readonly #dependents = new Dependents(() => this.applications);
  readonly #siblings = new Siblings({
    store: () => this.#context.store,
    memoryOf: (application) => this.#memoryOf(nameKey(application)),
    look: (application) => this.#queue.run(nameKey(application), "poll"),
  });
  readonly #stop = new AbortController();
  readonly #queue = new WorkQueue((key, priority: Priority) => this.#work(key, priority), {
    priorities: PRIORITIES,
    width: 8,
    patience: 250,
  });

  constructor(private readonly options: ControllerOptions) {
    const { engine, plane, events, home, otherNamespaces, owns } = options;
    const { signal } = this.#stop;
    setMaxListeners(0, signal);
    this.#context = {
      engine,
      plane,
      events,
      signal,
      log: plane.options.log,
      orphanWatchers: new MultiMap(),
      store: new ApplicationStore({
        ...plane.options,
        signal,
        otherNamespaces,
        owns,
        onChange: (key, after, before) => this.#onApplication(key, after, before),
      }),
      sites: new Sites(home, {
        onObjectChange: (change, site, server) => this.#onObject(change, site, server),
        onKindsChange: (server) => this.#lookAt(this.applications.filter((each) => this.#serverOf(each) === server)),
      }),
      requeue: (application, priority, at) =>
        at ? this.#queue.addAt(nameKey(application), priority, at) : this.#queue.add(nameKey(application), priority),
      awaitSiblings: (...given) => this.#siblings.await(...given),
      brokenSiblings: (application) => this.#siblings.broken(application),
      owns: (application) => owns(nameKey(application)),
    };
  }

  get listed(): Promise<void> {
    return this.#context.store.listed;
  }

  get applications(): Application[] {
    return this.#context.store.all();
  }

  get(key: string): Application | undefined {
    return this.#context.store.get(key);
  }

  get version(): string {
    return this.#context.store.version;
  }

  get sites(): Sites {
    return this.#context.sites;
  }

  admit(application: Application, sources?: Source[]): Placement {
    return admit(application, this.#context, sources);
  }

  /** The time since which the revisions that an Application was last compared at have been resolved. */
  resolvedSince(application: Application): number {
    return this.#memories.get(nameKey(application))?.resolvedSince ?? Date.now();
  }

  /** Asks the sources of some Applications, by default all, for news. Those that are `likely` to have some go first. */
  poll(applications: Application[] = this.applications, likely: Application[] = []): void {
    const now = Date.now();
    for (const application of applications) this.#memoryOf(nameKey(application)).resolvedSince = now;
    for (const application of likely) this.#queue.add(nameKey(application), "urgent");
    this.#lookAt(applications);
  }

  /** The same for a webhook, of which only this replica has heard. */
  takeNews(applications: Application[], likely: Application[] = []): void {
    this.poll(applications, likely);
    for (const application of new Set([...likely, ...applications]))
      if (!this.#context.owns(application)) void this.#context.store.askForRefresh(application);
  }

  /** Takes up the Applications that have become this replica's, and resolves once the work on the others has stopped. */
  async settle(): Promise<void> {
    const [now, stopping] = [Date.now(), [] as Promise<void>[]];
    for (const [key, memory] of this.#memories) {
      const isOwned = this.options.owns(key);
      if (isOwned && !memory.isOwned) {
        // Its last owner may have seen a newer commit than this replica has.
        Object.assign(memory, { resolvedSince: now, compared: undefined, failing: undefined });
        this.#queue.add(key, "urgent");
      }
      memory.isOwned = isOwned;
      if (isOwned || !memory.task) continue;
      stopping.push(memory.task.done);
      memory.task.stop(new NotOurs());
    }
    await Promise.all(stopping);
  }

  update(
    application: Application,
    change: (current: Application) => Application,
    options?: WriteOptions,
  ): Promise<Application> {
    return this.#context.store.update(application, change, options);
  }

  opinionOn(application: Application): Promise<Opinion> {
    return opinionOn(application, this.#context);
  }

  get waiting(): Record<string, number> {
    return this.#queue.waiting;
  }

  orphans(application: Application, placement: Placement): Entry[] {
    return orphansOf(application, placement, this.#context);
  }

  /** Takes up a change to the settings, the Secrets or the projects. */
  reconfigure(): void {
    this.#context.sites.review(this.options.plane.configuration);
    for (const application of this.applications) this.#declare(application, this.#memoryOf(nameKey(application)));
    for (const { changed } of this.#memories.values()) changed.ring();
    this.#lookAt(this.applications);
  }

  /** Stops all work. A sync that is under way stays so in its Application's status, for the next start to resume. */
  async stop(): Promise<void> {
    this.#stop.abort();
    const tasks = [...this.#memories.values()].map(({ task }) => task?.done);
    await Promise.all([this.#queue.close(), this.#context.sites.close(), ...tasks]);
  }

  async #work(key: string, priority: Priority): Promise<void> {
    // No object may be deleted before all Applications' claims are known.
    await this.listed;
    const application = this.#context.store.get(key);
    const memory = this.#memoryOf(key);
    if (!application) {
      this.#context.orphanWatchers.delete(memory.orphansIn ?? "", key);
      if (!memory.task) this.#memories.delete(key);
      return;
    }
    if (!this.options.owns(key)) return;
    try {
      const earlier = memory.task;
      const attributes = attributesOf(application, memory);
      await witnessed({ name: "reconcile", attributes }, () => reconcile(application, priority, memory, this.#context));
      if (memory.task && memory.task !== earlier) this.#queue.favour(memory.task.done, "urgent");
    } catch (error) {
      if (reportFault(error, application, this.#context))
        this.#queue.addAt(key, "poll", Date.now() + RETRY_MILLISECONDS);
    }
  }

  #memoryOf(key: string): Memory {
    return obtain(this.#memories, key, () => ({
      resolvedSince: Date.now(),
      changed: new Alarm(),
      isOwned: this.options.owns(key),
    }));
  }

  #lookAt(applications: Application[]): void {
    for (const application of applications) this.#queue.add(nameKey(application), "poll");
  }

  #serverOf(application: Application): string | undefined {
    return clusterIfAny(application, this.#context)?.server;
  }

  #onApplication(key: string, after: Application | undefined, before: Application | undefined): void {
    const subject = after ?? before;
    if (!subject) return;
    const memory = this.#memoryOf(key);
    if (before && before.metadata.uid !== after?.metadata.uid) {
      memory.task?.stop(new Termination("the Application is gone"));
      Object.assign(memory, {
        resolvedSince: Date.now(),
        compared: undefined,
        failing: undefined,
        setbacks: undefined,
      });
    }
    // What this replica answers about another's Application must be as new as its status.
    if (!memory.isOwned && !equal(revisionsIn(before?.status?.sync), revisionsIn(after?.status?.sync)))
      memory.resolvedSince = Date.now();
    memory.changed.ring();
    this.#declare(after ?? { ...subject, status: {} }, memory);
    this.options.onChange({ key, before, after });
    for (const other of this.#dependents.concernedBy({ key, before, after }).map(nameKey)) {
      this.#memoryOf(other).changed.ring();
      this.#queue.add(other, "poll");
    }
    if (!after) this.#lookAt(this.applications.filter(sharesObjects));
    if (after && before && !equal(before.spec, after.spec))
      Object.assign(memory, { resolvedSince: Date.now(), setbacks: undefined });
    if (!after || !before || asksSomethingNew(before, after)) this.#queue.add(key, "urgent");
  }

  /** Publishes what an Application declares. One that is deleting its objects declares none. */
  #declare(application: Application, memory: Memory): void {
    const { engine, sites } = this.#context;
    const { metadata, status } = application;
    const [instance, server] = [instanceName(application, engine.namespace), this.#serverOf(application)];
    if (memory.server && memory.server !== server) sites.declarationsOf(memory.server).set(instance, []);
    memory.server = server;
    const leaving = metadata.deletionTimestamp && cascadeOf(metadata);
    if (server) sites.declarationsOf(server).set(instance, leaving ? [] : declaredIn(status?.resources));
  }

  #onObject(change: Change, { cluster, declarations, reads }: Site, server: string): void {
    const { before, after } = change;
    const entry = after ?? before;
    if (!entry) return;
    tally("cluster event", { server, group: entry.group, kind: entry.kind });
    const look = (instances: (string | undefined)[], priority: Priority): void => {
      const keys = instances.flatMap((instance) =>
        instance ? keyOfInstance(instance, this.options.engine.namespace) : [],
      );
      for (const key of keys) if (this.#memories.get(key)?.server === server) this.#queue.add(key, priority);
    };
    const concerned = [before?.owner, after?.owner, ...declarations.of(entry)].filter(Boolean);
    if (concerned.length > 0) {
      const urgently = (): void => look(concerned, "urgent");
      matters(change, this.options.plane.configuration.settings).then((yes) => yes && urgently(), urgently);
    }
    for (const instance of reads.of(entry)) {
      const isGone = !this.get(keyOfInstance(instance, this.options.engine.namespace));
      if (isGone) reads.forget(instance);
      else look([instance], "poll");
    }
    look(ownersOfPod(change, cluster.inventory), "idle");
    if (before && after && before.owner === after.owner) return;
    for (const key of this.#context.orphanWatchers.get(`${server} ${entry.namespace}`)) this.#queue.add(key, "idle");
  }
}

function sharesObjects({ status }: Application): boolean {
  return status?.conditions?.some(({ type }) => type === "SharedResourceWarning") ?? false;
}
