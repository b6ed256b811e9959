import { statSync } from "node:fs";
import { Failure } from "../base/errors.ts";
import { unique } from "../base/lists.ts";
import { MANIFEST_FILE, type Manifest } from "../base/manifests/index.ts";
import { commaList } from "../base/text.ts";
import {
  createEngine,
  type Engine,
  type ExpandOptions,
  type Expansion,
  expand,
  type Found,
  type FoundSet,
  isRoot,
} from "../engine/index.ts";
import { KubeClient, loadKubeconfig } from "../kube/index.ts";
import { builtInCapabilities, type Capabilities, type Keys } from "../render/index.ts";
import { findCheckouts, type Pin } from "../sources/index.ts";
import { OWN_KEYS } from "./age-keys.ts";
import { serviceOf } from "./answers.ts";
import { liveConfiguration } from "./live-configuration.ts";
import type { RenderOptions } from "./options.ts";
import { readPlugins } from "./plugins.ts";
import { readRoots } from "./roots.ts";
import { say, sayError, sayWarning } from "./terminal.ts";

/** Which state of the checkout a workspace reads. */
type Side = Pin & {
  /** A workspace whose render caches to share. */
  beside?: Workspace;
  /** Files that are not trusted make no generator call a service, unless the user asks for that. */
  trusted?: boolean;
  allowsLocal?: (url: string) => Promise<boolean>;
};

/** What every command on Applications starts from: the roots, the checkout around them, and the names asked for. */
export class Workspace {
  /** What Helm is told where there is no cluster. */
  readonly capabilities: Capabilities;

  private constructor(
    readonly engine: Engine,
    /** The Git repositories that were asked for, and whether each is one of the checkouts. */
    readonly asked: ReadonlyMap<string, { isCheckout: boolean }>,
    private readonly roots: Manifest[],
    private readonly names: string[],
    private readonly options: RenderOptions,
    private readonly service: ExpandOptions["service"],
    private readonly keys: Keys | undefined,
  ) {
    const builtIn = builtInCapabilities(options.kubeVersion);
    this.capabilities = { ...builtIn, apiVersions: unique([...builtIn.apiVersions, ...this.apiVersions]) };
  }

  static async open(givenNames: string[], options: RenderOptions, side?: Side): Promise<Workspace> {
    const { root = [], namespace, offline, answers, plugins } = options;
    const { beside, allowsLocal, trusted = true } = side ?? {};
    // `--root` takes several files, and so also takes the names that follow it.
    const isName = (word: string, i: number): boolean =>
      i > 0 &&
      !/[/\\]|^[-.]/.test(word) &&
      !MANIFEST_FILE.test(word) &&
      !statSync(word, { throwIfNoEntry: false })?.isFile();
    const paths = root.filter((word, i) => !isName(word, i));
    const extra = (options.repo ?? []).map(([url, dir]) => ({ url, dir }));
    const ban =
      (offline && "--offline is set") ||
      (!trusted && !plugins && "services are asked only with --plugins") ||
      undefined;
    const service = serviceOf(answers, ban);
    const [checkouts, roots] = await Promise.all([findCheckouts(process.cwd(), extra, side), readRoots(paths, side)]);
    // One side of a comparison may well have none.
    if (!side && !roots.some(({ object }) => isRoot(object))) {
      throw new Failure("invalid", `${paths.join(", ") || "this checkout"}: no Application found`);
    }
    const asked = new Map<string, { isCheckout: boolean }>();
    const engine = createEngine({
      namespace,
      offline,
      checkouts,
      allowsLocal,
      onAsked: (url, how) => asked.set(url, how),
      download: !offline,
      plugins: readPlugins(options.pluginFile),
      toolPlugins: options.toolPlugins,
      onProgress: say,
      beside: beside?.engine,
    });
    // A comparison is for others to read, and its templates may be anybody's.
    const keys = side ? undefined : OWN_KEYS;
    return new Workspace(engine, asked, roots, [...givenNames, ...root.filter(isName)], options, service, keys);
  }

  get apiVersions(): string[] {
    return (this.options.apiVersions ?? []).flatMap(commaList);
  }

  /** Everything that the roots lead to, as far as the names ask for it. */
  expand(how: Pick<ExpandOptions, "capabilities" | "live" | "client" | "wants" | "reach">): Promise<Expansion> {
    const { engine, service, options, keys } = this;
    const overrides = Object.fromEntries(options.setting ?? []);
    const wants: ExpandOptions["wants"] = (found, known) => this.needs(found, known);
    return expand(this.roots, {
      engine,
      service,
      overrides,
      guessed: !options.root,
      wants,
      reach: () => ({ keys }),
      ...how,
    });
  }

  /** The same with Helm told of no cluster. Configuration comes from one only with `--from-cluster`. */
  async expandOffline(): Promise<Expansion> {
    const { capabilities, engine, options } = this;
    if (!options.fromCluster) return this.expand({ capabilities });
    const client = KubeClient.connect(loadKubeconfig(options).connection);
    try {
      return await this.expand({ capabilities, ...(await liveConfiguration(client, engine.namespace, options)) });
    } finally {
      await client.close();
    }
  }

  isSelected(found: Found): boolean {
    return this.names.length === 0 || this.names.some((name) => answersTo(found, name));
  }

  /** The names asked for that none of some Applications has. */
  missing(known: Found[]): string[] {
    return this.names.filter((name) => !known.some((found) => answersTo(found, name)));
  }

  /** Whether an Application, or any set, has to be expanded: for its own sake, or because one asked for may be inside. */
  needs(found: Found | undefined, known: Found[]): boolean {
    // Among roots that a search has found, any may turn out to be declared by another, in another form.
    if (!this.options.root) return true;
    return (found ? this.isSelected(found) : this.names.length === 0) || this.missing(known).length > 0;
  }

  /** The Applications asked for. A name that none has is an error, which names the failures that may have hidden it. */
  select({ applications, sets }: Expansion): Found[] {
    const missing = this.missing(applications);
    if (missing.length === 0) return applications.filter((found) => this.isSelected(found));
    const failures = [
      ...applications.flatMap(({ instance, error }) => (error ? `${instance} did not render: ${error}` : [])),
      ...sets.flatMap(({ name, error, notEvaluated = error }) =>
        notEvaluated ? `the ApplicationSet ${name} gave none: ${notEvaluated}` : [],
      ),
    ];
    throw new Failure("invalid", [`no Application is named ${missing.join(" or ")}`, ...failures].join("\n  "));
  }
}

function answersTo({ manifest: { metadata } }: Found, name: string): boolean {
  return name === metadata.name || name === `${metadata.namespace}/${metadata.name}`;
}

export function nameOf({ manifest }: Found): string {
  return manifest.metadata.name ?? "";
}

/** Says what is amiss with some ApplicationSets, and whether all of them are sound. */
export function reportSets(sets: FoundSet[]): boolean {
  for (const { name, warnings, gaps, notEvaluated, error } of sets) {
    for (const warning of [...warnings, ...gaps]) sayWarning(`ApplicationSet ${name}: ${warning}`);
    if (notEvaluated) sayWarning(`ApplicationSet ${name}: not evaluated: ${notEvaluated}`);
    if (error) sayError(`ApplicationSet ${name}: ${error}`);
  }
  return !sets.some(({ error }) => error);
}

export function setAsJson({ name, parent, warnings, gaps, notEvaluated, error }: FoundSet): object {
  return { name, parent: parent && nameOf(parent), warnings: [...warnings, ...gaps], notEvaluated, error };
}
