import pLimit from "p-limit";
import { Failure } from "../../base/errors.ts";
import { joinApiVersion, stringAt, valueAt } from "../../base/objects/index.ts";
import { findProgram } from "../../base/programs/index.ts";
import { redactUrls } from "../../base/redact.ts";
import { isOci } from "../../base/repository.ts";
import { APPLICATION_SETS, APPLICATIONS, LEASES, type Overview, PROJECTS, readOnly } from "../../controllers/index.ts";
import { core, KubeClient, loadKubeconfig } from "../../kube/index.ts";
import { sourcesIfAny } from "../../model/index.ts";
import { connectionTo, unsupportedKeys } from "../../settings/index.ts";
import { withClient } from "../connection.ts";
import { EXIT } from "../exit.ts";
import { asResult } from "../inspection.ts";
import type { PlaneFlags } from "../options.ts";
import { followPassively } from "../passive.ts";
import { print, table } from "../terminal.ts";

/** What is checked, and the check, which says what it has found or throws. */
type Check = [subject: string, check: () => Promise<string>];

const REVIEWS = {
  group: "authorization.k8s.io",
  version: "v1",
  kind: "SelfSubjectAccessReview",
  plural: "selfsubjectaccessreviews",
  namespaced: false,
};

/** Checks with the rights and the network of wherever it runs. In bowline's own Pod, those are bowline's. */
export async function doctorCommand(options: PlaneFlags): Promise<number> {
  const { namespace } = options;
  const { connection } = loadKubeconfig(options);
  const results = await withClient(options, (client) => runAll([...TOOLS, ...rightsChecks(client, namespace)]));
  const followed = await followPassively({ connection: readOnly(connection), namespace }).catch(asResult);
  if (followed instanceof Failure) results.push(["FAIL", "the installation", followed.message]);
  else results.push(...(await runAll(installationChecks(followed.overview)).finally(followed.close)));
  print(table(results));
  return results.some(([verdict]) => verdict === "FAIL") ? EXIT.different : EXIT.ok;
}

function runAll(checks: Check[]): Promise<string[][]> {
  return pLimit(8).map(checks, ([subject, check]) =>
    check().then(
      (found) => ["ok", subject, found],
      (error) => ["FAIL", subject, asResult(error).message],
    ),
  );
}

const TOOLS = (["git", "helm", "kustomize"] as const).map(
  (name): Check => [name, async () => (await findProgram(name)).version],
);

function rightsChecks(client: KubeClient, namespace: string): Check[] {
  const verbs = ["list", "watch", "create", "patch", "delete"];
  return [APPLICATIONS, APPLICATION_SETS, PROJECTS, core.configMaps, core.secrets, core.events, LEASES].map(
    ({ group, plural }) => [
      `rights on ${plural}`,
      async () => {
        const lacks = async (verb: string): Promise<string[]> => {
          const spec = { resourceAttributes: { group, resource: plural, namespace, verb } };
          const review = await client.create(
            { resource: REVIEWS },
            { apiVersion: joinApiVersion(REVIEWS), kind: REVIEWS.kind, metadata: {}, spec },
          );
          return valueAt(review, "status", "allowed") ? [] : [verb];
        };
        const lacking = (await Promise.all(verbs.map(lacks))).flat();
        if (lacking.length > 0) throw new Failure("refused", `may not ${lacking.join(", ")} in ${namespace}`);
        return "all that it needs";
      },
    ],
  );
}

function installationChecks({ plane, engine, applications, home }: Overview): Check[] {
  const { clusters, repositories, settings, params } = plane.configuration;
  const used = applications
    .all()
    .flatMap(({ spec }) => sourcesIfAny(spec).map((source) => ({ source, project: spec.project })));
  const distinct = new Map(used.map((each) => [`${each.project} ${each.source.repoURL}`, each]));
  const settingsCheck = async (): Promise<string> => {
    if (params.warnings.length > 0) throw new Failure("invalid", params.warnings.join("; "));
    const unknown = unsupportedKeys(settings, params);
    return unknown.length > 0 ? `not implemented: ${unknown.join("; ")}` : "all are understood";
  };
  return [
    ["settings", settingsCheck],
    ...[...distinct.values()].map(
      ({ source: { repoURL: url, chart }, project }): Check => [
        `repository ${redactUrls(url)}`,
        async () => {
          const access = repositories.accessWithin(plane.project(project || "default"), url);
          await engine.repositories.probe(url, access ?? { url, type: isOci(url) ? "oci" : chart ? "helm" : "git" });
          return `answers for the project ${project}`;
        },
      ],
    ),
    ...clusters.faults().map(({ failure }): Check => ["a cluster's Secret", () => Promise.reject(failure)]),
    ...clusters.all().map(
      (cluster): Check => [
        `cluster ${cluster.name || cluster.server}`,
        async () => {
          const client = KubeClient.connect(connectionTo(cluster, home));
          // Anyone may ask for the version. This takes credentials.
          const [, version] = await Promise.all([
            client.request({ path: "/api" }),
            client.request({ path: "/version" }),
          ]).finally(() => client.close());
          return stringAt(version, "gitVersion") ?? "";
        },
      ],
    ),
  ];
}
