import { orAfter } from "../../base/signals.ts";
import { count } from "../../base/text.ts";
import { parseDuration } from "../../base/time.ts";
import { awaitHealth, type Found } from "../../engine/index.ts";
import { apps } from "../../kube/index.ts";
import { customResourceDefinitions } from "../../model/index.ts";
import { withClient } from "../connection.ts";
import { EXIT } from "../exit.ts";
import { type Fleet, withFleet } from "../fleet.ts";
import { inspect } from "../inspection.ts";
import { interruption } from "../interruption.ts";
import type { ClusterOptions, InstallOptions } from "../options.ts";
import { readRoots } from "../roots.ts";
import { syncFleet } from "../sync.ts";
import { say, sayError } from "../terminal.ts";
import { nameOf } from "../workspace.ts";
import { INSTALLATION_LABEL, isConfined } from "./chart.ts";
import { applyBeside, install, namespaceNamed } from "./install.ts";

type BootstrapOptions = InstallOptions & Pick<ClusterOptions, "repo"> & { root: string[]; timeout: string };

/**
 * Syncs the tree from this checkout, since the cluster may be the one to host its Git server, and then hands it to a
 * bowline inside. Each step does only what is missing, so a run that broke off is finished by the next.
 */
export function bootstrapCommand(options: BootstrapOptions): Promise<number> {
  const { namespace } = options;
  return withClient(options, async (client) => {
    const roots = (await readRoots(options.root)).map(({ object }) => object);
    if (!isConfined(options.profile))
      await applyBeside([namespaceNamed(namespace), ...customResourceDefinitions()], client, namespace);
    const failures = await converge(options);
    for (const failure of failures) sayError(failure);
    if (failures.length > 0) return EXIT.error;
    // The tree may declare bowline itself, and then that is the one to run.
    const running = await client.list({ resource: apps.deployments, namespace, labelSelector: INSTALLATION_LABEL });
    if (running.length === 0) await install(client, options);
    // A root may hold `argocd-cm` or the namespace too, and under one manager each would take the other's keys away.
    await applyBeside(roots, client, namespace, "bowline-bootstrap");
    say(
      `The cluster now manages itself. \`bowline admin initial-password -n ${namespace}\` prints the admin's password.`,
    );
    return EXIT.ok;
  });
}

/** One Application may need the CRDs or the webhooks of another, so those that fail are tried again while any other gains. */
async function converge(options: BootstrapOptions): Promise<string[]> {
  const signal = interruption(parseDuration(options.timeout, "--timeout"));
  for (let before = Number.POSITIVE_INFINITY; ; ) {
    const failures = await withFleet([], options, async (fleet) => {
      const differs = async (found: Found): Promise<Found[]> =>
        (await inspect(found, fleet.world).catch(() => undefined))?.differing.some(
          ({ role }) => role === "declared",
        ) === false
          ? []
          : [found];
      const chosen = (await Promise.all(fleet.chosen.map(differs))).flat();
      const { failures } = await syncFleet({ ...fleet, chosen }, options, signal);
      // What has just been applied, such as a webhook's server, may have to be up for the others.
      if (failures.size > 0)
        await awaitFleet(
          chosen.filter((found) => !failures.has(found)),
          fleet,
          signal,
        );
      return [
        ...[...failures].map(([found, { message }]) => `${nameOf(found)}: ${message}`),
        ...(fleet.setsAreSound ? [] : ["an ApplicationSet has failed"]),
      ];
    });
    if (failures.length === 0 || failures.length >= before || signal.aborted) return failures;
    before = failures.length;
    say(`trying ${count(before, "Application")} again`);
  }
}

const READY_MILLISECONDS = 120_000;

/** Within a limit, as one of them may in turn be waiting for one that has failed. */
async function awaitFleet(some: Found[], { world }: Fleet, signal: AbortSignal): Promise<void> {
  const enough = orAfter(signal, READY_MILLISECONDS);
  await Promise.allSettled(
    some.map(async (found) => {
      const { application, comparison } = await inspect(found, world);
      await awaitHealth(application, comparison.desired, world, enough);
    }),
  );
}
