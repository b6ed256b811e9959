import { unique } from "../base/lists.ts";
import { describe, isCrd, type KubeObject, type ObjectRef, refKey, refOf } from "../base/objects/index.ts";
import { hasParent } from "../live/index.ts";
import {
  type Application,
  type Brake,
  type Condition,
  hasCompareOption,
  hookTypes,
  instanceName,
  waitsForPerson,
} from "../model/index.ts";
import type { Target } from "../sync/index.ts";
import { ownerOf } from "../tracking/index.ts";
import { brakeConditions, pruneBrake } from "./brake.ts";
import type { Desired } from "./desired.ts";
import { oneSided, type Verdict } from "./judge.ts";
import { isManagedNamespace } from "./namespace.ts";
import { rulesOf } from "./rules.ts";
import type { World } from "./site.ts";

export type Declared = { role: "declared"; ref: ObjectRef; target: Target; live?: KubeObject; verdict: Verdict };
/** An object that the Application owns and no longer declares. */
export type Extraneous = { role: "extraneous"; ref: ObjectRef; live: KubeObject; verdict: Verdict };
/** A live hook, which counts for neither sync status nor health. */
export type LiveHook = { role: "hook"; ref: ObjectRef; live: KubeObject; verdict?: undefined };
export type Compared = Declared | Extraneous | LiveHook;

export type Comparison = {
  desired: Desired;
  objects: Compared[];
  synced: boolean;
  conditions: Condition[];
  brake?: Brake;
  /** The kinds that could not be searched for extraneous objects, each with the reason. */
  unlisted: Map<string, string>;
};

/** Compares what an Application declares with what is live. It never writes. */
export async function compare(application: Application, desired: Desired, world: World): Promise<Comparison> {
  const declared = await Promise.all(desired.objects.map((target) => compareOne(target, application, world)));
  const { others, unlisted } = await undeclared(application, desired, declared, world);
  const objects = [...declared, ...others];
  const brake = brakeFor(application, objects, () => true, world);
  const conditions = [
    ...desired.conditions,
    ...declared.flatMap((each) => sharingWarning(each, application, world)),
    ...brakeConditions(brake),
  ];
  return { desired, objects, synced: !objects.some(isOutOfSync), conditions, brake, unlisted };
}

/** The brake on pruning those of the extraneous objects that are `chosen`. */
export function brakeFor(
  application: Application,
  objects: Compared[],
  chosen: (ref: ObjectRef) => boolean,
  world: World,
): Brake | undefined {
  const extraneous = objects.flatMap((each) => (each.role === "extraneous" && chosen(each.ref) ? each.live : []));
  if (extraneous.length === 0) return undefined;
  const kept = objects.flatMap(({ role, ref }) => (role === "declared" ? ref : []));
  const total = objects.filter(({ role, live }) => live && role !== "hook").length;
  return pruneBrake(application, { kept, extraneous, total }, world);
}

export function objectOf(compared: Compared): KubeObject {
  return compared.role === "declared" ? compared.target.object : compared.live;
}

/** Whether an object makes its Application OutOfSync. */
export function isOutOfSync({ role, live, verdict }: Compared): boolean {
  return verdict?.difference !== undefined && !(role === "extraneous" && hasCompareOption(live, "IgnoreExtraneous"));
}

/** The differences that automated sync leaves alone. */
export function leftForPerson(application: Application, objects: Compared[]): Compared[] {
  return objects.filter((each) => isOutOfSync(each) && waitsForPerson(application, objectOf(each)));
}

export async function compareOne(
  target: Target,
  application: Application,
  { site, settings, forbids }: World,
): Promise<Declared> {
  const { ref, object } = target;
  const discovery = await site.cluster.catalog.discovery();
  // Where Git has moved to a version that is not served yet, the object may be live under another.
  const resource = discovery.find(object) ?? discovery.preferred(ref);
  const addressable = resource && ref.name && (ref.namespace || !resource.namespaced) && !forbids?.(ref);
  const live = addressable ? await site.cluster.get(resource, ref) : undefined;
  if (!resource || !live) return { role: "declared", ref, target, verdict: oneSided("after", object) };
  const verdict = await site.judge.verdict({ target, live, resource, rules: rulesOf(object, application, settings) });
  return { role: "declared", ref, target, live, verdict };
}

/** The live objects that carry an Application's marks and have no parent, but for those that `skip` names. */
export async function ownedObjects(
  application: Application,
  namespaces: string[],
  { site: { cluster }, engine, forbids }: World,
  skip: (entry: ObjectRef & { uid: string }) => boolean,
): Promise<{ objects: KubeObject[]; unlisted: Map<string, string> }> {
  const places = unique([application.spec.destination.namespace ?? "", ...namespaces]);
  const { entries, unlisted } = await cluster.survey(instanceName(application, engine.namespace), places);
  const discovery = await cluster.catalog.discovery();
  // One object can be served by two API groups.
  const byUid = new Map(
    entries
      .filter((entry) => !skip(entry) && !forbids?.(entry) && !isCrd(entry) && !hasParent(entry, cluster.inventory))
      .map((entry) => [entry.uid, entry]),
  );
  const found = await Promise.all(
    [...byUid.values()].map((entry) => {
      const resource = discovery.preferred(entry);
      return resource && cluster.get(resource, entry);
    }),
  );
  return { objects: found.filter((object) => object !== undefined), unlisted };
}

async function undeclared(
  application: Application,
  desired: Desired,
  declared: Declared[],
  world: World,
): Promise<{ others: Compared[]; unlisted: Map<string, string> }> {
  const taken = new Set(declared.flatMap(({ ref, live }) => [refKey(ref), live?.metadata.uid]));
  const hookKeys = new Set(desired.hooks.map(({ ref }) => refKey(ref)));
  const { objects, unlisted } = await ownedObjects(
    application,
    declared.map(({ ref }) => ref.namespace),
    world,
    (entry) => taken.has(refKey(entry)) || taken.has(entry.uid) || isManagedNamespace(entry, application),
  );
  const others = objects.map((live): Compared => {
    const ref = refOf(live);
    if (hookTypes(live) || hookKeys.has(refKey(ref))) return { role: "hook", ref, live };
    return { role: "extraneous", ref, live, verdict: oneSided("before", live) };
  });
  return { others: others.sort((a, b) => (refKey(a.ref) < refKey(b.ref) ? -1 : 1)), unlisted };
}

/** The other Application that a declared object belongs to at present, if any. */
export function rivalFor({ live }: Compared, application: Application, { site, engine }: World): string | undefined {
  const owner = live && ownerOf(live, site.tracking);
  return owner === instanceName(application, engine.namespace) ? undefined : owner;
}

function sharingWarning(compared: Declared, application: Application, world: World): Condition[] {
  const rival = rivalFor(compared, application, world);
  const message = `${describe(compared.ref)} is part of the Applications ${application.metadata.name} and ${rival}`;
  return rival ? [{ type: "SharedResourceWarning", message }] : [];
}
