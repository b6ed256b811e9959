import { Failure } from "../../base/errors.ts";
import { listAt, stringAt } from "../../base/objects/index.ts";
import { isOci } from "../../base/repository.ts";
import { type RepositoryAccess, type SignaturePolicy, type Source, sourcesIn, sourcesOf } from "../../model/index.ts";
import { chartFacts } from "../../render/index.ts";
import type { Message } from "../../wire/index.ts";
import type { Call, Handlers } from "../call.ts";
import { findApplication } from "../lookup.ts";

export const metadataHandlers = {
  async "applications.revisionMetadata"(query, call) {
    const { source, access, policy } = await sourceAsked(query, call);
    const { repositories } = call.backend.engine;
    const revision = query.revision ?? "";
    const facts = await repositories.commit(source.repoURL, revision, access);
    if (!policy) return facts;
    const signing = { policy, follows: source.targetRevision };
    const problems = await repositories.snapshot(source.repoURL, { revision }, { access, signing }).then(
      () => [],
      (error: unknown) => (error instanceof Failure ? [error.message] : Promise.reject(error)),
    );
    const sourceIntegrityResult = { Checks: [{ Name: "GIT/GPG", Problems: problems }] };
    return { ...facts, signatureInfo: problems[0] ?? "Good signature from an allowed key", sourceIntegrityResult };
  },

  async "applications.getOCIMetadata"(query, call) {
    const { source, access } = await sourceAsked(query, call);
    if (!isOci(source.repoURL)) throw new Failure("invalid", "the source is not an OCI artifact");
    const artifacts = await call.backend.engine.repositories.packages.artifacts(source.repoURL, access);
    const { annotations = {} } = await artifacts.manifest(await artifacts.digestOf(query.revision ?? "", {}));
    const said = (name: string): string | undefined => annotations[`org.opencontainers.image.${name}`];
    return {
      createdAt: said("created"),
      authors: said("authors"),
      imageUrl: said("url"),
      docsUrl: said("documentation"),
      sourceUrl: said("source"),
      version: said("version"),
      description: said("description"),
    };
  },

  async "applications.revisionChartDetails"(query, call) {
    const { source, access } = await sourceAsked(query, call);
    if (!source.chart) throw new Failure("invalid", "the source is not a chart");
    const wanted = { name: source.chart, version: query.revision ?? "", passCredentials: source.helm?.passCredentials };
    const chart = await call.backend.engine.repositories.packages.chart(source.repoURL, wanted, { access });
    const facts = await chartFacts(await chart.tree());
    const maintainers = listAt(facts, "maintainers").map((each) => {
      const [name, email] = [stringAt(each, "name"), stringAt(each, "email")];
      return [name, email && `<${email}>`].filter(Boolean).join(" ");
    });
    return { description: stringAt(facts, "description"), home: stringAt(facts, "home"), maintainers };
  },
} satisfies Partial<Handlers>;

/** One of an Application's sources, now or in an entry of its history, provided that its project still admits that. */
async function sourceAsked(
  { sourceIndex = 0, versionId, ...query }: Message<"RevisionMetadataQuery">,
  call: Call,
): Promise<{ source: Source; access?: RepositoryAccess; policy?: SignaturePolicy }> {
  const application = await findApplication(query, call);
  const entry = application.status?.history?.find(({ id = 0 }) => id === versionId);
  const source = ((entry && sourcesIn(entry)) ?? sourcesOf(application.spec))[sourceIndex];
  if (!source) throw new Failure("invalid", `the Application has no source at the index ${sourceIndex}`);
  const { access, signers } = call.backend.applications.admit(application, [source]).world;
  return { source, access: access?.(source.repoURL), policy: signers?.(source.repoURL) };
}
