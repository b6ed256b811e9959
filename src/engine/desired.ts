import { LRUCache } from "lru-cache";
import { Failure } from "../base/errors.ts";
import { groupBy } from "../base/lists.ts";
import { type Manifest, readManifests } from "../base/manifests/index.ts";
import { describe, refKey, refOf, type Shape } from "../base/objects/index.ts";
import { isSecret } from "../base/redact.ts";
import {
  type Application,
  type Condition,
  checkExtensions,
  doubtfulAnnotations,
  doubtfulSyncOptions,
  extension,
  extensionKey,
  hookTypes,
  instanceName,
  isControlKind,
  mistypedExtensions,
  ownSyncOptions,
  sourcesOf,
  unimplementedIn,
} from "../model/index.ts";
import type { Rendering } from "../render/index.ts";
import { type KindFacts, type Target, toTarget, withKindFacts } from "../sync/index.ts";
import { mark } from "../tracking/index.ts";
import { clusterReader } from "./cluster-reader.ts";
import { checkUnsignedAllowed, type RenderChoice, render } from "./engine.ts";
import { capabilitiesOf, type World } from "./site.ts";
import { hasBeenSynced, hooksFor, isAdopted } from "./upgrades.ts";

/** What an Application declares, made ready for its cluster. */
export type Desired = {
  sources: Rendering["sources"];
  objects: Target[];
  hooks: Target[];
  conditions: Condition[];
};

export async function desiredState(
  application: Application,
  world: World,
  choice: RenderChoice = {},
): Promise<Desired> {
  checkExtensions(application);
  if (!extension(application, "helm-upgrades")) return declaredBy(application, world, choice);
  if (!hasBeenSynced(application)) {
    const fresh = await declaredBy(application, world, choice);
    if (!(await isAdopted(application, fresh.objects, world.site)))
      return { ...fresh, hooks: hooksFor("install", fresh.hooks) };
  }
  const desired = await declaredBy(application, world, { ...choice, isUpgrade: true });
  return { ...desired, hooks: hooksFor("upgrade", desired.hooks) };
}

async function declaredBy(
  application: Application,
  world: World,
  { isUpgrade, ...choice }: RenderChoice & { isUpgrade?: boolean },
): Promise<Desired> {
  // Whoever may see an Application may send files or name a fork's commit, and a template of theirs could spell a secret out.
  const reach =
    choice.trees || choice.isUnvetted ? {} : { cluster: clusterReader(application, world), keys: world.keys };
  const surroundings = { ...reach, isUpgrade };
  if (choice.manifests?.length) checkUnsignedAllowed(sourcesOf(application.spec), world);
  const rendering = choice.manifests?.length
    ? given(choice.manifests)
    : await render(application, { ...world, surroundings, capabilities: await capabilitiesOf(world) }, choice);
  const { kept, conditions } = await applicable(rendering.manifests, world);
  const all = (await withKindFacts(kept, world.site.cluster.catalog)).map(([manifest, facts]) =>
    prepare(manifest, facts, application, world),
  );
  const { targets, repeats } = lastOfEach(all);
  const stray = targets.find(({ ref }) => world.site.cluster.isOutOfBounds(ref));
  if (stray)
    throw new Failure(
      "refused",
      `${describe(stray.ref)} is outside of the namespaces that its cluster's Secret allows`,
    );
  const doubts = [
    ...rendering.warnings,
    ...kept.flatMap(stillEncrypted),
    ...unimplementedIn(application.spec),
    ...mistypedExtensions(application),
    ...doubtfulSyncOptions(application.spec.syncPolicy?.syncOptions),
    ...targets.flatMap(doubtsAbout),
  ];
  return {
    sources: rendering.sources,
    objects: targets.filter(({ object }) => !hookTypes(object)),
    hooks: targets.filter(({ object }) => hookTypes(object)),
    conditions: [...conditions, ...repeats, ...doubts.map((message) => ({ type: "ManifestWarning", message }))],
  };
}

function given(texts: string[]): Rendering {
  const manifests = texts.flatMap(
    (text, i) => readManifests(text, `operation.sync.manifests[${i}]`, { others: "refuse" }).manifests,
  );
  return { sources: [], manifests, warnings: [] };
}

/** Leaves out the kinds that the settings exclude, and Argo CD's own kinds where the cluster has no place for them. */
async function applicable(
  manifests: Manifest[],
  { site, followsApplications }: World,
): Promise<{ kept: Manifest[]; conditions: Condition[] }> {
  const discovery = await site.cluster.catalog.discovery();
  const bringsCrd = (kind: string): boolean =>
    manifests.some(({ object }) => object.metadata.name === `${kind.toLowerCase()}s.argoproj.io`);
  const conditions: Condition[] = [];
  const kept = manifests.filter(({ object }) => {
    const ref = refOf(object);
    if (site.includes(ref))
      return !followsApplications || !isControlKind(ref) || discovery.preferred(ref) || bringsCrd(ref.kind);
    conditions.push({
      type: "ExcludedResourceWarning",
      message: `${describe(ref)} is of a kind that the settings exclude`,
    });
    return false;
  });
  return { kept, conditions };
}

// A render's manifests stay the same objects while it is cached. So do their targets, which spares the judge its work.
// They are made anew each hour, so that none outlives its Application for long.
const prepared = new LRUCache<string, WeakMap<Manifest, { shape: Shape; target: Target }>>({
  ttl: 3_600_000,
  ttlAutopurge: true,
});

function prepare(manifest: Manifest, facts: KindFacts, application: Application, { engine, site }: World): Target {
  const owner = {
    instance: instanceName(application, engine.namespace),
    destinationNamespace: application.spec.destination.namespace ?? "",
  };
  const key = JSON.stringify([owner, site.tracking, facts.namespaced, facts.hasStatus]);
  const known = prepared.get(key) ?? new WeakMap();
  const earlier = known.get(manifest);
  if (earlier?.shape === facts.shape) return earlier.target;
  const target = toTarget(manifest, facts, owner.destinationNamespace, (object) => mark(object, owner, site.tracking));
  prepared.set(key, known.set(manifest, { shape: facts.shape, target }), { noUpdateTTL: true });
  return target;
}

/** Of an object that is declared more than once, the last counts. That is how one source overrides another. */
function lastOfEach(all: Target[]): { targets: Target[]; repeats: Condition[] } {
  const groups = [...groupBy(all, (target) => (target.ref.name ? refKey(target.ref) : target)).values()];
  const repeated = groups.filter((group) => group.length > 1);
  return {
    targets: groups.flatMap((group) => group.slice(-1)),
    repeats: repeated.flatMap(([first, ...rest]) =>
      first
        ? {
            type: "RepeatedResourceWarning",
            message: `${describe(first.ref)} is declared at ${[first, ...rest].map(({ origin }) => origin).join(" and at ")}; the last one counts`,
          }
        : [],
    ),
  };
}

function stillEncrypted({ object, origin }: Manifest): string[] {
  if (object.sops === undefined || !isSecret(object)) return [];
  return [`${origin}: the Secret is still encrypted; the annotation ${extensionKey("sops")} has it decrypted`];
}

function doubtsAbout({ object, origin }: Target): string[] {
  return [
    ...doubtfulAnnotations(object),
    ...mistypedExtensions(object),
    ...doubtfulSyncOptions(ownSyncOptions(object)),
  ].map((doubt) => `${origin}: ${doubt}`);
}
