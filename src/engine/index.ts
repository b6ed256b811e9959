export { applyManifests } from "./apply.ts";
export { isBraked } from "./brake.ts";
export { gatherClaims, shareRepository } from "./claims.ts";
export { clusterReader } from "./cluster-reader.ts";
export {
  type Compared,
  type Comparison,
  compare,
  compareOne,
  type Declared,
  isOutOfSync,
  leftForPerson,
  objectOf,
  rivalFor,
} from "./compare.ts";
export { Declarations, declaredIn } from "./declarations.ts";
export { abandonHooks, deleteObjects, releaseHooks } from "./delete.ts";
export { type Desired, desiredState } from "./desired.ts";
export type { RenderChoice } from "./engine.ts";
export {
  checkUnsignedAllowed,
  createEngine,
  type Engine,
  inspect,
  render,
  resolveRevisions,
  standIns,
} from "./engine.ts";
export { evidenceOf } from "./evidence.ts";
export { type ExpandOptions, type Expansion, expand, isRoot } from "./expand.ts";
export { forecast } from "./forecast.ts";
export { destinationOf, type Found, type FoundSet } from "./found.ts";
export { type Assessment, assess, awaitHealth } from "./health.ts";
export { isConfiguration } from "./installation.ts";
export type { Difference } from "./judge.ts";
export { namespaceToManage } from "./namespace.ts";
export { rulesOf, sideOf } from "./rules.ts";
export { objectHealth } from "./scripts.ts";
export { capabilitiesOf, openSite, type Site, type World } from "./site.ts";
export { summarize, urlsOf } from "./summary.ts";
export { runDeleteHooks, sync } from "./sync.ts";
export { NotEvaluated } from "./walk.ts";
