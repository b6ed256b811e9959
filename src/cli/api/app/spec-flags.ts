import type { Json, JsonObject } from "../../../base/json.ts";
import { listAt, stringAt, stringMapAt, valueAt, without, withValue } from "../../../base/objects/index.ts";
import type { ApplicationSpec, Source } from "../../../model/index.ts";
import { type Flag, type Flags, Misuse, repeated, text, toggle, whole } from "../command.ts";
import { textFrom } from "../files.ts";
import { mapIn, merged, pairIn } from "../values.ts";

/** A flag, the field that it sets, and what it makes of its value and the field's old one. */
type Setter = {
  flag: Flag<unknown>;
  path: string;
  make?: (value: never, old: Json | undefined, flag: string) => Json | Promise<Json>;
};

const sets = <Value>(
  flag: Flag<Value>,
  path: string,
  make?: (value: Value, old: Json | undefined, flag: string) => Json | Promise<Json>,
): Setter => ({ flag, path, make });

/** Items of `name=value` take the place of those with the same name. */
const named =
  (item: (name: string, value: string) => JsonObject) =>
  (texts: string[], old: Json | undefined, flag: string): Json =>
    merged(
      listAt(old),
      texts.map((each) => item(...pairIn(each, flag))),
      (each) => stringAt(each, "name"),
    );

const plain = named((name, value) => ({ name, value }));
const code = named((name, value) => ({ name, value, code: true }));
const mapped = (texts: string[], old: Json | undefined, flag: string): Json => ({
  ...stringMapAt(old),
  ...mapIn(texts, flag),
});

/** `old=new:tag`, `name:tag` or `name@digest`. */
export const imageName = (image: Json): string =>
  String(image)
    .split("=")[0]
    ?.replace(/@.*|:[^/]*$/, "") ?? "";

