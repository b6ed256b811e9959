import { posix } from "node:path";
import { isObject, type Json } from "../base/json.ts";
import { obtain } from "../base/maps.ts";
import { stringAt, valueAt } from "../base/objects/index.ts";
import { parentPath } from "../base/paths.ts";
import { sameRepository } from "../base/repository.ts";
import type { News } from "../forges/index.ts";
import type { Application } from "../model/index.ts";
import { highestIn } from "../sources/index.ts";
import type { Backend } from "./call.ts";

/** Has the Applications and ApplicationSets that a webhook may concern look at their sources. Says how many those are. */
export function takeNews(news: News, { applications, sets }: Backend): { applications: number; sets: number } {
  const verdicts = new Map<string, boolean>();
  const follows = (source: Followed): boolean =>
    obtain(verdicts, `${source.repoURL} ${source.chart} ${source.targetRevision} ${source.tagPrefix}`, () =>
      isPushed(source, news),
    );
  const concerned = {
    applications: applications.all().filter((application) => followedBy(application).some(follows)),
    sets: sets
      .all()
      .filter((set) => generatorsIn(valueAt(set, "spec", "generators")).some((each) => concerns(each, news))),
  };
  const touched = news.about === "push" ? withFolders(news.paths) : new Set<string>();
  // This only sets the order. All are rendered, as any of them may read those files in a way that its spec does not show.
  const likely = concerned.applications.filter((each) => namedPaths(each).some((path) => touched.has(path)));
  applications.poll(concerned.applications, likely);
  sets.poll(concerned.sets);
  return { applications: concerned.applications.length, sets: concerned.sets.length };
}

/** Paths, and the folders that they are in. */
function withFolders(paths: string[] = []): Set<string> {
  const all = new Set<string>();
  for (let path of paths) for (; path && !all.has(path); path = parentPath(path)) all.add(path);
  return all;
}

/** The folders and the value files of an Application's sources, from the top of their repositories. */
function namedPaths({ spec: { source, sources = [] } }: Application): string[] {
  return [source ?? [], sources].flat().flatMap(({ path = ".", helm }) => {
    const fromTop = (file: string): string =>
      /^[$/]/.test(file) ? file.slice(file.indexOf("/") + 1) : `${path}/${file}`;
    return [path, ...(helm?.valueFiles ?? []).map(fromTop)].map((each) => posix.join(each, "."));
  });
}

type Followed = { repoURL?: string; chart?: string; targetRevision?: string; tagPrefix?: string };

function followedBy({ spec: { source, sources = [], sourceHydrator: hydrator } }: Application): Followed[] {
  const branch = hydrator && {
    repoURL: hydrator.syncSource.repoURL || hydrator.drySource.repoURL,
    targetRevision: hydrator.syncSource.targetBranch,
  };
  return [source ?? [], sources, branch ?? []].flat();
}

function isPushed({ repoURL = "", chart, targetRevision = "", tagPrefix = "" }: Followed, news: News): boolean {
  // In a registry, each chart is a repository of its own.
  const own = chart ? [repoURL, `oci://${repoURL.replace(/^oci:\/\//, "")}/${chart}`] : [repoURL];
  const isOwn = (url: string): boolean => own.some((each) => sameRepository(withoutRoute(url), withoutRoute(each)));
  if (news.about !== "push" || !news.urls.some(isOwn)) return false;
  const { refs, defaultBranch } = news;
  if (!refs) return true;
  const target = targetRevision.replace(/^refs\/(heads|tags)\//, "");
  if (target === "" || target === "HEAD") return !defaultBranch || refs.includes(defaultBranch);
  const versions = refs.flatMap((ref) => (ref.startsWith(tagPrefix) ? ref.slice(tagPrefix.length) : []));
  return refs.includes(target) || target.includes("{{") || highestIn(target, versions) !== undefined;
}

/** Forges serve SSH at another port, or at a host of its own. */
function withoutRoute(url: string): string {
  return url.replace(/^(\w+:\/\/[^/]*):\d+\//, "$1/").replace(/([@/])(alt)?ssh\./, "$1");
}

function generatorsIn(generators: Json | undefined): Json[] {
  const nested = (each: Json): Json[] =>
    ["matrix", "merge"].flatMap((name) => generatorsIn(valueAt(each, name, "generators")));
  return Array.isArray(generators) ? generators.flatMap((each) => [each, ...nested(each)]) : [];
}

/** An address that is a template may turn out to be any. */
function concerns(generator: Json, news: News): boolean {
  if (news.about === "push") {
    const [repoURL, targetRevision] = ["repoURL", "revision"].map((name) => stringAt(generator, "git", name));
    return repoURL !== undefined && (repoURL.includes("{{") || isPushed({ repoURL, targetRevision }, news));
  }
  const forges = valueAt(generator, "pullRequest");
  return (isObject(forges) ? Object.values(forges) : []).some((forge) => {
    const name = ["owner", "project", "repo"].flatMap((part) => stringAt(forge, part) ?? []).join("/");
    return name.includes("{{") || news.names.some((each) => name !== "" && each.toLowerCase() === name.toLowerCase());
  });
}
