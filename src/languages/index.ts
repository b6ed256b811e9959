import type { Json, JsonObject } from "../base/json.ts";
import type { KubeObject, Path } from "../base/objects/index.ts";
import type { Input, Result } from "./notification/task.ts";
import { Runner } from "./runner.ts";
import { Rendering, type Spent } from "./template/render.ts";

export { TemplateFailure } from "./template/render.ts";

const runner = new Runner();

/**
 * What a Lua script returns: null for nothing, and `{}` for an empty table. A script that is broken or raises an error
 * is an `invalid` Failure, and one that goes past a limit a `refused` one. Both name `origin`.
 */
export function runLua(
  script: string,
  globals: JsonObject,
  { openLibs, origin }: { openLibs: boolean; origin: string },
): Promise<Json> {
  return runner.run("lua", { source: script, origin, input: { globals, openLibs } });
}

/** The value of an expression in expr, with the fields of `variables` as its variables. */
export function evaluateExpr(source: string, variables: JsonObject, origin: string): Promise<Json> {
  return runner.run("expr", { source, origin, input: variables });
}

/** The paths of the values that jq's `del(EXPRESSION)` would remove. An expression that fails on this object has none. */
export async function jqPaths(expressions: string[], object: KubeObject, origin: string): Promise<Path[]> {
  const found = await Promise.all(
    expressions.map((source) => runner.run("jqPaths", { source, origin, input: object })),
  );
  return found.flat();
}

/**
 * Runs each Go template with each item of `data`, and gives `result[item][template]`. Every run has its own copy of the
 * item, in which numbers are float64, and the limits to itself. The first fault is thrown as a `TemplateFailure`.
 */
export async function renderTemplates(
  templates: { text: string; origin: string }[],
  data: JsonObject[],
  options: string[] = [],
  spent: Spent = { milliseconds: 0 },
): Promise<string[][]> {
  return new Rendering(runner, templates, data, options, spent).finish();
}

/** A notification's trigger or template, which has the packages `time`, `strings`, `repo` and `sync` beside its variables. */
export function runNotificationScript(source: string, input: Input, origin: string): Promise<Result> {
  return runner.run("notification", { source, origin, input });
}
