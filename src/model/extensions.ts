// The annotations under `bowline/`. Like plain.ts, this needs no schema, so the CLI and the UI import it directly.
import { closest, distance } from "fastest-levenshtein";
import { Failure } from "../base/errors.ts";
import { checkGlob } from "../base/glob.ts";
import { type LabelSelector, parseSelector } from "../base/objects/index.ts";
import { commaList } from "../base/text.ts";
import { parseDuration } from "../base/time.ts";

type Annotated = { metadata: { annotations?: Record<string, string> } };

/** At most so many, or so many in a hundred. */
export type PruneLimit = { most: number; isShare: boolean };

/** A key of a ConfigMap or a Secret that holds Helm values or, with a `path`, the one value there. */
export type ValuesSource = { kind: string; name: string; key: string; path?: string[]; isOptional: boolean };

const PREFIX = "bowline/";

const READERS = {
  "depends-on": dependencies,
  supersede: flag,
  "sync-timeout": parseDuration,
  rollback: parseDuration,
  pause: words,
  "pause-until": time,
  "prune-limit": parseLimit,
  "protect-data": flag,
  "confirm-deletion": words,
  "auto-sync-only": globs,
  "auto-sync": flag,
  "helm-values-from": valuesSources,
  "helm-patches": words,
  "helm-upgrades": flag,
  "helm-lookup": flag,
  sops: flag,
};

/** Those that bowline writes for itself, or that its sandbox reads. */
const OTHERS = ["delete-hooks", "dex-config", "hook-run", "members", "rollback-state", "simulate"];

export type ExtensionName = keyof typeof READERS;

export function extensionKey(name: ExtensionName): string {
  return PREFIX + name;
}

/** An annotation's value. A malformed one reads as absent: `checkExtensions` comes before anything that acts on it. */
export function extension<Name extends ExtensionName>(
  object: Annotated,
  name: Name,
): ReturnType<(typeof READERS)[Name]> | undefined {
  try {
    return read(object, name) as ReturnType<(typeof READERS)[Name]> | undefined;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

/** Throws for a malformed value. To go on without it could be to go on without a brake. */
export function checkExtensions(object: Annotated): void {
  for (const name of Object.keys(READERS)) read(object, name as ExtensionName);
}

/** A warning for each annotation under `bowline/`, or nearly so, that means nothing. */
export function mistypedExtensions({ metadata }: Annotated): string[] {
  const known = [...Object.keys(READERS), ...OTHERS].map((name) => PREFIX + name);
  return Object.keys(metadata.annotations ?? {})
    .filter((key) => !known.includes(key))
    .filter((key) => key.startsWith("bowline.") || distance(key.slice(0, key.indexOf("/") + 1), PREFIX) <= 1)
    .map((key) => `the annotation ${key} means nothing; did you mean ${closest(key, known)}?`);
}

function read({ metadata }: Annotated, name: ExtensionName): unknown {
  const text = metadata.annotations?.[PREFIX + name]?.trim();
  return text ? READERS[name](text, `the annotation ${PREFIX}${name}`) : undefined;
}

function words(text: string): string {
  return text;
}

function flag(text: string, subject: string): boolean {
  if (!/^(true|false)$/i.test(text)) throw new Failure("invalid", `${subject}: must be true or false`);
  return /^t/i.test(text);
}

function time(text: string, subject: string): number {
  const at = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(at)) throw new Failure("invalid", `${subject}: write a time like 2030-01-31T18:00:00Z`);
  return at;
}

function globs(text: string, subject: string): string[] {
  const patterns = commaList(text);
  for (const pattern of patterns) {
    checkGlob(pattern, subject);
    if (!/^[^/]+\/[^/]+$/.test(pattern)) throw new Failure("invalid", `${subject}: write ${pattern} as KIND/NAME`);
  }
  return patterns;
}

function valuesSources(text: string, subject: string): ValuesSource[] {
  return commaList(text.replaceAll("\n", ","))
    .filter(Boolean)
    .map((entry) => {
      const [, path, kind, name, key = "values.yaml", optional] =
        /^(?:([\w-]+(?:\.[\w-]+)*)=)?(ConfigMap|Secret)\/([a-z\d][a-z\d.-]*)(?::([\w.-]+))?(\?)?$/.exec(entry) ?? [];
      if (kind && name) return { kind, name, key, path: path?.split("."), isOptional: optional !== undefined };
      const forms = "ConfigMap/NAME, Secret/NAME:KEY or some.value=Secret/NAME:KEY";
      throw new Failure("invalid", `${subject}: write ${entry} like ${forms}`);
    });
}

export function parseLimit(text: string, subject: string): PruneLimit {
  if (!/^(\d+|(100|\d\d?)%)$/.test(text))
    throw new Failure("invalid", `${subject}: write a count like 10, or a share like 25%`);
  return { most: Number.parseInt(text, 10), isShare: text.endsWith("%") };
}

function dependencies(text: string, subject: string): { names: string[] } | { selector: LabelSelector } {
  const names = commaList(text);
  if (names.every((name) => /^[a-z0-9][a-z0-9.-]*$/.test(name))) return { names };
  try {
    if (/[=!(]/.test(text)) return { selector: parseSelector(text) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
  throw new Failure("invalid", `${subject}: write names like db, cache, or a label selector like tier=data`);
}

/** The annotations that decide what a source renders to, as one text. An edit to them is as good as a commit. */
export function renderExtensionsOf({ metadata }: Annotated): string {
  const names = Object.keys(READERS).filter((name) => name === "sops" || name.startsWith("helm-"));
  return names.flatMap((name) => metadata.annotations?.[PREFIX + name]?.replace(/^/, `${name}=`) ?? []).join("\n");
}

/** Whether a render is given keys, or can read the cluster. */
export function rendersWithSecrets(application: Annotated): boolean {
  return (["sops", "helm-lookup", "helm-values-from"] as const).some((name) => extension(application, name));
}
