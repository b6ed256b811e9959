import { messageOf } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { type KubeObject, kindKey, listAt, type Path, refOf, valueAt, without } from "../base/objects/index.ts";
import { isAtMost } from "../diff/index.ts";
import { hasStatus } from "../kube/index.ts";
import { addressOf } from "../live/index.ts";
import type { Write } from "./job.ts";
import { exceededQuota } from "./refusals.ts";

/**
 * Throws what would keep the target from being created once `live` has gone, so that nothing is deleted for a manifest
 * that is then refused. The server validates a new object, and asks its quotas, before it notices the old one.
 */
export async function checkSuccessor({ client, resource, target }: Write, live: KubeObject): Promise<void> {
  const refusalOf = (object: KubeObject): Promise<unknown> =>
    client.create(addressOf(resource, target.ref), withoutPlacesOf(live, object), { dryRun: true }).then(
      () => undefined,
      (error) => (hasStatus(error, 409) ? undefined : error),
    );
  const refusal = await refusalOf(target.object);
  if (!refusal) return;
  const quota = exceededQuota(refusal);
  if (!quota?.every(({ used, limit }) => isAtMost(used, limit))) throw refusal;
  // The old object's going makes room if it takes just what the new one asks for, as it must in a count of objects.
  if (quota.every(({ name }) => name.startsWith("count/"))) return;
  const ofOld = await refusalOf(without(live, [["metadata", "resourceVersion"], ["status"]]));
  if (!ofOld || messageOf(ofOld) !== messageOf(refusal)) throw refusal;
}

/** A Service without the addresses and node ports that `holder` has. The server would look no further than those. */
function withoutPlacesOf(holder: KubeObject, object: KubeObject): KubeObject {
  if (kindKey(refOf(object)) !== "/Service") return object;
  const held = placesIn(holder).flatMap((path) => valueAt(holder, ...path) ?? []);
  const isHeld = (path: Path): boolean =>
    [valueAt(object, ...path)].flat().some((place) => place !== "None" && held.some((each) => each === place));
  return without(object, placesIn(object).filter(isHeld));
}

function placesIn({ spec }: KubeObject): Path[] {
  const ports = listAt(spec, "ports");
  const firstWith = (nodePort: Json | undefined) => ports.find((each) => valueAt(each, "nodePort") === nodePort);
  // Protocols of one port may share a node port. Any other second use stays, for the server to refuse.
  const isFirstUse = (port: Json): boolean =>
    valueAt(firstWith(valueAt(port, "nodePort")), "port") === valueAt(port, "port");
  return [
    ...["clusterIP", "clusterIPs", "healthCheckNodePort"].map((name) => ["spec", name]),
    ...ports.flatMap((port, i) => (isFirstUse(port) ? [["spec", "ports", i, "nodePort"]] : [])),
  ];
}
