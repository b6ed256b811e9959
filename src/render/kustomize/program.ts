import { resolve } from "node:path";
import { Failure } from "../../base/errors.ts";
import { isExecutable, onPath, type Program, versionOf } from "../../base/programs/index.ts";
import { highestIn } from "../../sources/index.ts";
import type { Inputs } from "../inputs.ts";
import type { Job } from "../job.ts";
import { needPlugin } from "../tool-plugins.ts";

const SWITCHES = ["enable-helm", "enable-managedby-label", "helm-debug", "stack-trace"];
const WITH_VALUE = ["load-restrictor", "reorder", "helm-api-versions", "helm-kube-version", "helm-command"];
// A global setting may turn plugins on for a few Applications. Only the builds that name a plugin get these flags.
const FOR_PLUGINS = ["enable-alpha-plugins", "enable-exec"] as const;

/** The Kustomize that the source names in `kustomize.version`, or else the usual one. */
export async function findKustomize(job: Job): Promise<Program> {
  const registered = registrationOf(job);
  if (!registered) return job.tools.find("kustomize");
  const [path] = registered.path.includes("/")
    ? [resolve(registered.path)].filter(isExecutable)
    : onPath(registered.path);
  const version = path && (await versionOf(path, ["version"]));
  if (path && version) return { path, version };
  const key = `kustomize.path.${job.source.kustomize?.version}`;
  throw new Failure("invalid", `argocd-cm, ${key}: ${registered.path} is not a working kustomize`);
}

/** The flags for a build on these inputs. */
export function buildFlags(job: Job, { inputs, hidesPaths }: { inputs: Inputs; hidesPaths: boolean }): string[] {
  // A repository may set the options too, so it is never they that choose the Helm to run.
  const dropped: string[] = ["helm-command", ...(inputs.forPlugins ? [] : FOR_PLUGINS)];
  if (hidesPaths) dropped.push("load-restrictor");
  // Each is one word, so that none can take a later argument for its value.
  return buildOptions(job)
    .filter(({ name }) => !dropped.includes(name))
    .map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
}

export function isOn(job: Job, flag: string): boolean {
  const last = buildOptions(job).findLast(({ name }) => name === flag);
  return last !== undefined && /^(true|t|1)$/i.test(last.value ?? "true");
}

/** Without its flag, Kustomize would pass over some plugins in silence. */
export async function needKustomizePlugin(
  job: Job,
  inputs: Inputs,
  { reason, flag }: { reason: string; flag: (typeof FOR_PLUGINS)[number] },
): Promise<void> {
  if (!isOn(job, flag)) throw new Failure("invalid", `${reason}, which needs --${flag} in kustomize.buildOptions`);
  await needPlugin(job, inputs, reason);
}

function buildOptions(job: Job): { name: string; value?: string }[] {
  const text = registrationOf(job)?.buildOptions ?? job.settings.kustomizeBuildOptions ?? "";
  const words = text.split(/\s+/).filter(Boolean);
  const options: { name: string; value?: string }[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, written = "", attached] = /^--([^=]+)(?:=(.*))?$/.exec(word) ?? [];
    const name = written.replaceAll("_", "-");
    if (![...SWITCHES, ...WITH_VALUE, ...FOR_PLUGINS].includes(name))
      throw new Failure("refused", `argocd-cm, kustomize.buildOptions: ${word.split("=")[0]} is not supported`);
    options.push({ name, value: attached ?? (WITH_VALUE.includes(name) ? (words.shift() ?? "") : undefined) });
  }
  return options;
}

/** Whether it has the flags that tell charts about the cluster. */
export function takesCapabilities({ version }: Program): boolean {
  return highestIn("<5.3.0", [version]) === undefined;
}

function registrationOf({ source, settings }: Job): { path: string; buildOptions?: string } | undefined {
  const name = source.kustomize?.version;
  if (!name) return undefined;
  const registered = settings.kustomizeVersions?.get(name);
  if (registered) return registered;
  throw new Failure(
    "invalid",
    `kustomize.version: "${name}" is not registered; set kustomize.path.${name} in argocd-cm`,
  );
}
