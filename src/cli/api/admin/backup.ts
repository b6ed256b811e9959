import { writeFile } from "node:fs/promises";
import { codeOf, Failure } from "../../../base/errors.ts";
import { type KubeObject, stringMapAt } from "../../../base/objects/index.ts";
import { matchesPattern } from "../../../base/regexp.ts";
import { commaList } from "../../../base/text.ts";
import { stringifyYaml } from "../../../base/yaml/index.ts";
import { APPLICATION_SETS, APPLICATIONS, PROJECTS } from "../../../controllers/index.ts";
import { core, type KubeClient, type Resource } from "../../../kube/index.ts";
import { PARAMS_NAME, SECRET_NAME, SECRET_TYPE_LABEL } from "../../../settings/index.ts";
import { print } from "../../terminal.ts";
import { command } from "../command.ts";
import { list, text, type ValuesOf } from "../flags.ts";
import { CLUSTER, withCluster } from "./cluster.ts";

// Argo CD's backup: a stream of YAML documents with its settings, Secrets, projects, Applications and sets.

const CONFIG_MAPS = ["argocd-cm", "argocd-rbac-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"];

/** In the order in which they depend on each other. */
export const BACKED_UP = [core.configMaps, core.secrets, PROJECTS, APPLICATIONS, APPLICATION_SETS];

export const NAMESPACE_FLAGS = {
  "application-namespaces": list(
    "patterns of other namespaces with Applications (default: as argocd-cmd-params-cm says)",
  ),
  "applicationset-namespaces": list("the same for ApplicationSets"),
};

export type Scope = {
  client: KubeClient;
  namespace: string;
  others(resource: Resource): string[];
  admits(resource: Resource, namespace: string): boolean;
};

export async function scopeOf(
  client: KubeClient,
  namespace: string,
  flags: ValuesOf<typeof NAMESPACE_FLAGS>,
): Promise<Scope> {
  const params = stringMapAt(await client.get({ resource: core.configMaps, namespace, name: PARAMS_NAME }), "data");
  const others = (resource: Resource): string[] => {
    const given = (flag: string[], key: string): string[] => (flag.length > 0 ? flag : commaList(params[key]));
    if (resource === APPLICATIONS) return given(flags["application-namespaces"], "application.namespaces");
    return resource === APPLICATION_SETS
      ? given(flags["applicationset-namespaces"], "applicationsetcontroller.namespaces")
      : [];
  };
  const admits: Scope["admits"] = (resource, where) =>
    where === namespace || others(resource).some((pattern) => matchesPattern(pattern, where));
  return { client, namespace, others, admits };
}

/** The live objects of one kind that a backup holds. */
export async function backedUp(resource: Resource, scope: Scope): Promise<KubeObject[]> {
  const all = await scope.client.list({
    resource,
    namespace: scope.others(resource).length > 0 ? undefined : scope.namespace,
  });
  return all.filter(({ metadata: { name = "", namespace = "", labels = {}, annotations = {} } }) => {
    if (resource === core.configMaps) return CONFIG_MAPS.includes(name);
    if (resource !== core.secrets) return scope.admits(resource, namespace);
    return name === SECRET_NAME || SECRET_TYPE_LABEL in labels || annotations["managed-by"] === "argocd.argoproj.io";
  });
}

/** Without what belongs to one cluster. */
export function portable(object: KubeObject, home: string): KubeObject {
  const { name, namespace, labels, annotations, finalizers } = object.metadata;
  return {
    ...object,
    metadata: { name, namespace: namespace === home ? undefined : namespace, labels, annotations, finalizers },
  };
}

export const exportCommand = command({
  name: "export",
  summary: "write a backup of the installation, which holds its Secrets",
  flags: { ...CLUSTER, ...NAMESPACE_FLAGS, out: text("the file to write", { short: "o", usual: "-" }) },
  run: ({ flags, globals }) =>
    withCluster({ flags, globals }, async (client, namespace) => {
      const scope = await scopeOf(client, namespace, flags);
      const objects = (await Promise.all(BACKED_UP.map((resource) => backedUp(resource, scope)))).flat();
      if (objects.length === 0) throw new Failure("invalid", `there is no installation in the namespace ${namespace}`);
      const backup = `${objects.map((object) => stringifyYaml(portable(object, namespace))).join("---\n")}---`;
      if (flags.out === "-") return print(backup);
      await writeFile(flags.out, `${backup}\n`, { mode: 0o600 }).catch((error) => {
        throw new Failure("invalid", `cannot write ${flags.out} (${codeOf(error)})`);
      });
    }),
});
