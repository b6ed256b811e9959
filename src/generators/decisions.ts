import { isObject } from "../base/json.ts";
import { listAt, matchesSelector } from "../base/objects/index.ts";
import { type Generator, invalid, type SpecOf } from "./generator.ts";
import { controlData } from "./lookup.ts";
import { flatten } from "./parameters.ts";

export const clusterDecisionResource: Generator<SpecOf<"clusterDecisionResource">> = {
  async parameters({ configMapRef, name, labelSelector = {} }, context) {
    const { clusters, controlPlaneNamespace } = context.inputs;
    const selects = Boolean(labelSelector.matchLabels ?? labelSelector.matchExpressions);
    if (Boolean(name) === selects) throw invalid(context, "needs either a name or a labelSelector");
    const { apiVersion, kind, matchKey, statusListKey } = await controlData("ConfigMap", configMapRef, context);
    if (!apiVersion?.includes("/") || !kind || !matchKey) {
      throw invalid(context, `ConfigMap ${configMapRef} needs an apiVersion with a group, a kind and a matchKey`);
    }
    const resources = (await context.inputs.list({ apiVersion, plural: kind }, controlPlaneNamespace)).filter(
      ({ metadata }) => (name ? metadata.name === name : matchesSelector(labelSelector, metadata.labels)),
    );
    if (resources.length === 0) throw invalid(context, `none of the ${kind} in ${controlPlaneNamespace} matches`);
    const decisions = resources.flatMap((resource) => listAt(resource, "status", statusListKey || "clusters"));
    return decisions
      .filter(isObject)
      .map(flatten)
      .flatMap((decision) => {
        const wanted = decision[matchKey];
        const cluster = wanted ? clusters.find({ name: wanted }) : undefined;
        return cluster ? [{ name: wanted, server: cluster.server, ...decision }] : [];
      });
  },
  needsService: true,
  interval: (params) => params.sets.requeueAfter,
};
