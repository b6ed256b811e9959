import type { Failure } from "../base/errors.ts";
import { isNewer, type KubeObject } from "../base/objects/index.ts";
import { type KubeClient, type Selection, type WatchEvent, watch } from "../kube/index.ts";

export type CollectionOptions<Item> = {
  /** What to keep of an object. It must not throw. */
  read: (object: KubeObject) => Item;
  onChange: (key: string, item: Item | undefined, before: Item | undefined) => void;
  onFailure: (error: Failure) => void;
  signal: AbortSignal;
};

type Slot<Item> = { item: Item; uid?: string; resourceVersion?: string };

/** All the selected objects of one kind, by `namespace/name`, kept current by a watch. */
export class Collection<Item> {
  /** Resolves when the first listing is complete. */
  readonly listed: Promise<void>;
  /** The newest resourceVersion that the watch has shown. */
  version = "";
  readonly #slots = new Map<string, Slot<Item>>();

  constructor(
    client: KubeClient,
    selection: Selection,
    private readonly options: CollectionOptions<Item>,
  ) {
    this.listed = new Promise((resolve) => {
      const take = (event: WatchEvent): void => {
        this.#take(event);
        if (event.type === "listed") resolve();
      };
      void watch(client, selection, take, options).finally(resolve);
    });
  }

  get(key: string): Item | undefined {
    return this.#slots.get(key)?.item;
  }

  all(): Item[] {
    return [...this.#slots.values()].map(({ item }) => item);
  }

  /** Takes note of the server's answer to a read or a write. An object that has gone meanwhile stays gone. */
  record(object: KubeObject): void {
    if (this.#slots.has(nameKey(object))) this.#put(object);
  }

  #take(event: WatchEvent): void {
    const version =
      event.type === "listed" ? event.resourceVersion : "object" in event && event.object.metadata.resourceVersion;
    if (version && isNewer(version, this.version)) this.version = version;
    if (event.type === "put") this.#put(event.object);
    if (event.type === "deleted") this.forget(nameKey(event.object), event.object.metadata.resourceVersion);
    if (event.type === "failed") this.options.onFailure(event.error);
    if (event.type !== "listed") return;
    for (const [key, { uid = "" }] of this.#slots) if (!event.uids.has(uid)) this.forget(key, event.resourceVersion);
  }

  #put(object: KubeObject): void {
    const key = nameKey(object);
    const { managedFields, ...metadata } = object.metadata;
    const { uid, resourceVersion } = metadata;
    const before = this.#slots.get(key);
    if (before && !isNewer(resourceVersion, before.resourceVersion)) return;
    const item = this.options.read({ ...object, metadata });
    this.#slots.set(key, { item, uid, resourceVersion });
    this.options.onChange(key, item, before?.item);
  }

  /** Drops an object that was gone at `resourceVersion`, unless it has been made anew since. */
  forget(key: string, resourceVersion: string | undefined): void {
    const before = this.#slots.get(key);
    if (!before || isNewer(before.resourceVersion, resourceVersion)) return;
    this.#slots.delete(key);
    this.options.onChange(key, undefined, before.item);
  }
}

export function nameKey({ metadata }: Pick<KubeObject, "metadata">): string {
  return `${metadata.namespace}/${metadata.name}`;
}
