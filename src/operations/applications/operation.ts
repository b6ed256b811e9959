import { digest } from "../../base/digest.ts";
import { Failure } from "../../base/errors.ts";
import { equal } from "../../base/json.ts";
import { clusterOf, revisionFields, sourceFields } from "../../controllers/index.ts";
import { checkUnsignedAllowed, resolveRevisions } from "../../engine/index.ts";
import {
  type Application,
  extension,
  extensionKey,
  isAutomated,
  type Operation,
  operationSchema,
  read,
  rendersWithSecrets,
  rollbackTo,
  type SyncRequest,
  sourcesOf,
  syncOption,
  windowsAllow,
} from "../../model/index.ts";
import { ApiError, type Message } from "../../wire/index.ts";
import type { Call } from "../call.ts";
import { APPLICATION, policyName } from "../lookup.ts";
import { areUnvetted, chosenRevisions, historyEntry } from "./revisions.ts";

export function windowsAllowNow(application: Application, { backend }: Call): boolean {
  const project = backend.plane.project(APPLICATION.projectOf(application));
  return windowsAllow(project, application, clusterOf(application, backend), { now: Date.now(), manual: true });
}

export async function syncOperation(
  application: Application,
  request: Message<"ApplicationSyncRequest">,
  call: Call,
): Promise<Operation> {
  const { spec } = application;
  const { dryRun, prune, resources, manifests, strategy: syncStrategy } = request;
  checkPlanned(application, request.plannedSpec);
  const syncOptions = request.syncOptions ? (request.syncOptions.items ?? []) : spec.syncPolicy?.syncOptions;
  if (!windowsAllowNow(application, call))
    throw new ApiError("PermissionDenied", "cannot sync: blocked by sync window");
  const { params } = call.backend.plane.configuration;
  if (syncOption("Replace", syncOptions) === "true" && params.values.flag("server.sync.replace.allowed") === false)
    throw new Failure(
      "refused",
      `a sync with Replace is switched off (${params.values.place("server.sync.replace.allowed")})`,
    );
  const operation = {
    sync: {
      ...(await targetOf(application, request, call)),
      prune,
      dryRun,
      syncOptions,
      syncStrategy,
      resources,
      manifests,
    },
    retry: request.retryStrategy ?? spec.syncPolicy?.retry,
    info: request.infos,
  };
  return read(operationSchema, operation, "the sync").value;
}

/** The sources, each at a commit or a version. To depart from what the spec follows may take the override right. */
async function targetOf(
  application: Application,
  request: Message<"ApplicationSyncRequest">,
  call: Call,
): Promise<SyncRequest> {
  const { backend } = call;
  const { spec } = application;
  const sources = sourcesOf(spec);
  const revisions = chosenRevisions(spec, request);
  const isLocal = Boolean(request.manifests?.length);
  const departs = revisions.some((revision, i) => revision && revision !== (sources[i]?.targetRevision || "HEAD"));
  const guarded = backend.plane.configuration.settings.values.flag(
    "application.sync.requireOverridePrivilegeForRevisionSync",
  );
  // Even a dry run or a plan shows the names of objects, in which a fork's template could spell a secret out.
  const couldTell = rendersWithSecrets(application) && areUnvetted(revisions, application, call);
  if (isLocal || couldTell || (departs && guarded))
    call.demand(policyName(APPLICATION, application, backend), { action: "override" });
  if ((isLocal || departs) && isAutomated(spec) && !request.dryRun) {
    const what = isLocal ? "local manifests" : "another revision than its own";
    throw new Failure(
      "refused",
      `an Application whose sync is automated cannot be synced to ${what}, but for a dry run`,
    );
  }
  try {
    const { world } = backend.applications.admit(application);
    if (isLocal) checkUnsignedAllowed(sources, world);
    const resolved = await resolveRevisions(application, world, { revisions, resolvedSince: Date.now() });
    const { plannedRevisions: planned = [] } = request;
    if (planned.length > 0 && !equal(planned, resolved))
      throw new Failure("refused", `the source has moved to ${resolved.join(", ")} since the plan was made`);
    return { ...revisionFields(spec, resolved), ...sourceFields(spec, sources) };
  } catch (error) {
    throw error instanceof Failure ? new Failure("refused", error.message) : error;
  }
}

export function rollbackOperation(
  application: Application,
  { id = 0, dryRun, prune, plannedSpec }: Message<"ApplicationRollbackRequest">,
): Operation {
  const { spec } = application;
  checkPlanned(application, plannedSpec);
  if (isAutomated(spec) && extension(application, "rollback") === undefined)
    throw new Failure(
      "refused",
      `an Application cannot be rolled back while its sync is automated, unless it has the annotation ${extensionKey("rollback")}`,
    );
  return rollbackTo(application, historyEntry(application, id), { reason: "a person asked for it", dryRun, prune });
}

function checkPlanned({ spec }: Application, planned: string | undefined): void {
  if (planned && planned !== digest(spec))
    throw new Failure("refused", "the Application has been edited since the plan was made");
}
