export { clusterConfigIn } from "./cluster-config.ts";
export {
  type ClusterEntry,
  ClusterList,
  clusterIdentityIn,
  clusterIn,
  clusterMarksIn,
  connectionTo,
} from "./clusters.ts";
export { PARAMS_NAME, Params } from "./params.ts";
export { REPOSITORY_KEYS, type RepositoryAccess, RepositoryList, repositoryIn } from "./repositories.ts";
export {
  decodeBase64,
  PART_OF,
  PART_OF_SELECTOR,
  SECRET_NAME,
  SECRET_TYPE_LABEL,
  type SecretType,
  secretReference,
  secretsOfType,
  secretValues,
  type TypedSecret,
} from "./secrets.ts";
export { SETTINGS_NAME, Settings } from "./settings.ts";
export { unsupportedKeys } from "./unsupported.ts";
export { Values } from "./values.ts";
