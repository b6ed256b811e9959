import { Failure } from "../../base/errors.ts";
import {
  type Application,
  type ApplicationSpec,
  type ApplicationStatus,
  revisionsIn,
  sourcesIn,
  sourcesOf,
} from "../../model/index.ts";
import type { Call } from "../call.ts";
import { APPLICATION, policyName } from "../lookup.ts";

type Choice = { revision?: string; revisions?: string[]; sourcePositions?: number[] };

/** For each source, the revision that a request puts in place of its own, if any. Positions count from 1. */
export function chosenRevisions(spec: ApplicationSpec, choice: Choice): (string | undefined)[] {
  const { revision, revisions = [], sourcePositions = [] } = choice;
  const sources = sourcesOf(spec);
  if (revisions.length !== sourcePositions.length)
    throw new Failure("invalid", "revisions and sourcePositions must be as many");
  const stray = sourcePositions.find((position) => position < 1 || position > sources.length);
  if (stray !== undefined)
    throw new Failure("invalid", `source position ${stray} is not between 1 and ${sources.length}`);
  // The web UI of Argo CD sends a lone `revision` for any Application, and means nothing by it where there are several sources.
  const lone = sources.length === 1 ? revision : undefined;
  return sources.map((_, i) => revisions[sourcePositions.indexOf(i + 1)] || lone || undefined);
}

type Entry = NonNullable<ApplicationStatus["history"]>[number];

/** An entry that says enough to be rendered again. */
export function historyEntry({ status }: Application, id: number): Entry {
  const entry = status?.history?.find((each) => (each.id ?? 0) === id);
  if (!entry) throw new Failure("invalid", `the Application's history has no entry ${id}`);
  if (!sourcesIn(entry)) throw new Failure("refused", `entry ${id} records no source; sync to its revision instead`);
  return entry;
}

/** Whether some revisions are none that the Application follows or has deployed, and the caller may not deploy others. */
export function areUnvetted(revisions: (string | undefined)[], application: Application, call: Call): boolean {
  const { spec, status } = application;
  const known = [
    sourcesOf(spec).map(({ targetRevision }) => targetRevision || "HEAD"),
    ...[status?.sync, ...(status?.history ?? [])].map((each) => revisionsIn(each)),
  ];
  return (
    revisions.some((revision, i) => revision && !known.some((each) => each[i] === revision)) &&
    !call.may(policyName(APPLICATION, application, call.backend), { action: "override" })
  );
}
