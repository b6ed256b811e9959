import { messageOf } from "../base/errors.ts";
import { matchGlob } from "../base/glob.ts";
import { unique } from "../base/lists.ts";
import { redactUrls } from "../base/redact.ts";
import { checkPattern, matchesPattern } from "../base/regexp.ts";
import { isRoundabout, normalAddress, plainAddress } from "../base/repository.ts";
import type { Application } from "./application.ts";
import { type ClusterIdentity, describeProject, type Project } from "./project.ts";
import { forbidsDestination } from "./project-destinations.ts";
import type { Source } from "./source.ts";

type Candidate = {
  application: Application;
  sources: Source[];
  cluster: ClusterIdentity;
  controlPlaneNamespace: string;
  /** The addresses of the repositories whose Secrets are scoped to the project. */
  scopedRepositories: string[];
};

/** Every reason why a project does not admit an Application. */
export function projectObjections(project: Project, given: Candidate): string[] {
  const { metadata, spec } = given.application;
  const home = metadata.namespace || given.controlPlaneNamespace;
  const sources = [...given.sources, ...(spec.sourceHydrator ? [spec.sourceHydrator.drySource] : [])];
  return [
    home === given.controlPlaneNamespace ? undefined : forbidsHome(project, home),
    ...unique(sources.map(({ repoURL }) => forbidsRepository(project, repoURL, given.scopedRepositories))),
    forbidsDestination(project, given.cluster, spec.destination.namespace ?? ""),
  ].filter((objection) => objection !== undefined);
}

function forbidsHome(project: Project, namespace: string): string | undefined {
  const { sourceNamespaces = [] } = project.spec;
  if (sourceNamespaces.some((pattern) => matchesPattern(pattern, namespace))) return undefined;
  const refusal = `an Application in the namespace "${namespace}" is not permitted in ${describeProject(project)}`;
  try {
    for (const pattern of sourceNamespaces) checkPattern(pattern, "sourceNamespaces", namespace);
    return `${refusal}; see its sourceNamespaces`;
  } catch (error) {
    return `${refusal}; ${messageOf(error)}`;
  }
}

export function forbidsRepository(project: Project, url: string, scoped: string[]): string | undefined {
  const { sourceRepos = [] } = project.spec;
  const address = normalAddress(url);
  const names = (pattern: string, text: string): boolean => matchGlob(normalAddress(pattern), text, { separator: "/" });
  const exceptions = sourceRepos.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isInDoubt = isRoundabout(url) && !sourceRepos.some((pattern) => normalAddress(pattern) === address);
  // Without its user, an exception that is about any user would name addresses that have none.
  const namesPlain = (pattern: string): boolean =>
    !/^https?:\/\/\*+@/i.test(pattern) && names(plainAddress(pattern), plainAddress(url));
  const denied = exceptions.some((pattern) => isInDoubt || names(pattern, address) || namesPlain(pattern));
  // An exception also permits everything that it does not name.
  const permitted =
    exceptions.length > 0 ||
    sourceRepos.some((pattern) => pattern.trim() === "*" || (!isInDoubt && names(pattern, address))) ||
    scoped.some((own) => normalAddress(own) === address);
  if (permitted && !denied) return undefined;
  const remedy = isInDoubt ? "write its address plainly" : "see its sourceRepos";
  return `the repository ${redactUrls(url)} is not permitted in ${describeProject(project)}; ${remedy}`;
}
