import { Failure } from "../base/errors.ts";
import { groupBy } from "../base/lists.ts";
import { type KubeObject, LAST_APPLIED, type ObjectMeta } from "../base/objects/index.ts";
import { withoutFinalSlash } from "../base/repository.ts";
import { commaList } from "../base/text.ts";
import type { Connection } from "../kube/index.ts";
import { type ClusterIdentity, type Destination, IN_CLUSTER, skipsReconcile } from "../model/index.ts";
import { connectionOf } from "./cluster-config.ts";
import { SECRET_TYPE_LABEL, secretsOfType, type TypedSecret } from "./secrets.ts";
import type { Settings } from "./settings.ts";
import { Values } from "./values.ts";

export type ClusterEntry = ClusterIdentity & {
  /** Absent where the control plane's own serves. Reach a cluster through `connectionTo`. */
  connection?: Connection;
  /** The namespaces that bowline keeps to. None means all. */
  namespaces: string[];
  /** Whether cluster-scoped objects are managed even though there are `namespaces`. */
  clusterResources: boolean;
  skipReconcile: boolean;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  /** Whether this is the control plane's own cluster, with no Secret to register it. */
  implicit: boolean;
};

type Registration = { name: string; server: string; labels: Record<string, string>; outcome: ClusterEntry | Failure };

const IMPLICIT: TypedSecret = { metadata: {}, values: new Values(IN_CLUSTER.name, IN_CLUSTER) };

/** The clusters that Applications may deploy to, one for each server. A bad Secret fails only its own cluster. */
export class ClusterList {
  readonly #declared: Registration[];
  readonly #byServer: Map<string, Registration[]>;
  readonly #byName: Map<string, Registration[]>;

  constructor(secrets: KubeObject[], settings: Settings) {
    const enabled = attempt(() => settings.values.flag("cluster.inClusterEnabled") ?? true);
    const register = (secret: TypedSecret): Registration[] => {
      const { name, server } = clusterIdentityIn(secret.values);
      const permit = server === IN_CLUSTER.server ? enabled : true;
      if (!permit) return [];
      const labels = secret.metadata.labels ?? {};
      return [{ name, server, labels, outcome: permit === true ? attempt(() => clusterIn(secret)) : permit }];
    };
    const declared = secretsOfType(secrets, "cluster").flatMap(register);
    const implicit = register(IMPLICIT);
    const nameIsTaken = declared.some(({ name }) => name === IN_CLUSTER.name);
    this.#declared = declared.some(({ server }) => server === IN_CLUSTER.server)
      ? declared
      : [...declared, ...implicit];
    this.#byServer = groupBy(this.#declared, ({ server }) => server);
    this.#byName = groupBy(nameIsTaken ? declared : [...declared, ...implicit], ({ name }) => name);
  }

  /** The cluster of a destination, or undefined if it is not registered. */
  find({ server, name }: Destination): ClusterEntry | undefined {
    if (server && name) throw new Failure("invalid", "spec.destination has both a server and a name; give one");
    if (!server && !name) throw new Failure("invalid", "spec.destination needs a server or a name");
    const found = server ? this.#at(withoutFinalSlash(server)) : this.#named(name ?? "");
    if (found?.outcome instanceof Failure) throw new Failure("invalid", found.outcome.message);
    return found?.outcome;
  }

  /** Every cluster whose Secret is sound. */
  all(): ClusterEntry[] {
    return [...this.#byServer.values()].flatMap(([first]) =>
      !first || first.outcome instanceof Failure ? [] : [first.outcome],
    );
  }

  /** What each Secret says, even one that another for its server goes before, and the cluster that needs none. */
  declared(): ClusterEntry[] {
    return this.#declared.flatMap(({ outcome }) => (outcome instanceof Failure ? [] : [outcome]));
  }

  /** Why each of the Secrets that `declared` leaves out is not sound, with its labels. */
  faults(): { failure: Failure; labels: Record<string, string> }[] {
    return this.#declared.flatMap(({ outcome, labels }) =>
      outcome instanceof Failure ? [{ failure: outcome, labels }] : [],
    );
  }

  #at(server: string): Registration | undefined {
    return this.#byServer.get(server)?.[0];
  }

  #named(name: string): Registration | undefined {
    const [first, ...others] = this.#byName.get(name) ?? [];
    if (others.some(({ server }) => server !== first?.server)) {
      throw new Failure("invalid", `several clusters are named "${name}"; rename one, or give spec.destination.server`);
    }
    return first?.server ? this.#at(first.server) : first;
  }
}

/** How to reach a cluster. A Secret for the control plane's own cluster may change who bowline is there, and no more. */
export function connectionTo({ server, connection }: ClusterEntry, own: Connection): Connection {
  if (!connection || server !== IN_CLUSTER.server) return connection ?? own;
  const { ca, insecure, serverName, proxyUrl } = own;
  return { ...connection, server: own.server, ca, insecure, serverName, proxyUrl };
}

export function clusterIdentityIn(values: Values): ClusterIdentity {
  return { name: values.text("name") ?? "", server: withoutFinalSlash(values.text("server") ?? "") };
}

/** The cluster that a Secret registers. Throws if it is not sound. */
export function clusterIn({ metadata, values }: TypedSecret): ClusterEntry {
  const { name, server } = clusterIdentityIn(values);
  return {
    server,
    name,
    project: values.text("project"),
    connection: connectionOf(server, values),
    namespaces: commaList(values.text("namespaces")),
    clusterResources: values.flag("clusterResources") ?? false,
    skipReconcile: skipsReconcile({ metadata }),
    ...clusterMarksIn(metadata),
    implicit: values === IMPLICIT.values,
  };
}

/** The labels and annotations that are the cluster's, and not its Secret's own. */
export function clusterMarksIn(metadata: ObjectMeta): Pick<ClusterEntry, "labels" | "annotations"> {
  const { [SECRET_TYPE_LABEL]: _type, ...labels } = metadata.labels ?? {};
  // The copy that kubectl keeps holds the credentials.
  const { [LAST_APPLIED]: _copy, "managed-by": _manager, ...annotations } = metadata.annotations ?? {};
  return { labels, annotations };
}

function attempt<Value>(read: () => Value): Value | Failure {
  try {
    return read();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
