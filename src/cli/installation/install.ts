import { equal } from "../../base/json.ts";
import { readManifests } from "../../base/manifests/index.ts";
import { describe, type KubeObject, listAt, refOf, stringAt, without } from "../../base/objects/index.ts";
import type { KubeClient } from "../../kube/index.ts";
import { Catalog } from "../../live/index.ts";
import { withClient } from "../connection.ts";
import { EXIT } from "../exit.ts";
import type { InstallOptions } from "../options.ts";
import { print, printable, say } from "../terminal.ts";
import { isConfined, renderChart } from "./chart.ts";
import { installedParts, type Part, removeParts } from "./parts.ts";

const MANAGER = "bowline-install";

export async function installCommand(options: InstallOptions & { print?: boolean }): Promise<number> {
  if (options.print) print((await renderChart(options)).trimEnd());
  else await withClient(options, (client) => install(client, options));
  return EXIT.ok;
}

export async function install(client: KubeClient, options: InstallOptions): Promise<void> {
  const { namespace, profile } = options;
  const { manifests } = readManifests(await renderChart(options), "bowline's chart", { others: "refuse" });
  const applied = await applyBeside(
    [...(isConfined(profile) ? [] : [namespaceNamed(namespace)]), ...manifests.map(({ object }) => object)],
    client,
    namespace,
  );
  // A narrower profile must not keep the rights of the one before.
  const isLeftOver = ({ object: { metadata } }: Part): boolean =>
    !applied.includes(metadata.uid) &&
    listAt(metadata, "managedFields").some((entry) => stringAt(entry, "manager") === MANAGER);
  await removeParts((await installedParts(client, namespace)).filter(isLeftOver), client);
  if (isConfined(profile))
    say("This profile has no CRDs. A cluster's admin installs them with `bowline crds | bowline apply -f -`.");
}

export function namespaceNamed(name: string): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name } };
}

/** Applies objects under a manager of their own, so that what others have put into them, such as Argo CD's settings, stays. Returns their uids. */
export async function applyBeside(
  objects: KubeObject[],
  client: KubeClient,
  namespace: string,
  fieldManager = MANAGER,
): Promise<(string | undefined)[]> {
  const uids: (string | undefined)[] = [];
  const catalog = new Catalog(client, () => {});
  try {
    for (const object of objects) {
      const resource = await catalog.served(object);
      const ref = { ...refOf(object), namespace: resource.namespaced ? object.metadata.namespace || namespace : "" };
      const address = { resource, ...ref };
      const before = await client.get(address);
      const after = await client.apply(address, object, { fieldManager });
      uids.push(after.metadata.uid);
      const outcome = !before ? "created" : equal(meaningOf(before), meaningOf(after)) ? "unchanged" : "configured";
      print(printable(`${describe(ref)} ${outcome}`));
    }
    return uids;
  } finally {
    catalog.close();
  }
}

function meaningOf(object: KubeObject): KubeObject {
  return without(object, [["status"], ["metadata", "resourceVersion"], ["metadata", "managedFields"]]);
}
