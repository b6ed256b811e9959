export type { Backend, Credentials } from "./call.ts";
export { backendOf, explained, operationsFor, receive } from "./dispatch.ts";
export { takeNews } from "./news.ts";
export { isPublic } from "./permissions.ts";