const OF_SOURCE: Record<string, Setter> = {
  repo: sets(text("the repository"), "repoURL"),
  path: sets(text("the folder in it"), "path"),
  "helm-chart": sets(text("the chart in it"), "chart"),
  revision: sets(text("the branch, tag, commit or version to follow"), "targetRevision"),
  "tag-prefix": sets(text("what the tags of versions start with"), "tagPrefix"),
  ref: sets(text("a name by which other sources read its files"), "ref"),
  "source-name": sets(text("the source's name"), "name"),

  "directory-recurse": sets(toggle("read the folders below too"), "directory.recurse"),
  "directory-include": sets(text("read only the files that match this glob"), "directory.include"),
  "directory-exclude": sets(text("leave out those that match this one"), "directory.exclude"),
  "jsonnet-tla-str": sets(repeated("a top-level argument, as name=text"), "directory.jsonnet.tlas", plain),
  "jsonnet-tla-code": sets(repeated("the same, as name=code"), "directory.jsonnet.tlas", code),
  "jsonnet-ext-var-str": sets(repeated("an external variable, as name=text"), "directory.jsonnet.extVars", plain),
  "jsonnet-ext-var-code": sets(repeated("the same, as name=code"), "directory.jsonnet.extVars", code),
  "jsonnet-libs": sets(repeated("a folder of libraries"), "directory.jsonnet.libs", (libs, old) =>
    merged(listAt(old), libs, String),
  ),

  "release-name": sets(text("Helm's release name"), "helm.releaseName"),
  values: sets(repeated("a value file; together they replace the list"), "helm.valueFiles"),
  "values-literal-file": sets(text("a file or URL whose values are copied into the spec"), "helm.values", textFrom),
  "ignore-missing-value-files": sets(toggle("pass over a value file that is absent"), "helm.ignoreMissingValueFiles"),
  parameter: sets(repeated("the same as --helm-set", { short: "p" }), "helm.parameters", plain),
  "helm-set": sets(repeated("a value, as name=value"), "helm.parameters", plain),
  "helm-set-string": sets(
    repeated("the same, always a string"),
    "helm.parameters",
    named((name, value) => ({ name, value, forceString: true })),
  ),
  "helm-set-file": sets(
    repeated("a value from a file, as name=path"),
    "helm.fileParameters",
    named((name, path) => ({ name, path })),
  ),
  "helm-version": sets(text("Helm's major version"), "helm.version"),
  "helm-namespace": sets(text("the namespace to render for"), "helm.namespace"),
  "helm-kube-version": sets(text("the Kubernetes version to render for"), "helm.kubeVersion"),
  "helm-api-versions": sets(repeated("an API version to render for"), "helm.apiVersions"),
  "helm-pass-credentials": sets(toggle("send the repository's credentials to other hosts too"), "helm.passCredentials"),
  "helm-skip-crds": sets(toggle("leave out the chart's CRDs"), "helm.skipCrds"),
  "helm-skip-tests": sets(toggle("leave out its tests"), "helm.skipTests"),
  "helm-skip-schema-validation": sets(
    toggle("do not check the values against its schema"),
    "helm.skipSchemaValidation",
  ),

  nameprefix: sets(text("Kustomize's name prefix"), "kustomize.namePrefix"),
  namesuffix: sets(text("Kustomize's name suffix"), "kustomize.nameSuffix"),
  "kustomize-namespace": sets(text("Kustomize's namespace"), "kustomize.namespace"),
  "kustomize-version": sets(text("which of the configured Kustomizes to run"), "kustomize.version"),
  "kustomize-image": sets(repeated("an image, as name:tag or old=new:tag"), "kustomize.images", (images, old) =>
    merged(listAt(old), images, imageName),
  ),
  "kustomize-replica": sets(
    repeated("a count, as name=3"),
    "kustomize.replicas",
    named((name, count) => ({ name, count: /^\d+$/.test(count) ? Number(count) : count })),
  ),
  "kustomize-common-label": sets(repeated("a label for every object, as key=value"), "kustomize.commonLabels", mapped),
  "kustomize-common-annotation": sets(
    repeated("an annotation for every object"),
    "kustomize.commonAnnotations",
    mapped,
  ),
  "kustomize-force-common-label": sets(
    toggle("let those labels replace the kustomization's"),
    "kustomize.forceCommonLabels",
  ),
  "kustomize-force-common-annotation": sets(toggle("the same for annotations"), "kustomize.forceCommonAnnotations"),
  "kustomize-label-without-selector": sets(
    toggle("keep those labels out of selectors"),
    "kustomize.labelWithoutSelector",
  ),
  "kustomize-label-include-templates": sets(toggle("and yet put them in templates"), "kustomize.labelIncludeTemplates"),
  "kustomize-kube-version": sets(text("the Kubernetes version for its charts"), "kustomize.kubeVersion"),
  "kustomize-api-versions": sets(repeated("an API version for its charts"), "kustomize.apiVersions"),
  "ignore-missing-components": sets(
    toggle("pass over a component that is absent"),
    "kustomize.ignoreMissingComponents",
  ),

  "config-management-plugin": sets(text("the plugin that renders it"), "plugin.name"),
  "plugin-env": sets(repeated("a variable for the plugin, as name=value"), "plugin.env", plain),
};

/** `!Name=value` takes an option away. */
function syncOptions(options: string[], old: Json | undefined): Json {
  const removed = options.filter((each) => each.startsWith("!")).map((each) => each.slice(1));
  return merged(
    listAt(old),
    options.filter((each) => !each.startsWith("!")),
    String,
  ).filter((each) => !removed.includes(String(each)));
}

