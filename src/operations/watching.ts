import { obtain } from "../base/maps.ts";
import { isNewer, type KubeObject } from "../base/objects/index.ts";
import { Alarm, pause } from "../base/time.ts";
import { nameKey } from "../live/index.ts";
import { permissionDenied } from "../wire/index.ts";
import type { Call } from "./call.ts";
import { type Family, policyName } from "./lookup.ts";

export type WatchEvent<Item> = { type: "ADDED" | "MODIFIED" | "DELETED"; item: Item };

type Wanted<Item> = { matches: (item: Item) => boolean; since?: string };

// Writes come in bursts, as those of a sync do, and a watcher is told of the last one.
const GATHER_MILLISECONDS = 100;
const MILLISECONDS_PER_WATCHER = 5;
let watchersWaiting = 0;

/** Watchers of many items take turns, so that however many there are, they get a fixed share of the process. */
async function awaitTurn(signal: AbortSignal): Promise<void> {
  await pause(GATHER_MILLISECONDS + MILLISECONDS_PER_WATCHER * watchersWaiting++, signal);
  watchersWaiting--;
}

// Every watcher of a fleet keeps all its keys, so they share the texts.
const keys = new WeakMap<KubeObject, string>();
const keyOf = (item: KubeObject): string => obtain(keys, item, () => nameKey(item));

/**
 * The items that match and that the caller may see, and then their changes. With `since`, the items that have not
 * changed since that version are left out. A reader that falls behind skips to the newest state of each item, so it
 * holds on to no more than one event for each.
 */
export async function watchItems<Item extends KubeObject>(
  family: Family<Item>,
  wanted: Wanted<Item>,
  call: Call,
): Promise<AsyncIterable<WatchEvent<Item>>> {
  const rounds = await watchRounds(family, wanted, call);
  return (async function* () {
    for await (const round of rounds) yield* round;
  })();
}

/** The same in rounds. The first holds all that is there, and any may be empty. */
export async function watchRounds<Item extends KubeObject>(
  family: Family<Item>,
  { matches, since }: Wanted<Item>,
  call: Call,
): Promise<AsyncIterable<Iterable<WatchEvent<Item>>>> {
  const { backend, signal } = call;
  const register = family.register(backend);
  await register.listed();
  const maySee = (item: Item): boolean => call.may(policyName(family, item, backend));
  /** What the reader has been told of, or knows from its list. */
  const shown = new Map<string, Item>();
  const news: string[] = [];
  const alarm = new Alarm();

  const present = register.all().filter((item) => matches(item) && maySee(item));
  for (const item of present) {
    if (since && !isNewer(item.metadata.resourceVersion, since)) shown.set(keyOf(item), item);
    else news.push(keyOf(item));
  }
  const changed = new Set(news.sort());
  const stop = register.subscribe(({ key, after }) => {
    if (!shown.has(key) && !(after && matches(after))) return;
    changed.add(key);
    alarm.ring();
  });
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  call.insist(() => {
    if (![...shown.values()].every(maySee)) throw permissionDenied();
  });

  /** One that the caller may no longer see goes as it was last shown, and tells nothing of its new state. */
  function* eventsOf(key: string): Generator<WatchEvent<Item>> {
    const [earlier, current] = [shown.get(key), register.get(key)];
    const item = current && matches(current) && maySee(current) ? current : undefined;
    const lasts = earlier?.metadata.uid === item?.metadata.uid;
    if (item) shown.set(key, item);
    else shown.delete(key);
    if (earlier && !lasts) yield { type: "DELETED", item: earlier };
    if (item && item !== earlier) yield { type: lasts ? "MODIFIED" : "ADDED", item };
  }

  function* round(): Generator<WatchEvent<Item>> {
    for (const key of changed) {
      changed.delete(key);
      yield* eventsOf(key);
    }
  }
  return (async function* () {
    while (!signal.aborted) {
      yield round();
      // More may have come while the round was being sent.
      if (changed.size === 0) await alarm.next({ within: Number.POSITIVE_INFINITY, signal });
      await (shown.size > 1 ? awaitTurn(signal) : pause(GATHER_MILLISECONDS, signal));
    }
  })();
}
