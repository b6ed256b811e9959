export { builtInCapabilities, type Capabilities } from "./capabilities.ts";
export { chartFacts, findSources } from "./inspect.ts";
export type { RenderSettings } from "./job.ts";
export { type Definition as PluginDefinition, readDefinition as readPluginDefinition } from "./plugins/definition.ts";
export { serveSidecar } from "./plugins/installed.ts";
export {
  type Choice,
  type Details,
  Renderer,
  type RendererOptions,
  type Rendering,
  type RenderRequest,
} from "./renderer.ts";
export { isFromGit } from "./resolve.ts";
export type { ClusterReader, Keys, Surroundings } from "./surroundings.ts";
