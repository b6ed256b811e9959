import { posix } from "node:path";
import type { Failure } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { readManifests } from "../../base/manifests/index.ts";
import { joinPath } from "../../base/paths.ts";
import type { Program, RunResult } from "../../base/programs/index.ts";
import type { Outcome, Output } from "../cache.ts";
import { capabilitiesFor } from "../capabilities.ts";
import { toolFailure } from "../errors.ts";
import { type Inputs, MAIN, placeOf } from "../inputs.ts";
import type { Job } from "../job.ts";
import { isGlob, matchesIn } from "../matches.ts";
import { couldBeRandom } from "../random.ts";
import { unsealInputs } from "../sops/unseal.ts";
import { cachedRun } from "../tool-plugins.ts";
import { Closure } from "./closure.ts";
import { edited } from "./edits.ts";
import { buildFlags, findKustomize, takesCapabilities } from "./program.ts";
import { remoteBaseOf } from "./remotes.ts";
import { withMergeSchema } from "./shortcut.ts";

const MISSING_FILE = /no such file or directory/;

export async function renderKustomize(job: Job): Promise<Output> {
  const closure = new Closure(job);
  const mount = { tree: job.tree, at: MAIN };
  await closure.addKustomization({ mount, folder: job.folder }, (original) => withOptions(job, original));
  await unsealInputs(job, closure.inputs);
  const narrow = !closure.inputs.forPlugins && (await cached(job, closure, "narrow"));
  if (narrow && "manifests" in narrow) return narrow;
  // The build reads a file by a way that the closure does not know, such as a path that one plugin patches into another.
  for (const each of closure.mounts.values()) await closure.inputs.addTree(each);
  return (await cached(job, closure, "whole")) as Output;
}

async function withOptions(job: Job, original: JsonObject): Promise<JsonObject> {
  const options = job.source.kustomize;
  if (!options) return original;
  const components = await Promise.all((options.components ?? []).map((each) => componentsOf(job, each)));
  return edited(original, { ...options, components: components.flat() }, job.expand);
}

/** What one entry of `components` stands for. Argo CD looks for a missing one by its very name, be it a glob or a URL. */
async function componentsOf({ tree, folder, source }: Job, component: string): Promise<string[]> {
  const path = joinPath(folder, component, "kustomize.components");
  if (source.kustomize?.ignoreMissingComponents) return (await tree.find(path)).node ? [component] : [];
  const matches = isGlob(path) && !remoteBaseOf(component) ? await matchesIn(tree, path, "kustomize.components") : [];
  return matches.length > 0 ? matches.map((match) => posix.relative(`/${folder}`, `/${match}`)) : [component];
}

async function cached(job: Job, closure: Closure, scope: "narrow" | "whole"): Promise<Outcome> {
  const { inputs } = closure;
  const program = await findKustomize(job);
  const helm = await helmFor(job, closure, program);
  const flags = buildFlags(job, closure);
  const cwd = placeOf({ at: MAIN }, job.folder);
  // Two registered programs may report one version, as a wrapper script does.
  const registered = job.source.kustomize?.version ? program.path : "";
  const key = ["kustomize", program.version, registered, scope, inputs.digest(), cwd, flags, helm.key];
  const bypass = job.resampling && closure.usesHelm && (await couldBeRandom(inputs, []));
  return cachedRun<Outcome>(job, { inputs, key, bypass }, async (inputs) => {
    const args = ["build", ".", ...flags, ...helm.flags];
    const build = (inputs: Inputs): Promise<RunResult> =>
      job.tools.run({ program, args, inputs, cwd }, async (result) => result);
    const mayCut = scope === "narrow" && !job.settings.noShortcuts && !inputs.isPrivate;
    const smaller = mayCut && (await withMergeSchema(closure, program));
    const quick = smaller && (await build(smaller));
    const { stdout, stderr, exitCode } = quick && quick.exitCode === 0 ? quick : await build(inputs);
    if (exitCode !== 0 && scope === "narrow" && MISSING_FILE.test(stderr)) return { incomplete: true };
    if (exitCode !== 0) throw await explain(job, { resources: closure.resources, inputs }, stderr);
    const { manifests, notes } = readManifests(stdout, `Kustomize's output for ${job.subject}`, { others: "refuse" });
    return { manifests: manifests.map(({ object }) => ({ object, origin: job.subject })), warnings: notes };
  });
}

/** Only a build with charts depends on Helm and on the cluster. */
async function helmFor(job: Job, { usesHelm }: Closure, kustomize: Program): Promise<{ key: string; flags: string[] }> {
  if (!usesHelm) return { key: "", flags: [] };
  const { path, version } = await job.tools.find(job.settings.helm);
  if (!takesCapabilities(kustomize)) return { key: version, flags: [`--helm-command=${path}`] };
  const { kubeVersion, apiVersions, key } = capabilitiesFor(job.capabilities, job.source.kustomize);
  const apis = apiVersions.map((api) => `--helm-api-versions=${api}`);
  return { key: `${version} ${key}`, flags: [`--helm-command=${path}`, `--helm-kube-version=${kubeVersion}`, ...apis] };
}

/** Where Kustomize stumbled over a file of manifests, bowline's reader gives the line, and quotes nothing. */
async function explain(
  job: Job,
  { resources, inputs }: Pick<Closure, "resources" | "inputs">,
  stderr: string,
): Promise<Failure> {
  for (const [path, file] of resources) {
    if (!stderr.includes(`${path.slice(path.lastIndexOf("/") + 1)}'`)) continue;
    readManifests(await file.read(), path, { others: "refuse" });
  }
  return toolFailure(job.subject, causeOf(stderr), inputs, job.source.kustomize ?? null);
}

/** Kustomize tries each resource as a file and then as a folder, and reports both failures at every level. */
function causeOf(stderr: string): string {
  // A plugin's own words come before Kustomize's.
  const start = stderr.includes("couldn't execute function") ? 0 : stderr.search(/^Error: /m);
  return stderr
    .slice(Math.max(start, 0))
    .replace(/^Error: /m, "")
    .replace(/^.*recursed accumulation of path '([^']*)': /s, "$1: ")
    .replace(/accumulating (resources|components): |accumulation err='|(accumulating|merging) resources from /g, "")
    .replace(/': must build at directory: .*file is not directory\s*$/s, "");
}
