export { changedFields, type FieldChange, pathsToIgnore, placeOf, writersOf } from "./changes.ts";
export { comparable, ignoredPaths, respectIgnored, rulesFor, type Side } from "./ignore.ts";
export { parseFieldPath, suspects } from "./leftovers.ts";
export { type Conformed, conform } from "./normalize.ts";
export {
  CLIENT_SIDE_MANAGERS,
  FIELD_MANAGER,
  migratedFields,
  ownedPart,
  ownership,
  type Predecessors,
  sameSubstance,
  withoutOurUpdates,
} from "./ownership.ts";
export { guess, predict, release, withoutSideEffects } from "./predict.ts";
export { isAtMost } from "./quantity.ts";
