import { Failure } from "../../base/errors.ts";
import { fieldsOf, isObject, type Json, stringifyJson } from "../../base/json.ts";
import {
  type KubeObject,
  LAST_APPLIED,
  refIn,
  refKey,
  valueAt,
  withMetadata,
  withValue,
} from "../../base/objects/index.ts";
import { CHANGED, isSecret } from "../../base/redact.ts";
import { ownedPart } from "../../diff/index.ts";
import {
  type Compared,
  compare,
  compareOne,
  type Desired,
  desiredState,
  rulesOf,
  type World,
} from "../../engine/index.ts";
import type { Application } from "../../model/index.ts";
import type { Message } from "../../wire/index.ts";
import type { Backend, Handlers } from "../call.ts";
import { findApplication } from "../lookup.ts";
import { shown, shownBoth } from "../shown.ts";
import { areUnvetted, chosenRevisions } from "./revisions.ts";

type Scene = { application: Application; world: World; backend: Backend };

const NOTHING: Desired = { sources: [], objects: [], hooks: [], conditions: [] };

export const differenceHandlers = {
  async "applications.managedResources"({ applicationName, appNamespace, project, version, ...wanted }, call) {
    const { backend } = call;
    const application = await findApplication({ name: applicationName, appNamespace, project }, call);
    const revisions = chosenRevisions(application.spec, wanted);
    const isElsewhere = revisions.some(Boolean);
    const admitted = backend.applications.admit(application).world;
    const world = isElsewhere ? confined(admitted, application) : admitted;
    const isFresh = wanted.fresh || isElsewhere;
    const resolvedSince = isFresh ? Date.now() : backend.applications.resolvedSince(application);
    const isUnvetted = areUnvetted(revisions, application, call);
    const desired = await desiredState(application, world, { revisions, resolvedSince, isUnvetted }).catch((error) => {
      // `argocd` asks this first, and a source that does not render must not keep it from the commit that mends that.
      if (error instanceof Failure && !isFresh) return NOTHING;
      throw error;
    });
    const { objects } = await compare(application, desired, world);
    const asked = objects.filter(
      ({ role, ref }) =>
        role !== "hook" &&
        (["group", "kind", "namespace", "name"] as const).every((key) => !wanted[key] || wanted[key] === ref[key]),
    );
    const scene = { application, world, backend };
    const items = asked.map(async (each) =>
      resourceDiff(isUnvetted && each.role === "declared" ? await compareSent(each.target, scene) : each, scene),
    );
    return { items: await Promise.all(items) };
  },

  /** The live objects are those of the cluster, whatever the client has sent for them. */
  async "applications.serverSideDiff"({ appName, appNamespace, project, targetManifests = [] }, call) {
    const { backend } = call;
    const application = await findApplication({ name: appName, appNamespace, project }, call);
    const { world } = backend.applications.admit(application);
    const manifests = targetManifests.filter((text) => text !== "" && text !== "null");
    const { objects } = manifests.length > 0 ? await desiredState(application, world, { manifests }) : NOTHING;
    const scene = { application, backend, world: confined(world, application) };
    const items = await Promise.all(
      objects.map(async (target) => resourceDiff(await compareSent(target, scene), scene)),
    );
    return {
      // Here the client prints `targetState` against `liveState`.
      items: items.map((item) => ({
        ...item,
        liveState: item.normalizedLiveState,
        targetState: item.predictedLiveState,
      })),
      modified: items.some(({ modified }) => modified),
    };
  },
} satisfies Partial<Handlers>;

/** The right to read an Application is none to read other objects, so for manifests that are not its own those count as absent. */
function confined(world: World, { status }: Application): World {
  const own = new Set(status?.resources?.map(refIn).map(refKey));
  return { ...world, forbids: (ref) => (own.has(refKey(ref)) ? world.forbids?.(ref) : "it is not the Application's") };
}

/**
 * A client has only masks for a Secret's values, and must not be able to try out guesses. So a value counts as the live
 * one, unless it is the mask of a changed one. A new annotation is not looked at, as it is masked if it holds a value.
 */
async function compareSent(
  target: Desired["objects"][number],
  { application, world, backend }: Scene,
): Promise<Compared> {
  if (!isSecret(target.object)) return compareOne(target, application, world);
  const blind = { ...target, object: { ...target.object, data: undefined, stringData: undefined } };
  const { live } = await compareOne(blind, application, world);
  const visible = live && shown(live, backend);
  const kept = (path: string[], values: Json): [string, Json][] =>
    (isObject(values) ? fieldsOf(values) : []).map(([key, value]) => {
      if (!live && path[0] !== "data") return [key, value];
      const [actual, seen] = [valueAt(live, ...path, key), valueAt(visible, ...path, key)];
      const isMasked = path[0] === "data" || seen !== actual;
      return [key, (isMasked ? value !== CHANGED : value === actual) ? (actual ?? CHANGED) : CHANGED];
    });
  const object = [["data"], ["metadata", "annotations"]].reduce((rest, path) => {
    const values = valueAt(rest, ...path);
    return values ? withValue(rest, path, Object.fromEntries(kept(path, values))) : rest;
  }, target.object);
  return compareOne({ ...target, object }, application, world);
}

async function resourceDiff(compared: Compared, scene: Scene): Promise<Message<"ResourceDiff">> {
  const { ref, live, verdict } = compared;
  const { backend } = scene;
  const target = compared.role === "declared" ? compared.target.object : undefined;
  const states = shownBoth({ before: live, after: target }, backend);
  const judged = verdict?.difference && live && target ? shownBoth(verdict.difference, backend) : undefined;
  const applied = lastApplied(compared, scene);
  const forClient = (object: KubeObject | undefined): KubeObject | undefined =>
    object && live && applied
      ? withValue(
          withMetadata(object, { managedFields: live.metadata.managedFields }),
          ["metadata", "annotations", LAST_APPLIED],
          stringifyJson(applied),
        )
      : object;
  const predicted = live && target ? (judged?.after ?? states.before) : states.after;
  const text = (object: KubeObject | undefined): string => stringifyJson(object ?? null);
  return {
    ...ref,
    liveState: text(states.before),
    targetState: text(states.after),
    normalizedLiveState: text(forClient(judged?.before ?? states.before)),
    predictedLiveState: text(forClient(predicted)),
    resourceVersion: live?.metadata.resourceVersion,
    modified: verdict?.difference !== undefined,
  };
}

/**
 * What a client-side apply would have left in its annotation, which `argocd` needs to see that a field was removed. For
 * an object in sync that is the desired one, which unlike the fields that we own holds none of the server's defaults.
 */
function lastApplied(compared: Compared, { application, world, backend }: Scene): KubeObject | undefined {
  if (compared.role !== "declared" || !compared.live) return undefined;
  const { target, live, verdict } = compared;
  const { predecessors } = rulesOf(target.object, application, world.settings);
  return shown(verdict.difference ? ownedPart(live, target.shape, predecessors) : target.object, backend);
}