const OF_SPEC: Record<string, Setter> = {
  project: sets(text("the project"), "project"),
  "dest-server": sets(text("the cluster, by its address"), "destination.server"),
  "dest-name": sets(text("the cluster, by its name"), "destination.name"),
  "dest-namespace": sets(text("the namespace of objects that name none"), "destination.namespace"),
  "revision-history-limit": sets(whole("how many syncs to remember", { usual: 10 }), "revisionHistoryLimit"),
  "sync-policy": sets(
    text("who starts a sync", { choices: ["manual", "none", "automated", "auto", "automatic"] }),
    "syncPolicy.automated",
    (policy, old) => (policy.startsWith("auto") ? without(old ?? {}, [["enabled"]]) : null),
  ),
  "auto-prune": sets(toggle("let an automated sync prune"), "syncPolicy.automated.prune"),
  "self-heal": sets(toggle("let it undo changes in the cluster"), "syncPolicy.automated.selfHeal"),
  "allow-empty": sets(toggle("let it prune everything"), "syncPolicy.automated.allowEmpty"),
  "sync-option": sets(
    repeated("a sync option, such as Prune=false; with ! before it, one to remove"),
    "syncPolicy.syncOptions",
    syncOptions,
  ),
  "sync-retry-limit": sets(whole("how often to retry a failed sync"), "syncPolicy.retry.limit"),
  "sync-retry-backoff-duration": sets(
    text("the first pause before a retry", { usual: "5s" }),
    "syncPolicy.retry.backoff.duration",
  ),
  "sync-retry-backoff-max-duration": sets(
    text("the longest", { usual: "3m0s" }),
    "syncPolicy.retry.backoff.maxDuration",
  ),
  "sync-retry-backoff-factor": sets(whole("by how much it grows", { usual: 2 }), "syncPolicy.retry.backoff.factor"),
  "sync-retry-refresh": sets(toggle("retry at the newest revision"), "syncPolicy.retry.refresh"),
  "dry-source-repo": sets(
    text("a hydrator's repository; it is stored, and nothing is hydrated"),
    "sourceHydrator.drySource.repoURL",
  ),
  "dry-source-path": sets(text("its path"), "sourceHydrator.drySource.path"),
  "dry-source-revision": sets(text("its revision"), "sourceHydrator.drySource.targetRevision"),
  "sync-source-branch": sets(text("the branch that is synced from"), "sourceHydrator.syncSource.targetBranch"),
  "sync-source-path": sets(text("the path there"), "sourceHydrator.syncSource.path"),
  "hydrate-to-branch": sets(text("the branch that is hydrated to"), "sourceHydrator.hydrateTo.targetBranch"),
};

export const SPEC_FLAGS: Flags = Object.fromEntries(
  Object.entries({ ...OF_SOURCE, ...OF_SPEC }).map(([name, { flag }]) => [name, flag]),
);

type Written = { flags: Record<string, unknown>; given(name: string): boolean };

async function applied<Target extends JsonObject>(
  target: Target,
  setters: Record<string, Setter>,
  { flags, given }: Written,
): Promise<Target> {
  let result = target;
  for (const [name, { path, make }] of Object.entries(setters).filter(([each]) => given(each))) {
    const steps = path.split(".");
    const value = make ? await make(flags[name] as never, valueAt(result, ...steps), name) : (flags[name] as Json);
    result = value === null ? without(result, [steps]) : withValue(result, steps, value);
  }
  return result;
}

/** A spec with what the written flags say. Those about a source are for the one at `index`. */
export async function withFlags(spec: ApplicationSpec, index: number, written: Written): Promise<ApplicationSpec> {
  const { given, flags } = written;
  const needsAutomation = ["auto-prune", "self-heal", "allow-empty"].find(given);
  const isAutomated = given("sync-policy")
    ? String(flags["sync-policy"]).startsWith("auto")
    : spec.syncPolicy?.automated;
  if (needsAutomation && !isAutomated) throw new Misuse(`--${needsAutomation} needs --sync-policy automated`);
  // A cluster has an address or a name, and not both.
  const other =
    given("dest-server") === given("dest-name") ? [] : [["destination", given("dest-name") ? "server" : "name"]];
  const next = await applied(without(spec, other), OF_SPEC, written);
  if (!setsSource(given)) return next;
  const path = spec.sources?.length ? ["sources", index] : ["source"];
  const old = (valueAt(spec, ...path) ?? { repoURL: "" }) as Source;
  // The map would win over the text.
  const source = given("values-literal-file") ? without(old, [["helm", "valuesObject"]]) : old;
  return withValue(next, path, await applied(source, OF_SOURCE, written));
}

export function setsSource(given: Written["given"]): boolean {
  return Object.keys(OF_SOURCE).some(given);
}
