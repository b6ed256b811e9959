import { writeFile } from "node:fs/promises";
import { codeOf, Failure } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { groupBy, ranked } from "../base/lists.ts";
import { describe } from "../base/objects/index.ts";
import { parseDuration, timestamp } from "../base/time.ts";
import { assess, awaitHealth, type Comparison, type Found, gatherClaims, sync } from "../engine/index.ts";
import { extension, pauseOf, waveOf } from "../model/index.ts";
import { askToPrune } from "./confirm.ts";
import { DependencyOrder } from "./dependency-order.ts";
import { EXIT } from "./exit.ts";
import { describeRevisions, type Fleet, withFleet } from "./fleet.ts";
import { asResult, inspect, sayConditions, sayUnlisted } from "./inspection.ts";
import { interruption, timeLimited } from "./interruption.ts";
import type { ClusterOptions } from "./options.ts";
import { printedProgress } from "./progress.ts";
import { print, printable, say, sayError, table } from "./terminal.ts";
import { nameOf } from "./workspace.ts";

type SyncOptions = ClusterOptions & {
  prune?: boolean;
  dryRun?: boolean;
  wait?: boolean;
  force?: boolean;
  timeout?: string;
  yes?: boolean;
  report?: string;
  automated?: boolean;
};

type Run = {
  fleet: Fleet;
  options: SyncOptions;
  signal: AbortSignal;
  failures: Map<Found, Failure>;
  comparisons: Comparison[];
  order: DependencyOrder;
  /** For each Application, those that an object of its may have moved to unseen. */
  unknownClaimants: (found: Found) => string[];
};

export function syncCommand(names: string[], options: SyncOptions): Promise<number> {
  const limit = options.timeout === undefined ? undefined : parseDuration(options.timeout, "--timeout");
  return withFleet(names, options, async (fleet) => {
    if (fleet.chosen.length === 0)
      say("synced nothing: no Application is for this cluster; choose others with --destination");
    const run = await syncFleet(fleet, options, interruption(limit));
    if (options.prune) sayUnlisted(run.comparisons);
    const rows = await Promise.all(fleet.chosen.map((found) => conclude(found, run)));
    if (rows.length > 0) print(`\n${table([["APPLICATION", "SYNC", "HEALTH", "REVISION"], ...rows])}`);
    if (options.report) await writeReport(options.report, rows, run);
    for (const [found, failure] of run.failures) sayError(`${nameOf(found)}: ${failure.message}`);
    return run.failures.size > 0 || !fleet.setsAreSound ? EXIT.error : EXIT.ok;
  });
}

export async function syncFleet(fleet: Fleet, options: SyncOptions, signal: AbortSignal): Promise<Run> {
  const unknownClaimants = options.prune ? await gatherClaims(fleet.here, fleet.sets, fleet.world) : () => [];
  const run: Run = {
    fleet,
    options,
    signal,
    failures: new Map(),
    comparisons: [],
    order: new DependencyOrder(fleet, signal, options.dryRun),
    unknownClaimants,
  };
  await syncChildrenOf(
    undefined,
    groupBy(fleet.chosen, (found) => chosenAncestor(found, fleet)),
    run,
  );
  return run;
}

function chosenAncestor({ parent }: Found, fleet: Fleet): Found | undefined {
  return parent && (fleet.chosen.includes(parent) ? parent : chosenAncestor(parent, fleet));
}

/** A parent goes before its children, which may need what it brings. Siblings go together, a sync wave at a time. */
async function syncChildrenOf(
  parent: Found | undefined,
  children: Map<Found | undefined, Found[]>,
  run: Run,
): Promise<void> {
  let obstacle = parent && run.failures.has(parent) ? parent : undefined;
  for (const wave of ranked(children.get(parent) ?? [], ({ manifest }) => waveOf(manifest))) {
    await Promise.all(
      wave.map(async (found) => {
        const failure =
          obstacle && !found.error
            ? await run.order.skip(found, new Failure("refused", `not synced, as ${nameOf(obstacle)} failed before it`))
            : await run.order.take(found, () => syncOne(found, run));
        if (failure) run.failures.set(found, failure);
        await syncChildrenOf(found, children, run);
      }),
    );
    obstacle ??= wave.find((found) => run.failures.has(found));
  }
}

