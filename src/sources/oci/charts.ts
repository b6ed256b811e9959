import { Failure } from "../../base/errors.ts";
import type { Shelf } from "../helm/repository.ts";
import { type Artifacts, isDigest } from "./artifacts.ts";
import { CHART_LAYERS } from "./manifest.ts";

/** The charts below a path of a registry. Each is a repository of its own there, whose tags are its versions. */
export function registryShelf(artifactsOf: (chart: string) => Promise<Artifacts>): Shelf {
  return {
    resolve: async ({ name, version }, freshness) =>
      isDigest(version) ? version : (await artifactsOf(name)).highest(version, freshness),
    async fetch({ name, version }, freshness) {
      const artifacts = await artifactsOf(name);
      return (await artifacts.content(await artifacts.digestOf(version, freshness), CHART_LAYERS)).bytes;
    },
    list: () => Promise.reject(new Failure("invalid", "a registry does not list its charts")),
  };
}
