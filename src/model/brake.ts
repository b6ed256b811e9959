import { digest } from "../base/digest.ts";
import { describe, type GroupKind, type KubeObject, kindKey, type ObjectRef, refOf } from "../base/objects/index.ts";
import { extension, extensionKey, type PruneLimit } from "./extensions.ts";
import { howToConfirm } from "./holds.ts";

const DATA_BEARING = new Set([
  "/Namespace",
  "/PersistentVolume",
  "/PersistentVolumeClaim",
  "/Secret",
  "apiextensions.k8s.io/CustomResourceDefinition",
  "apps/StatefulSet",
  "snapshot.storage.k8s.io/VolumeSnapshot",
  "snapshot.storage.k8s.io/VolumeSnapshotContent",
]);

const SHOWN = 5;

export function holdsData(kind: GroupKind): boolean {
  return DATA_BEARING.has(kindKey(kind));
}

function exceeds({ most, isShare }: PruneLimit, amount: number, total: number): boolean {
  return isShare ? amount * 100 > most * total : amount > most;
}

/** Whether a deletion is worth a warning where no limit is set. */
function isMassive(amount: number, total: number): boolean {
  return amount > 20 || (amount >= 5 && amount * 2 > total);
}

export type BrakeRules = { limit?: PruneLimit; protectsData?: boolean };

export type Brake = {
  /** The uids of what may not go without a confirmation. With none of it, the message only warns. */
  held: ReadonlySet<string>;
  /** A confirmation is of these very objects, and so of no later deletion. */
  isConfirmed: boolean;
  message: string;
};

/** Judges the deletion of `doomed`, out of the `total` that an Application or a set has. */
export function brakeOn(
  owner: KubeObject,
  doomed: KubeObject[],
  total: number,
  defaults: BrakeRules,
): Brake | undefined {
  const limit = extension(owner, "prune-limit") ?? defaults.limit;
  const protectsData = extension(owner, "protect-data") ?? defaults.protectsData;
  const share = `${doomed.length} of ${total} would be deleted`;
  const hold = (held: KubeObject[], reason: string): Brake => {
    const uids = held.map(({ metadata }) => metadata.uid ?? "");
    const token = digest(uids.sort()).slice(0, 8);
    return {
      held: new Set(uids),
      isConfirmed: extension(owner, "confirm-deletion") === token,
      message: `${listed(held.map(refOf))} not deleted, as ${reason}; ${howToConfirm(token)}`,
    };
  };
  if (limit && exceeds(limit, doomed.length, total))
    return hold(doomed, `${share}, and the limit is ${limit.most}${limit.isShare ? "%" : ""}`);
  const precious = protectsData ? doomed.filter((object) => holdsData(refOf(object))) : [];
  if (precious.length > 0) return hold(precious, "that may lose data");
  if (limit || !isMassive(doomed.length, total)) return undefined;
  return {
    held: new Set(),
    isConfirmed: false,
    message: `${share}, and no ${extensionKey("prune-limit")} is set: ${listed(doomed.map(refOf))}`,
  };
}

/** The first few, and how many more. */
export function listed(refs: ObjectRef[]): string {
  const names = refs.map(describe).sort();
  return names.slice(0, SHOWN).join(", ") + (names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "");
}