async function syncOne(found: Found, run: Run): Promise<void> {
  const { fleet, options, unknownClaimants } = run;
  const paused = options.automated && pauseOf(found.manifest, Date.now());
  if (paused) return say(`${nameOf(found)}: skipped, as ${paused.message}`);
  const signal = timeLimited(run.signal, extension(found.manifest, "sync-timeout"));
  const { application, comparison } = await inspect(found, fleet.world);
  sayConditions(found, comparison);
  if (options.prune && !options.yes && comparison.brake?.held.size) say(`${nameOf(found)}: here, confirm with --yes`);
  run.comparisons.push(comparison);
  const { prune, dryRun, force, yes } = options;
  const { syncOptions, automated } = application.spec.syncPolicy ?? {};
  const order = {
    request: { prune, dryRun, syncOptions, syncStrategy: { hook: { force } } },
    startedAt: timestamp(),
    // No earlier run is resumed, not even one of the same second.
    attempt: process.pid,
    allowEmpty: automated?.allowEmpty ?? false,
    automated: options.automated,
    unbraked: yes,
    moves: async () => ({ unknown: unknownClaimants(found) }),
    progress: printedProgress((result) => margin(found, fleet, result?.syncPhase)),
    checkpoint: async () => {},
    confirm: yes ? async () => true : askToPrune(nameOf(found), signal),
    signal,
  };
  const { phase, message } = await sync(application, comparison, order, fleet.world);
  if (phase === "Failed") throw new Failure("invalid", message);
}

/** What begins a line of progress: the Application and the phase, in columns. */
function margin(found: Found, { chosen }: Fleet, phase = ""): string {
  const width = Math.max(...chosen.map((each) => nameOf(each).length));
  return `${printable(nameOf(found)).padEnd(width)}  ${phase.padEnd(8)}  `;
}

async function waitUntilHealthy(found: Found, { fleet, signal }: Run): Promise<Failure | undefined> {
  const { application, comparison } = await inspect(found, fleet.world);
  const { objects } = await assess(application, comparison.objects, fleet.world);
  for (const [{ ref }, { status }] of objects)
    if (status === "Progressing")
      print(`${margin(found, fleet)}waiting for healthy state of ${printable(describe(ref))}`);
  const trouble = await awaitHealth(application, comparison.desired, fleet.world, signal);
  return trouble ? new Failure("invalid", trouble) : undefined;
}

/** An Application's row in the closing table, once it is healthy if that is waited for. */
async function conclude(found: Found, run: Run): Promise<string[]> {
  const { fleet, options, failures } = run;
  try {
    const trouble = options.wait && !options.dryRun && !failures.has(found) && (await waitUntilHealthy(found, run));
    if (trouble) failures.set(found, trouble);
    const { application, comparison, differing } = await inspect(found, fleet.world);
    const { status } = await assess(application, comparison.objects, fleet.world);
    return [
      nameOf(found),
      differing.length > 0 ? "OutOfSync" : "Synced",
      status,
      describeRevisions(comparison.desired.sources),
    ];
  } catch (error) {
    const failure = asResult(error);
    if (!failures.has(found)) failures.set(found, failure);
    return [nameOf(found), "Unknown", "Unknown", ""];
  }
}

async function writeReport(path: string, rows: string[][], { fleet, failures }: Run): Promise<void> {
  const applications = fleet.chosen.map((found, i) => {
    const [name, sync, health, revision] = rows[i] ?? [];
    return { name, sync, health, revision, error: failures.get(found)?.message };
  });
  await writeFile(path, `${stringifyJson({ applications }, 2)}\n`).catch((error) => {
    throw new Failure("invalid", `cannot write ${path} (${codeOf(error)})`);
  });
}
