import { Failure } from "../../base/errors.ts";
import { equal, stringifyJson } from "../../base/json.ts";
import { withoutFinalSlash } from "../../base/repository.ts";
import { timestamp } from "../../base/time.ts";
import { Discovery, KubeClient, rotateToken } from "../../kube/index.ts";
import { equivalent, sameServer } from "../../model/index.ts";
import { clusterIn, connectionTo, Values } from "../../settings/index.ts";
import { ApiError, type Message, toJson } from "../../wire/index.ts";
import type { Backend, Call, Handlers } from "../call.ts";
import { type Draft, keysOf, store, unregister } from "../registry.ts";
import {
  clusterMessages,
  findCluster,
  isAsked,
  nameOf,
  publicAnnotations,
  publicConfig,
  type Registered,
  registered,
} from "./registered.ts";

type Cluster = Message<"Cluster">;

const FIELDS = [
  "name",
  "namespaces",
  "config",
  "shard",
  "clusterResources",
  "labels",
  "annotations",
  "project",
] as const;

export const clusterHandlers = {
  async "clusters.list"(query, call) {
    const visible = registered(call.backend).filter((each) => isAsked(each, query) && call.may(nameOf(each.cluster)));
    return { items: await clusterMessages(visible, call) };
  },

  "clusters.get": (query, call) => messageOf(findCluster(query, call), call),

  async "clusters.create"({ cluster = {}, upsert }, call) {
    call.demand(nameOf(cluster));
    const existing = registered(call.backend).find((each) => sameServer(each.cluster.server, cluster.server ?? ""));
    // Also for the control plane's own cluster, which a project must not be able to take for itself.
    if (existing) call.demand(nameOf(existing.cluster), { action: existing.secret ? "update" : "create" });
    if (existing?.secret && !upsert && !equivalent(draftOf(existing.cluster), draftOf(cluster)))
      throw new ApiError("InvalidArgument", "existing cluster spec is different, use upsert flag to force update");
    return write(cluster, existing, call);
  },

  "clusters.update"({ cluster: given = {}, id, updatedFields = [] }, call) {
    const existing = findCluster({ id, server: given.server, name: given.name }, call);
    const fields = FIELDS.filter((name) => updatedFields.length === 0 || updatedFields.includes(name));
    const cluster: Cluster = { ...existing.cluster, ...Object.fromEntries(fields.map((name) => [name, given[name]])) };
    call.demand(nameOf(cluster));
    // A client that writes back what it has read has not seen the credentials, and does not mean to drop them.
    const keepsConfig = equivalent(cluster.config, publicConfig(existing.cluster.config));
    if (existing.fault && keepsConfig) throw new Failure("invalid", existing.fault);
    return write(keepsConfig ? { ...cluster, config: existing.cluster.config } : cluster, existing, call);
  },

  async "clusters.delete"(query, call) {
    const { cluster, secret } = findCluster(query, call);
    if (!secret)
      throw new Failure(
        "refused",
        "the control plane's own cluster is switched off by cluster.inClusterEnabled in argocd-cm",
      );
    await unregister(secret, call.backend);
    call.backend.log.info({ user: call.caller.username, cluster: cluster.server }, "removed a cluster");
    return {};
  },

  /** A change of this annotation makes every replica connect anew. */
  async "clusters.invalidateCache"(query, call) {
    const existing = findCluster(query, call);
    const { cluster, secret } = existing;
    const annotations = { ...cluster.annotations, "argocd.argoproj.io/refresh": timestamp() };
    await store(
      { ...draftOf({ ...cluster, annotations }), ...(secret && { data: secret.values.data }) },
      secret,
      call.backend,
    );
    return messageOf(existing, call);
  },

  async "clusters.rotateAuth"(query, call) {
    const existing = findCluster(query, call);
    const { cluster } = existing;
    const token = cluster.config?.bearerToken;
    if (!token) throw new Failure("invalid", `the cluster ${cluster.server} does not use a bearer token`);
    await withClient(draftOf(cluster), call.backend, (client) =>
      rotateToken(client, token, (bearerToken) =>
        write({ ...cluster, config: { ...cluster.config, bearerToken } }, existing, call),
      ),
    );
    return {};
  },
} satisfies Partial<Handlers>;

function draftOf({
  server = "",
  name,
  project,
  namespaces,
  shard,
  clusterResources,
  config,
  labels = {},
  annotations = {},
}: Cluster): Draft {
  const address = withoutFinalSlash(server);
  const data = {
    ...{ server: address, name: name || address, project, clusterResources },
    namespaces: namespaces?.join(","),
    shard: shard?.toString(),
    config: stringifyJson(toJson("ClusterConfig", config)),
  };
  return { type: "cluster", identity: [address], data, labels, annotations };
}

async function write(cluster: Cluster, existing: Registered | undefined, call: Call): Promise<Cluster> {
  const { backend } = call;
  const draft = draftOf({ ...cluster, annotations: unmasked(cluster, existing?.cluster, backend) });
  // Either acts with the server's own identity, which a right on some clusters does not reach.
  const usesOurIdentity = cluster.config?.execProviderConfig ?? cluster.config?.awsAuthConfig;
  if (usesOurIdentity && !equal(cluster.config, existing?.cluster.config)) call.demand("*");
  await withClient(draft, backend, (client) =>
    Discovery.load(client).catch((error) => {
      throw error instanceof Failure
        ? new ApiError("InvalidArgument", `the cluster cannot be used: ${error.message}`)
        : error;
    }),
  );
  await store(draft, existing?.secret, backend);
  backend.log.info({ user: call.caller.username, cluster: cluster.server }, "registered a cluster");
  return messageOf({ cluster: { ...cluster, server: String(draft.data.server), name: String(draft.data.name) } }, call);
}

/** A client that writes back a mask means the value that it stands for. */
function unmasked({ annotations = {} }: Cluster, stored: Cluster = {}, backend: Backend): Cluster["annotations"] {
  const masks = publicAnnotations(stored, backend);
  const entries = Object.entries(annotations);
  return Object.fromEntries(
    entries.map(([key, text]) => [key, (text === masks[key] && stored.annotations?.[key]) || text]),
  );
}

async function withClient<T>(draft: Draft, { home }: Backend, use: (client: KubeClient) => Promise<T>): Promise<T> {
  const entry = clusterIn({ metadata: {}, values: new Values("the cluster", keysOf(draft)) });
  const client = KubeClient.connect(connectionTo(entry, home));
  return use(client).finally(() => client.close());
}

async function messageOf(cluster: Registered, call: Call): Promise<Cluster> {
  return (await clusterMessages([cluster], call))[0] ?? {};
}
