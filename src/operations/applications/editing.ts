import { Failure } from "../../base/errors.ts";
import { equal, type JsonObject } from "../../base/json.ts";
import { withMetadata } from "../../base/objects/index.ts";
import { APPLICATIONS } from "../../controllers/index.ts";
import { desiredState } from "../../engine/index.ts";
import {
  type Application,
  equivalent,
  hasSeveralSources,
  isAutomated,
  isVariantOf,
  RESOURCES_FINALIZER,
  sourcesOf,
} from "../../model/index.ts";
import { ApiError } from "../../wire/index.ts";
import type { Call, Handlers } from "../call.ts";
import { APPLICATION, type Naming, policyName } from "../lookup.ts";
import { withoutLocalManifests } from "../shown.ts";
import { change, checkMove, create, declared } from "../writing.ts";
import { patched } from "./patch.ts";

const FINALIZERS: Record<string, string> = {
  "": RESOURCES_FINALIZER,
  foreground: `${RESOURCES_FINALIZER}/foreground`,
  background: `${RESOURCES_FINALIZER}/background`,
};

export const editingHandlers = {
  async "applications.create"({ application: given, upsert, validate = true }, call) {
    const wanted = declared(APPLICATION, given, call.backend);
    call.demand(policyName(APPLICATION, wanted, call.backend));
    const application = normalized(APPLICATION.read(wanted));
    await check(application, { renders: validate }, call);
    // Go's clients add and drop empty values, but an empty `automated` has a meaning.
    const same = ({ spec }: Application): boolean =>
      equivalent(spec, application.spec) && isAutomated(spec) === isAutomated(application.spec);
    return create(APPLICATION, application, { upsert, same }, call);
  },

  "applications.update"({ application: given, validate = true, project }, call) {
    const { name, namespace } = declared(APPLICATION, given, call.backend).metadata;
    return edit({ name, namespace, project }, { renders: validate }, call, () => given);
  },

  async "applications.updateSpec"({ name, appNamespace: namespace, project, spec, validate = true }, call) {
    return (await edit({ name, namespace, project }, { renders: validate }, call, (current) => ({ ...current, spec })))
      .spec;
  },

  "applications.patch": ({ name, appNamespace: namespace, project, patch = "", patchType }, call) =>
    edit({ name, namespace, project }, { renders: true }, call, (current) =>
      patched(withoutLocalManifests(current), patch, patchType),
    ),

  async "applications.delete"(
    { name, appNamespace: namespace, project, cascade = true, propagationPolicy = "" },
    call,
  ) {
    const policy = propagationPolicy.toLowerCase();
    const prepare = (current: Application) => {
      if (!cascade && policy) throw new Failure("invalid", "a propagation policy needs cascade");
      const finalizer = Object.hasOwn(FINALIZERS, policy) && FINALIZERS[policy];
      if (!finalizer) throw new Failure("invalid", "the propagation policy must be foreground or background");
      const { finalizers = [], deletionTimestamp } = current.metadata;
      const others = finalizers.filter((each) => !isVariantOf(each, RESOURCES_FINALIZER));
      if (!cascade) return others.length < finalizers.length ? withMetadata(current, { finalizers: others }) : current;
      // Kubernetes takes no new finalizer from an object that is being deleted.
      const stands = deletionTimestamp || (policy ? finalizers.includes(finalizer) : others.length < finalizers.length);
      return stands ? current : withMetadata(current, { finalizers: [...others, finalizer] });
    };
    const application = await change(APPLICATION, { name, namespace, project }, call, prepare);
    const { metadata } = application;
    const address = { resource: APPLICATIONS, namespace: metadata.namespace, name: metadata.name };
    await call.backend.client.delete(address, { uid: metadata.uid });
    call.audit(application, "ResourceDeleted", "deleted the Application");
    return {};
  },
} satisfies Partial<Handlers>;

type Checks = { renders: boolean };

/** Replaces an Application's spec, labels, annotations and finalizers with those of what `make` returns. */
async function edit(
  naming: Naming,
  checks: Checks,
  call: Call,
  make: (current: Application) => JsonObject | undefined,
): Promise<Application> {
  let checked: Application["spec"] | undefined;
  const updated = await change(APPLICATION, naming, call, async (current) => {
    const { metadata, spec } = declared(APPLICATION, make(current), call.backend);
    const { labels, annotations, finalizers } = metadata;
    const next = normalized(APPLICATION.read(withMetadata({ ...current, spec }, { labels, annotations, finalizers })));
    // The check would tell of another project's rules and repositories.
    checkMove(APPLICATION, current, next, call);
    if (!equal(checked, next.spec)) await check(next, checks, call);
    checked = next.spec;
    return next;
  });
  call.audit(updated, "ResourceUpdated", "updated the Application");
  return updated;
}

export function normalized(application: Application): Application {
  const { spec } = application;
  const source = hasSeveralSources(spec) ? undefined : spec.source;
  return { ...application, spec: { ...spec, source, project: APPLICATION.projectOf(application) } };
}

/** Refuses an Application that its project does not admit or, if asked, that does not render. */
async function check(application: Application, { renders }: Checks, { backend }: Call): Promise<void> {
  try {
    checkSourceNames(application);
    const { world } = backend.applications.admit(application);
    if (renders) await desiredState(application, world, { resolvedSince: Date.now() });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new ApiError(
      "InvalidArgument",
      `application spec for ${application.metadata.name} is invalid: ${error.message}`,
    );
  }
}

export function checkSourceNames({ spec }: Application): void {
  const names = sourcesOf(spec).flatMap(({ name }) => name || []);
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice) throw new Failure("invalid", `two sources have the name "${twice}"`);
}
