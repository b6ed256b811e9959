import { Failure } from "../base/errors.ts";
import { sameRepository } from "../base/repository.ts";
import { witnessed } from "../base/telemetry.ts";
import { commaList } from "../base/text.ts";
import { type Application, type Source, sourcesOf } from "../model/index.ts";
import {
  builtInCapabilities,
  type Details,
  isFromGit,
  Renderer,
  type RendererOptions,
  type Rendering,
  type RenderRequest,
  type RenderSettings,
} from "../render/index.ts";
import type { Settings } from "../settings/index.ts";
import { Repositories, type RepositoriesOptions, type Tree } from "../sources/index.ts";

export type EngineOptions = RepositoriesOptions &
  Pick<RendererOptions, "plugins" | "sidecars" | "toolPlugins"> & {
    /** The control plane's namespace. */
    namespace: string;
    /** Whether a missing program may be fetched. */
    download: boolean;
    /** An engine whose render caches to share. */
    beside?: Engine;
    onProgress?: (message: string) => void;
  };

/** What all Applications share, whichever cluster they are for. */
export type Engine = {
  namespace: string;
  repositories: Repositories;
  renderer: Renderer;
  close: () => Promise<void>;
};

export function createEngine(options: EngineOptions): Engine {
  const repositories = new Repositories(options);
  const renderer = new Renderer({ ...options, repositories, beside: options.beside?.renderer });
  return { namespace: options.namespace, repositories, renderer, close: () => repositories.close() };
}

/** Which sources to render, if not the Application's own at their newest. */
export type RenderChoice = {
  sources?: Source[];
  revisions?: (string | undefined)[];
  trees?: RenderRequest["trees"];
  /** Manifests to take in place of any source. */
  manifests?: string[];
  /** The revisions are the choice of someone who may only read. */
  isUnvetted?: boolean;
  resolvedSince?: number;
  hard?: boolean;
};

/** What decides how sources are read. */
type Reader = Pick<RenderRequest, "access" | "signers"> & { engine: Engine; settings: Settings };

export async function render(
  application: Application,
  reader: Reader & Pick<RenderRequest, "capabilities" | "surroundings">,
  choice: RenderChoice = {},
): Promise<Rendering> {
  const { capabilities, surroundings } = reader;
  const request = { ...requestFor(application, reader, choice), capabilities, surroundings };
  return witnessed({ name: "render", attributes: { name: application.metadata.name } }, () =>
    reader.engine.renderer.render(request),
  );
}

/** The commit or the version that each source is at, with nothing rendered. */
export function resolveRevisions(application: Application, reader: Reader, choice: RenderChoice): Promise<string[]> {
  return reader.engine.renderer.revisions(requestFor(application, reader, choice));
}

function requestFor(
  application: Application,
  { engine, settings, access, signers }: Reader,
  choice: RenderChoice,
): Omit<RenderRequest, "capabilities"> {
  const sources = choice.sources ?? sourcesOf(application.spec);
  const controlPlaneNamespace = engine.namespace;
  return {
    ...choice,
    application,
    sources,
    controlPlaneNamespace,
    access,
    signers,
    settings: renderSettings(settings),
  };
}

/** Manifests that a user sends are signed by nobody. */
export function checkUnsignedAllowed(sources: Source[], { signers }: Pick<Reader, "signers">): void {
  if (sources.some((source) => isFromGit(source) && signers?.(source.repoURL)))
    throw new Failure("refused", "the project demands signed commits, so local manifests cannot be synced");
}

/** A user's files stand in for the repository of the first source that is no chart, wherever a source names that. */
export function standIns(sources: Source[], tree: Tree): RenderRequest["trees"] {
  const own = sources.find(({ chart }) => !chart)?.repoURL;
  return sources.map(({ repoURL }, i) => ((own ? sameRepository(repoURL, own) : i === 0) ? tree : undefined));
}

/** What a form shows of a source. A kustomization has to be built for its images. */
export async function inspect(
  source: Source,
  reader: Reader,
): Promise<Partial<Details> & Pick<Rendering, "manifests">> {
  const spec = { project: "", source, destination: {} };
  const application = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "preview" }, spec };
  const request = {
    ...requestFor(application, reader, { resolvedSince: Date.now() }),
    capabilities: builtInCapabilities(),
  };
  const { renderer } = reader.engine;
  const [details] = await renderer.inspect(request);
  return { ...details, manifests: details?.type === "Kustomize" ? (await renderer.render(request)).manifests : [] };
}

function renderSettings({ values }: Settings): RenderSettings {
  const kustomizeVersions = Object.keys(values.data).flatMap((key) => {
    const name = /^kustomize\.(?:path|version)\.(.+)$/.exec(key)?.[1];
    const path = name && (values.text(`kustomize.path.${name}`) ?? values.text(key));
    return name && path ? [[name, { path, buildOptions: values.text(`kustomize.buildOptions.${name}`) }] as const] : [];
  });
  return {
    helm: values.choice("bowline.helm.version", ["4", "3"]) === "3" ? "helm3" : "helm",
    kustomizeBuildOptions: values.text("kustomize.buildOptions"),
    kustomizeVersions: new Map(kustomizeVersions),
    disabled: (["helm", "kustomize", "jsonnet"] as const).filter((tool) => values.flag(`${tool}.enable`) === false),
    noShortcuts: values.flag("bowline.render.shortcuts") === false,
    toolVariables: commaList(values.text("bowline.tools.env")),
    valuesFileSchemes:
      "helm.valuesFileSchemes" in values.data ? commaList(values.text("helm.valuesFileSchemes")) : undefined,
  };
}
