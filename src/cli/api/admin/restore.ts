import { Failure } from "../../../base/errors.ts";
import { equal } from "../../../base/json.ts";
import {
  describe,
  type KubeObject,
  keyOf,
  kindKey,
  matchesSelector,
  parseSelector,
  refOf,
  stringAt,
  withMetadata,
  without,
  withValue,
} from "../../../base/objects/index.ts";
import { redactSecrets } from "../../../base/redact.ts";
import { count } from "../../../base/text.ts";
import { APPLICATION_SETS, APPLICATIONS } from "../../../controllers/index.ts";
import { core, hasStatus, ignoreMissing, type KubeClient, type Resource } from "../../../kube/index.ts";
import { readInputs } from "../../inputs.ts";
import { print, printable } from "../../terminal.ts";
import { command } from "../command.ts";
import { text, toggle, type ValuesOf } from "../flags.ts";
import { BACKED_UP, backedUp, NAMESPACE_FLAGS, portable, type Scope, scopeOf } from "./backup.ts";
import { CLUSTER, withCluster } from "./cluster.ts";

const FLAGS = {
  ...CLUSTER,
  ...NAMESPACE_FLAGS,
  "dry-run": toggle("say what would happen, and change nothing"),
  prune: toggle("delete the Secrets, projects, Applications and sets that the backup lacks; their workloads stay"),
  "stop-operation": toggle("drop the syncs that were under way"),
  "ignore-tracking": toggle("keep the tracking annotation of an object that has one"),
  "override-on-conflict": toggle("write again if someone else was first"),
  "skip-resources-with-label": text("leave alone what has this KEY=VALUE"),
  verbose: toggle("name what is unchanged too"),
};

type Flags = ValuesOf<typeof FLAGS>;

const TRACKING = ["metadata", "annotations", "argocd.argoproj.io/tracking-id"];

export const importCommand = command({
  name: "import",
  summary: "restore a backup from a file, or - for standard input",
  args: "SOURCE",
  flags: FLAGS,
  run: ({ args: [source = ""], flags, globals, confirm }) =>
    withCluster({ flags, globals }, async (client, namespace) => {
      const objects = await objectsIn(source, namespace);
      const scope = await scopeOf(client, namespace, flags);
      const skipped = flags["skip-resources-with-label"];
      const counts = ({ metadata }: KubeObject): boolean =>
        !skipped || !matchesSelector(parseSelector(skipped), metadata.labels);
      const tell = (object: KubeObject, outcome: string): void => {
        if (outcome !== "unchanged" || flags.verbose)
          print(printable(`${describe(refOf(object))} ${outcome}${flags["dry-run"] ? " (dry run)" : ""}`));
      };
      const pruneIfAsked = async (live: KubeObject, resource: Resource): Promise<string> => {
        if (flags.prune && flags["dry-run"]) return "pruned";
        if (!flags.prune || !(await confirm(`Are you sure you want to prune ${describe(refOf(live))}?`)))
          return "needs pruning";
        await prune(live, resource, client);
        return "pruned";
      };
      let outside = 0;
      for (const [resource, object] of BACKED_UP.flatMap((each) =>
        objects
          .filter(({ kind }) => kind === each.kind)
          .filter(counts)
          .map((object) => [each, object] as const),
      )) {
        const isAdmitted = scope.admits(resource, object.metadata.namespace ?? "");
        if (!isAdmitted) outside++;
        tell(
          object,
          isAdmitted ? await restore(object, resource, client, flags) : "skipped, as its namespace is not allowed",
        );
      }
      for (const [resource, live] of (await absentFrom(objects, scope)).filter(([, each]) => counts(each)))
        tell(live, await pruneIfAsked(live, resource));
      if (outside > 0)
        throw new Failure(
          "refused",
          `${count(outside, "object")} not restored: see --application-namespaces and --applicationset-namespaces`,
        );
    }),
});

/** Last kind first: a set would make its Applications again, and a project waits for its own. */
async function absentFrom(backup: KubeObject[], scope: Scope): Promise<(readonly [Resource, KubeObject])[]> {
  const kept = new Set(backup.map(keyOf));
  const lists = BACKED_UP.filter((resource) => resource !== core.configMaps).map(async (resource) =>
    (await backedUp(resource, scope)).filter((live) => !kept.has(keyOf(live))).map((live) => [resource, live] as const),
  );
  return (await Promise.all(lists)).flat().reverse();
}

/** All of it is read before anything is written. */
async function objectsIn(source: string, home: string): Promise<KubeObject[]> {
  const manifests = await readInputs([source], { inFolders: "chatter" });
  if (manifests.length === 0) throw new Failure("invalid", `${source}: the backup is empty`);
  return manifests.map(({ object, origin }) => {
    if (!BACKED_UP.some((resource) => kindKey(resource) === kindKey(refOf(object))))
      throw new Failure("invalid", `${origin}: a backup holds no ${object.kind}`);
    return withMetadata(portable(object, ""), { namespace: object.metadata.namespace || home });
  });
}

async function restore(object: KubeObject, resource: Resource, client: KubeClient, flags: Flags): Promise<string> {
  const address = { resource, namespace: object.metadata.namespace, name: object.metadata.name };
  const options = { dryRun: flags["dry-run"] };
  const wanted = flags["stop-operation"] ? without(object, [["operation"], ["status", "operationState"]]) : object;
  const live = await client.get(address);
  const hidden = (error: unknown): never => {
    if (error instanceof Failure) error.message = redactSecrets(error.message, [object, live]);
    throw error;
  };
  if (!live) return client.create(address, wanted, options).then(() => "created", hidden);

  // What is under way in the cluster is newer than what was in the backup.
  const { labels, annotations, finalizers } = wanted.metadata;
  const { spec, data, stringData } = wanted;
  const restored = { ...withMetadata(live, { labels, annotations, finalizers }), spec, data, stringData };
  const tracking = flags["ignore-tracking"] && stringAt(live, ...TRACKING);
  const next = tracking ? withValue(restored, TRACKING, tracking) : restored;
  if (equal(next, live)) return "unchanged";
  return client.update(address, next, options).then(
    () => "updated",
    (error) =>
      hasStatus(error, 409) && flags["override-on-conflict"] ? restore(object, resource, client, flags) : hidden(error),
  );
}

/** With its finalizer, or by its set, an Application would take its workloads with it. */
async function prune(live: KubeObject, resource: Resource, client: KubeClient, tries = 10): Promise<void> {
  const { namespace, name = "", uid } = live.metadata;
  const address = { resource, namespace, name };
  if (resource !== APPLICATIONS)
    return void (await client.delete(address, {
      uid,
      propagation: resource === APPLICATION_SETS ? "Orphan" : undefined,
    }));
  try {
    const { metadata } = await client.patch(address, { type: "merge", body: { metadata: { finalizers: null } } });
    // A set may put the finalizer back at any moment.
    await client.delete(address, { uid, resourceVersion: metadata.resourceVersion });
  } catch (error) {
    if (hasStatus(error, 409) && tries > 1) return prune(live, resource, client, tries - 1);
    ignoreMissing(error);
  }
}
