import { Failure } from "../../../base/errors.ts";
import { isNewer } from "../../../base/objects/index.ts";
import { orAfter } from "../../../base/signals.ts";
import { pause, timestamp } from "../../../base/time.ts";
import type { Application } from "../../../model/index.ts";
import { ApiError, type Operations, type ResponseOf } from "../../../wire/index.ts";
import { print } from "../../terminal.ts";
import { log } from "../log.ts";
import { table } from "../print.ts";
import type { Naming } from "./naming.ts";
import { keyOf, ROW_TITLES, type Row, rowsOf } from "./views.ts";

/** With several kinds of health, any one will do. With `selects`, it is those objects that must be so. */
export type Goal = { sync?: boolean; operation?: boolean; health?: string[]; selects?: (row: Row) => boolean };

const REOPEN_MILLISECONDS = 1000;
// The health of an object that does not change its Application's is in no event.
const LOOK_MILLISECONDS = 2000;

/** An Application as it is and whenever it changes, through restarts of the server, until it has gone. */
async function* statesOf(
  api: Operations,
  naming: Naming,
  signal: AbortSignal,
  { looks = false } = {},
): AsyncGenerator<Application> {
  for (let uid: string | undefined; !signal.aborted; ) {
    const round = looks ? orAfter(signal, LOOK_MILLISECONDS) : signal;
    try {
      const events = await api.stream("applications.watch", naming, { signal: round });
      const current = await api.call("applications.get", naming, { signal: round });
      uid ??= current.metadata.uid;
      if (current.metadata.uid !== uid) return;
      yield current;
      if ((yield* changesAfter(current, events)) === "deleted") return;
    } catch (error) {
      if (round.aborted) continue;
      if (!uid || !(error instanceof ApiError) || error.code !== "Unavailable") throw error;
      log.debug(`${error.message}; trying again`);
    }
    await pause(REOPEN_MILLISECONDS, round);
  }
}

async function* changesAfter(
  { metadata }: Application,
  events: AsyncIterable<ResponseOf<"applications.watch">>,
): AsyncGenerator<Application, "deleted" | "broken off"> {
  for await (const { type, application } of events) {
    if (type === "DELETED") return "deleted";
    if (application && isNewer(application.metadata.resourceVersion, metadata.resourceVersion)) yield application;
  }
  return "broken off";
}

export async function untilDeleted(api: Operations, naming: Naming, signal: AbortSignal): Promise<void> {
  try {
    for await (const _ of statesOf(api, naming, signal));
  } catch (error) {
    // That is how the server speaks of one that is absent.
    if (!(error instanceof ApiError) || !["PermissionDenied", "NotFound"].includes(error.code)) throw error;
  }
}

function isReached(application: Application, { sync, operation, health = [], selects }: Goal): boolean {
  const { operationState: state, reconciledAt = "" } = application.status ?? {};
  const isJudged = !state || (state.finishedAt && (state.operation.sync?.dryRun || reconciledAt >= state.finishedAt));
  if (operation && (application.operation || !isJudged)) return false;
  const whole = { status: application.status?.sync?.status ?? "", health: application.status?.health?.status ?? "" };
  // An object of a kind that has no health is as healthy as it can be.
  const subjects = selects ? rowsOf(application).filter((row) => selects(row) && !row.hook) : [whole];
  const healthOf = (each: typeof whole): string => each.health || (selects ? "Healthy" : "");
  return subjects.every(
    (each) => (!sync || each.status === "Synced") && (health.length === 0 || health.includes(healthOf(each))),
  );
}

export type Outcome = { application: Application; failure?: Failure };

/** Follows an Application until it has reached a goal, or will not. With `narrates`, each change to an object gets a line. */
export async function awaitGoal(
  api: Operations,
  naming: Naming,
  goal: Goal,
  { seconds, narrates, signal }: { seconds: number; narrates: boolean; signal: AbortSignal },
): Promise<Outcome> {
  const over = new AbortController();
  const limit = orAfter(AbortSignal.any([signal, over.signal]), Math.max(seconds, 0) * 1000);
  const seen = new Map<string, Row>();
  try {
    for await (const application of statesOf(api, naming, limit, { looks: goal.selects !== undefined })) {
      if (isReached(application, goal)) return { application };
      const rows = rowsOf(application).filter(goal.selects ?? (() => true));
      const worse = rows.find(
        (row) =>
          row.health === "Degraded" && !["Degraded", "Unknown", undefined].includes(seen.get(keyOf(row))?.health),
      );
      if (worse && goal.health?.includes("Healthy") && !goal.health.includes("Degraded")) {
        const message = `application '${naming.name}' health state has transitioned from ${seen.get(keyOf(worse))?.health} to Degraded`;
        return { application, failure: new Failure("refused", message) };
      }
      if (narrates) narrate(rows, seen);
      for (const row of rows) seen.set(keyOf(row), row);
    }
  } finally {
    over.abort();
  }
  const application = await api.call("applications.get", naming);
  return {
    application,
    failure: new Failure(
      "refused",
      `timed out (${seconds}s) waiting for app "${naming.name}" to match the expected conditions`,
    ),
  };
}

function narrate(rows: Row[], seen: Map<string, Row>): void {
  const news = rows.filter((row) => Object.values(row).join() !== Object.values(seen.get(keyOf(row)) ?? {}).join());
  const titles = seen.size === 0 ? [["TIMESTAMP", ...ROW_TITLES]] : [];
  if (news.length > 0) print(table([...titles, ...news.map((row) => [timestamp(), ...Object.values(row)])]));
}
