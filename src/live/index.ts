export { Catalog } from "./catalog.ts";
export { addressOf, Cluster, type ClusterOptions } from "./cluster.ts";
export { Collection, nameKey } from "./collection.ts";
export type { Change, Entry, Inventory } from "./inventory.ts";
export { childrenOf, hasParent, parentsOf } from "./parents.ts";
