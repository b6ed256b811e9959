export {
  annotation,
  deletePolicies,
  doubtfulAnnotations,
  type HookType,
  hasCompareOption,
  hookTypes,
  skipsReconcile,
  waveOf,
} from "./annotations.ts";
export {
  type Application,
  applicationSchema,
  IN_CLUSTER,
  instanceName,
  isApplication,
  isControlKind,
  isInCluster,
  keyOfInstance,
  sameServer,
  unimplementedIn,
} from "./application.ts";
export { type ApplicationSet, applicationSetSchema, isApplicationSet } from "./applicationset.ts";
export { pullRequestFields, scmProviderFields } from "./applicationset-forges.ts";
export { generatorSchema } from "./applicationset-generators.ts";
export {
  type HistoryEntry,
  renderInfo,
  rendersAsBefore,
  rollbackReason,
  rollbackTo,
  waitsForPerson,
} from "./automation.ts";
export { type Brake, type BrakeRules, brakeOn, holdsData, listed } from "./brake.ts";
export { customResourceDefinitions } from "./crds.ts";
export { chainOf, cycleThrough, dependenciesOf, dependsOn } from "./dependencies.ts";
export { equivalent, withoutEmpty } from "./equivalence.ts";
export {
  checkExtensions,
  extension,
  extensionKey,
  mistypedExtensions,
  type PruneLimit,
  parseLimit,
  rendersWithSecrets,
  type ValuesSource,
} from "./extensions.ts";
export { labelSelectorSchema } from "./fields.ts";
export { cascadeOf, HOOK_FINALIZERS, isVariantOf, RESOURCES_FINALIZER } from "./finalizers.ts";
export { pauseOf } from "./holds.ts";
export type { Operation, OperationState, ResourceResult, SyncRequest } from "./operation.ts";
export { operationSchema, resourceResultSchema } from "./operation.ts";
export { hasSeveralSources, isAutomated, revisionsIn, sourcesIfAny, sourcesIn, sourcesOf } from "./plain.ts";
export { type ClusterIdentity, type Project, projectSchema, withGlobalProjects } from "./project.ts";
export { forbidsRepository, projectObjections } from "./project-admission.ts";
export { forbidsDestination, serviceAccountFor } from "./project-destinations.ts";
export { forbidsObject, isExpectedOrphan } from "./project-objects.ts";
export { type SignaturePolicy, signaturePolicy } from "./project-signatures.ts";
export { read } from "./read.ts";
export type { RepositoryAccess } from "./repository-access.ts";
export { type Source, sourceSchema } from "./source.ts";
export type { ApplicationSpec, Destination, IgnoreRule, RetryPolicy } from "./spec.ts";
export { ignoreRuleSchema } from "./spec.ts";
export type { ApplicationStatus, Condition, ResourceStatus } from "./status.ts";
export { doubtfulSyncOptions, ownSyncOptions, syncOption } from "./sync-options.ts";
export { nextWindowChange, windowsAllow, windowsAt } from "./windows.ts";
