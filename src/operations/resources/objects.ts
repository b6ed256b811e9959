import type { Right } from "../../access/index.ts";
import { Failure } from "../../base/errors.ts";
import { isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { readJson } from "../../base/json-extent.ts";
import { describe, joinApiVersion, type KubeObject, type ObjectRef, refIn, refKey } from "../../base/objects/index.ts";
import { isSecret } from "../../base/redact.ts";
import { API_WRITER, type Placement, writingWorld } from "../../controllers/index.ts";
import type { Address, KubeClient, Patch, ServedResource } from "../../kube/index.ts";
import { addressOf } from "../../live/index.ts";
import type { Application } from "../../model/index.ts";
import { ApiError, type Message } from "../../wire/index.ts";
import type { Call, Handlers } from "../call.ts";
import { eventsAbout } from "../events.ts";
import { findApplication } from "../lookup.ts";
import { shown } from "../shown.ts";
import { familyOf } from "./family.ts";

type Naming = Message<"ApplicationResourceRequest">;

/** A live object that has been reached through an Application, and the client with which to act on it. */
export type Reached = {
  application: Application;
  placement: Placement;
  client: KubeClient;
  address: Address & { name: string; resource: ServedResource };
  object: KubeObject;
};

const PATCH_TYPES: Record<string, Patch["type"]> = {
  "application/json-patch+json": "json",
  "application/merge-patch+json": "merge",
  "application/strategic-merge-patch+json": "strategic-merge",
};

export const objectHandlers = {
  "applications.getResource": async (request, call) => ({
    manifest: stringifyJson(shown((await reach(request, call)).object, call.backend)),
  }),

  async "applications.patchResource"({ patch = "", patchType = "", ...request }, call) {
    const { application, client, address, object } = await reach(
      request,
      call,
      await narrowed("update", request, call),
    );
    const given = patchIn(patch, patchType);
    // `copy` would move a value to where it is not masked, and `test` would confirm a guess.
    if (
      isSecret(object) &&
      given.type === "json" &&
      given.body.some(({ op }) => !["add", "replace", "remove"].includes(String(op)))
    )
      throw new Failure("refused", "a JSON patch of a Secret may only add, replace and remove");
    const patched = await client.patch(address, given, API_WRITER).catch((error) => {
      // The API server's refusal may quote the whole object.
      throw isSecret(object)
        ? new Failure("invalid", `the API server has refused the patch of ${describe(refAsked(request))}`)
        : error;
    });
    call.audit(application, "ResourceUpdated", `patched ${describe(refAsked(request))}`);
    return { manifest: stringifyJson(shown(patched, call.backend)) };
  },

  async "applications.deleteResource"({ force, orphan, ...request }, call) {
    const { application, client, address, object } = await reach(
      request,
      call,
      await narrowed("delete", request, call),
    );
    const propagation = orphan ? "Orphan" : force ? "Background" : "Foreground";
    await client.delete(address, { uid: object.metadata.uid, propagation, gracePeriodSeconds: force ? 0 : undefined });
    call.audit(application, "ResourceDeleted", `deleted ${describe(refAsked(request))}`);
    return {};
  },

  async "applications.listResourceEvents"(
    { resourceName: name, resourceNamespace: namespace = "", resourceUID: uid, ...naming },
    call,
  ) {
    const application = await findApplication(naming, call);
    if (!name && !uid) return eventsAbout(call.backend.client, application.metadata);
    const { placement, members, orphans } = await familyOf(application, call.backend);
    const entry = [...members, ...orphans].find(
      (each) => each.uid === uid && each.name === name && each.namespace === namespace,
    );
    if (!entry) throw new Failure("invalid", `${name} is not part of the Application ${application.metadata.name}`);
    return eventsAbout(placement.world.site.cluster.client, entry);
  },
} satisfies Partial<Handlers>;

export function refAsked(request: Naming): ObjectRef {
  return refIn({ ...request, name: request.resourceName });
}

export async function reach(request: Naming, call: Call, right?: Partial<Right>): Promise<Reached> {
  const application = await findApplication(request, call, right);
  const { placement, members, orphans } = await familyOf(application, call.backend);
  const ref = refAsked(request);
  const entry = [...members, ...orphans].find((each) => refKey(each) === refKey(ref));
  if (!entry)
    throw new Failure("invalid", `${describe(ref)} is not part of the Application ${application.metadata.name}`);

  const { writer, site } = writingWorld(application, placement);
  const client = writer ?? site.cluster.client;
  const discovery = await site.cluster.catalog.discovery();
  const { version } = request;
  const resource =
    (version && discovery.find({ apiVersion: joinApiVersion({ ...ref, version }), kind: ref.kind })) ||
    discovery.preferred(ref);
  const object = resource && (await client.get(addressOf(resource, ref)));
  if (!resource || object?.metadata.uid !== entry.uid) throw new ApiError("NotFound", `${describe(ref)} has gone`);
  return { application, placement, client, address: { ...addressOf(resource, ref), resource }, object };
}

/** The right on one object of an Application. Where the settings say so, the right on the Application implies it. */
async function narrowed(action: string, request: Naming, call: Call): Promise<Partial<Right>> {
  const { values } = call.backend.plane.configuration.settings;
  const inherits = values.flag("server.rbac.disableApplicationFineGrainedRBACInheritance") === false;
  if (inherits && (await findApplication(request, call).catch(() => undefined))) return { action };
  const { group, kind, namespace, name } = refAsked(request);
  return { action: [action, group, kind, namespace, name].join("/") };
}

function patchIn(text: string, mediaType: string): Patch {
  const type = Object.hasOwn(PATCH_TYPES, mediaType) ? PATCH_TYPES[mediaType] : undefined;
  if (!type) throw new Failure("invalid", `patchType must be one of ${Object.keys(PATCH_TYPES).join(", ")}`);
  const body = readJson(text, "the patch");
  if (type !== "json" && isObject(body)) return { type, body };
  if (type === "json" && Array.isArray(body) && body.every(isObject)) return { type, body: body as JsonObject[] };
  throw new Failure("invalid", `the patch must be a JSON ${type === "json" ? "list of steps" : "object"}`);
}
