import { stringifyJson } from "../../base/json.ts";
import { unique } from "../../base/lists.ts";
import { type KubeObject, keyOf, listAt, refIn, refKey, stringAt, valueAt } from "../../base/objects/index.ts";
import type { Overview } from "../../controllers/index.ts";
import { apps } from "../../kube/index.ts";
import { type Application, IN_CLUSTER } from "../../model/index.ts";
import { PART_OF_SELECTOR } from "../../settings/index.ts";
import { INSTALLATION_LABEL } from "./chart.ts";

/** The Deployments and the StatefulSet of Argo CD itself. */
export async function argoWorkloads({ client, namespace }: Overview): Promise<KubeObject[]> {
  const labelSelector = `${PART_OF_SELECTOR},!${INSTALLATION_LABEL}`;
  const lists = [apps.statefulSets, apps.deployments].map((resource) =>
    client.list({ resource, namespace, labelSelector }),
  );
  return (await Promise.all(lists)).flat();
}

export function sidecarsIn(workloads: KubeObject[]): string[] {
  return workloads
    .flatMap((workload) => listAt(workload, "spec", "template", "spec", "containers"))
    .filter((container) =>
      stringifyJson([valueAt(container, "command"), valueAt(container, "args")]).includes("argocd-cmp-server"),
    )
    .map((container) => stringAt(container, "name") ?? "");
}

/** The Applications that declare any of these. */
export function installersOf(workloads: KubeObject[], applications: Application[]): Application[] {
  const keys = new Set(workloads.map(keyOf));
  return applications.filter(({ status }) => status?.resources?.some((each) => keys.has(refKey(refIn(each)))));
}

export const SKIP_RECONCILE = "argocd.argoproj.io/skip-reconcile";

/** Whatever installs Argo CD also owns the CRDs and the settings. To delete that would delete every Application. */
export function retirementSteps(workloads: KubeObject[], applications: Application[], overview: Overview): string[] {
  const { namespace } = overview;
  const installers = installersOf(workloads, applications);
  const releases = unique(
    workloads.flatMap(({ metadata }) => metadata.annotations?.["meta.helm.sh/release-name"] ?? []),
  );
  const names = workloads.map(({ kind, metadata }) => `${kind.toLowerCase()}/${metadata.name}`).join(" ");
  const kubectl = `kubectl -n ${namespace}`;
  return [
    `Keep a backup: bowline admin export -n ${namespace} > backup.yaml; ${kubectl} get configmaps,secrets -o yaml > settings.yaml`,
    ...installers.flatMap(stepsToSetAside),
    "Build bowline's image, and push it to your registry as REPOSITORY.",
    `Install bowline, which keeps what the ConfigMaps and Secrets hold, and waits while Argo CD runs: ${installation(overview)}`,
    names
      ? `Once bowline's Pod is ready, stop Argo CD: ${kubectl} scale --replicas=0 ${names}`
      : "Stop Argo CD, of which this namespace has no workload.",
    ...installers.map(
      ({ metadata }) =>
        `When you are content, give ${metadata.name} bowline's chart as its source, with your settings as its values. ` +
        "Read `bowline app diff` for ConfigMaps and Secrets that it would prune, and only then take the annotation off.",
    ),
    ...releases.map(
      (release) =>
        `The Helm release ${release} owns the settings, so never uninstall it. When you are content, have Helm forget it: ` +
        `${kubectl} delete secret -l owner=helm,name=${release}`,
    ),
    ...(names
      ? [`Last, remove Argo CD's workloads, and nothing else of it: ${kubectl} delete --ignore-not-found ${names}`]
      : []),
  ];
}

function stepsToSetAside({ metadata: { name, namespace, ownerReferences = [] } }: Application): string[] {
  return [
    ...ownerReferences
      .filter(({ kind }) => kind === "ApplicationSet")
      .map((set) => `In the ApplicationSet ${set.name}, add ${SKIP_RECONCILE} to spec.preservedFields.annotations.`),
    `The Application ${name} installs Argo CD, and would start it again. Do not delete it. Set it aside: ` +
      `kubectl -n ${namespace} annotate application ${name} ${SKIP_RECONCILE}=true`,
  ];
}

/** With no more rights than Argo CD uses, and with Dex if it has one. */
function installation({ namespace, plane }: Overview): string {
  const { clusters, settings } = plane.configuration;
  const { namespaces = [] } = clusters.all().find(({ server }) => server === IN_CLUSTER.server) ?? {};
  const managed = namespaces.filter((each) => each !== namespace);
  return [
    `bowline install -n ${namespace} --profile ${namespaces.length > 0 ? "namespace" : "full"} --set image.repository=REPOSITORY`,
    ...(managed.length > 0 ? [`--set 'managedNamespaces={${managed}}'`] : []),
    ...(settings.values.text("dex.config") ? ["--set dex.enabled=true"] : []),
  ].join(" ");
}
