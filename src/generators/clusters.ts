import type { JsonObject } from "../base/json.ts";
import { matchesSelector } from "../base/objects/index.ts";
import { type ClusterEntry, SECRET_TYPE_LABEL } from "../settings/index.ts";
import { type Generator, invalid, type SpecOf } from "./generator.ts";
import { normalized, styled } from "./parameters.ts";

export const clusters: Generator<SpecOf<"clusters">> = {
  async parameters({ selector = {} }, context) {
    const known = context.inputs.clusters;
    // To leave a cluster out for a fault in its Secret would delete its Applications.
    const fault = known.faults().find(({ labels }) => matchesSelector(selector, labels));
    if (fault) throw invalid(context, fault.failure.message);
    const selects = Object.keys(selector.matchLabels ?? {}).length > 0 || Boolean(selector.matchExpressions?.length);
    return known
      .declared()
      .filter((cluster) => (cluster.implicit ? !selects : matchesSelector(selector, labelsOf(cluster))))
      .map((cluster) => styled(parametersOf(cluster), context));
  },
  finish: (all, { flatList }) => (flatList ? [{ clusters: all }] : all),
};

function labelsOf({ labels }: ClusterEntry): Record<string, string> {
  return { ...labels, [SECRET_TYPE_LABEL]: "cluster" };
}

function parametersOf(cluster: ClusterEntry): JsonObject {
  const { name, server, project = "", annotations } = cluster;
  const identity = { name, nameNormalized: normalized(name), server, project };
  if (cluster.implicit) return identity;
  const annotated = Object.keys(annotations).length > 0 ? { annotations } : {};
  return { ...identity, metadata: { labels: labelsOf(cluster), ...annotated } };
}
