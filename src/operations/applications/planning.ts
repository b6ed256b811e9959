import { digest } from "../../base/digest.ts";
import { compare, desiredState, forecast } from "../../engine/index.ts";
import { type Application, type Operation, revisionsIn, sourcesIn } from "../../model/index.ts";
import type { Message } from "../../wire/index.ts";
import type { Backend, Handlers } from "../call.ts";
import { findApplication } from "../lookup.ts";
import { rollbackOperation, syncOperation } from "./operation.ts";

/** Each takes the request that would start the operation, and refuses what that would refuse. */
export const planningHandlers = {
  async "applications.planSync"(request, call) {
    const application = await findApplication(request, call);
    return planOf(application, await syncOperation(application, request, call), call.backend);
  },

  async "applications.planRollback"(request, call) {
    const application = await findApplication(request, call);
    return planOf(application, rollbackOperation(application, request), call.backend);
  },
} satisfies Partial<Handlers>;

async function planOf(
  application: Application,
  { sync: request = {} }: Operation,
  backend: Backend,
): Promise<Message<"SyncPlan">> {
  const sources = sourcesIn(request);
  const { world } = backend.applications.admit(application, sources);
  const choice = { sources, revisions: revisionsIn(request), manifests: request.manifests };
  const comparison = await compare(application, await desiredState(application, world, choice), world);
  return {
    revisions: choice.revisions,
    spec: digest(application.spec),
    steps: await forecast(application, comparison, request, world),
  };
}
