import { APPLICATIONS } from "../../controllers/index.ts";
import { ignoreMissing, type KubeClient } from "../../kube/index.ts";
import type { Application } from "../../model/index.ts";
import { withClient } from "../connection.ts";
import { EXIT } from "../exit.ts";
import type { PlaneFlags } from "../options.ts";
import { say } from "../terminal.ts";
import { installedParts, type Part, removeParts } from "./parts.ts";
import { installersOf, SKIP_RECONCILE } from "./retirement.ts";

export function uninstallCommand(options: PlaneFlags): Promise<number> {
  return withClient(options, async (client) => {
    const parts = await installedParts(client, options.namespace);
    await setInstallersAside(parts, client, options.namespace);
    await removeParts(parts, client);
    say(
      parts.length > 0
        ? "The CRDs, Applications, settings, Secrets, ServiceAccounts and all workloads stay."
        : `bowline is not installed in ${options.namespace}`,
    );
    return EXIT.ok;
  });
}

/** A bowline that manages itself would put back what has been deleted. */
async function setInstallersAside(parts: Part[], client: KubeClient, namespace: string): Promise<void> {
  const applications = (await client.list({ resource: APPLICATIONS, namespace }).catch(ignoreMissing)) ?? [];
  const deployments = parts.map(({ object }) => object).filter(({ kind }) => kind === "Deployment");
  for (const {
    metadata: { name },
  } of installersOf(deployments, applications as Application[])) {
    const body = { metadata: { annotations: { [SKIP_RECONCILE]: "true" } } };
    await client.patch({ resource: APPLICATIONS, namespace, name }, { type: "merge", body });
    say(`The Application ${name} installs bowline, and now has the annotation ${SKIP_RECONCILE}.`);
  }
}
