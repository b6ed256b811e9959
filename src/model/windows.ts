import { Cron } from "croner";
import { Failure, messageOf } from "../base/errors.ts";
import { matchGlob } from "../base/glob.ts";
import { checkLimit } from "../base/limits.ts";
import { parseDuration } from "../base/time.ts";
import type { Application } from "./application.ts";
import { type ClusterIdentity, describeProject, type Project, type SyncWindow } from "./project.ts";

type Timed = SyncWindow & { cron: Cron; milliseconds: number };

/** Whether a project's windows let an Application sync at `now`. `startedAt` is given for a sync that is under way. */
export function windowsAllow(
  project: Project,
  application: Application,
  cluster: ClusterIdentity,
  { now, manual, startedAt }: { now: number; manual: boolean; startedAt?: number },
): boolean {
  const windows = windowsOf(project, application, cluster);
  const yields = (blocking: Timed[]): boolean => blocking.every(({ manualSync }) => manual && manualSync);
  const blocking = blockingAt(windows, now);
  if (yields(blocking)) return true;
  if (startedAt === undefined || !blocking.every(({ syncOverrun }) => syncOverrun)) return false;
  return yields(blockingAt(windows, startedAt));
}

/** The windows that cover an Application, or without one all of a project's, and those of them that are open. */
export function windowsAt(
  project: Project,
  now: number,
  subject?: [Application, ClusterIdentity],
): { assigned: SyncWindow[]; open: SyncWindow[] } {
  const assigned = timedWindows(project, (window) => !subject || covers(window, ...subject));
  const plain = ({ cron, milliseconds, ...window }: Timed): SyncWindow => window;
  return { assigned: assigned.map(plain), open: assigned.filter((window) => isOpen(window, now)).map(plain) };
}

/** The first time after `now` at which one of an Application's windows may open or close. */
export function nextWindowChange(
  project: Project,
  application: Application,
  cluster: ClusterIdentity,
  now: number,
): number | undefined {
  const changes = windowsOf(project, application, cluster).flatMap((window) => {
    if (!isOpen(window, now)) return window.cron.nextRun(new Date(now))?.getTime() ?? [];
    // Openings may overlap, and then it is the latest that closes the window. This one may be at `now` itself.
    const [latest] = window.cron.previousRuns(1, new Date(now + 1000));
    return latest ? latest.getTime() + window.milliseconds : [];
  });
  return changes.length > 0 ? Math.min(...changes) : undefined;
}

/** The windows that stand in the way: the open deny windows, or else the allow windows if all of them are closed. */
function blockingAt(windows: Timed[], time: number): Timed[] {
  const denying = windows.filter((window) => window.kind === "deny" && isOpen(window, time));
  if (denying.length > 0) return denying;
  const allowing = windows.filter(({ kind }) => kind === "allow");
  return allowing.some((window) => isOpen(window, time)) ? [] : allowing;
}

function isOpen({ cron, milliseconds }: Timed, time: number): boolean {
  const opening = cron.nextRun(new Date(time - milliseconds));
  return opening !== null && opening.getTime() <= time;
}

const parsed = new WeakMap<SyncWindow, Timed>();

function windowsOf(project: Project, application: Application, cluster: ClusterIdentity): Timed[] {
  return timedWindows(project, (window) => covers(window, application, cluster));
}

function timedWindows(project: Project, wanted: (window: SyncWindow) => boolean): Timed[] {
  return (project.spec.syncWindows ?? []).flatMap((window, index) => {
    if (!wanted(window)) return [];
    const timed = parsed.get(window) ?? parse(window, `${describeProject(project)}, syncWindows[${index}]`);
    parsed.set(window, timed);
    return [timed];
  });
}

function covers(window: SyncWindow, { metadata, spec }: Application, { server, name }: ClusterIdentity): boolean {
  const matches = (patterns: string[] | undefined, values: string[]): boolean[] =>
    patterns?.length ? [patterns.some((pattern) => values.some((value) => matchGlob(pattern, value)))] : [];
  const criteria = [
    ...matches(window.applications, [metadata.name]),
    ...matches(window.namespaces, [spec.destination.namespace ?? ""]),
    ...matches(window.clusters, name ? [server, name] : [server]),
  ];
  return criteria.includes(true) && !(window.andOperator && criteria.includes(false));
}

function parse(window: SyncWindow, place: string): Timed {
  const { kind, schedule = "", duration = "", timeZone } = window;
  if (kind !== "allow" && kind !== "deny") throw new Failure("invalid", `${place}.kind: must be allow or deny`);
  const [, zone = timeZone, fields = ""] = /^(?:(?:CRON_)?TZ=(\S+)\s)?(.*)$/s.exec(schedule.trim()) ?? [];
  const clock = zone && zone !== "UTC" ? { timezone: knownZone(zone, place) } : { utcOffset: 0 };
  const milliseconds = parseDuration(duration, `${place}.duration`);
  checkLimit("windowHours", milliseconds / 3_600_000, `${place}.duration`);
  try {
    // croner would take a text with a colon for a date.
    if (fields.includes(":") || fields.trim().split(/\s+/).length !== 5) throw new Error("it needs five fields");
    // To Argo CD a day of `*/1` is `*`, which leaves the choice to the other day field.
    const pattern = fields.replace(/(?<!\S)\*\/1(?!\S)/g, "*");
    return { ...window, milliseconds, cron: new Cron(pattern, { ...clock, mode: "5-part", sloppyRanges: true }) };
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: /, "");
    throw new Failure("invalid", `${place}.schedule: "${schedule}" is not a cron schedule (${cause})`);
  }
}

function knownZone(timeZone: string, place: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    throw new Failure("invalid", `${place}: "${timeZone}" is not a time zone; write it like Europe/Amsterdam`);
  }
}
