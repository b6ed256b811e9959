export { settingOf } from "./catalog.ts";
export { isExecutable, onPath, versionOf } from "./executable.ts";
export { type FindOptions, findProgram, type Program } from "./find.ts";
export { type RunOptions, type RunResult, run } from "./run.ts";
