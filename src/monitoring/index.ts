export { openMonitor } from "./ports.ts";
export { startTracing } from "./tracing.ts";
