import { LRUCache } from "lru-cache";
import { Failure, type FailureKind, messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { limits, pastLimit } from "../../base/limits.ts";
import type { Script } from "../script.ts";
import { TooLarge } from "./bytes.ts";
import type { MissingKey } from "./evaluate.ts";
import { execute } from "./execute.ts";
import { functions, loadFunctionsFor } from "./functions/index.ts";
import { parse } from "./parse.ts";
import { LineError, type Template, TooDeep } from "./syntax.ts";
import { fromJson, type Value } from "./values.ts";

/** No run starts later than this into a batch, so that each has nearly all of the time limit. */
const SLICE_MILLISECONDS = 100;

export type Source = { text: string; origin: string };

/** Runs are counted template by template within each item of `data`. The first `skip` of them are done already. */
export type Batch = { templates: Source[]; data: JsonObject[]; skip: number; missingKey: MissingKey };

/** The outputs of as many runs as there was time for. A fault is that of the next run, unless it is one of parsing. */
export type Progress = {
  outputs: string[];
  milliseconds: number;
  fault?: { stage: "parse" | "run"; template: number; kind: FailureKind; message: string };
};

const parsed = new LRUCache<string, Template>({ maxSize: 2 ** 21, sizeCalculation: (_, text) => text.length + 100 });

export const runTemplates = Object.assign(runBatch, {
  prepare: ({ input }: Script<Batch>) => loadFunctionsFor(input.templates.map(({ text }) => text).join("\n")),
});

function runBatch({ input: { templates, data, skip, missingKey } }: Script<Batch>): Progress {
  const began = performance.now();
  const outputs: string[] = [];
  const progress = (): Progress => ({ outputs, milliseconds: performance.now() - began });
  let stage: "parse" | "run" = "parse";
  let current = 0;
  try {
    const programs = templates.map(({ text }, index) => {
      current = index;
      const program = parsed.get(text) ?? parse(text, functions);
      parsed.set(text, program);
      return program;
    });
    stage = "run";
    let size = 0;
    for (const [row, item] of data.entries()) {
      // Templates that change nothing cannot tell that they share a copy.
      let shared: Value;
      for (current = row === 0 ? skip : 0; current < programs.length; current++) {
        const program = programs[current] as Template;
        shared ??= fromJson(item);
        const output = execute(program, program.mutates ? fromJson(item) : shared, missingKey);
        outputs.push(output);
        size += output.length;
        if (performance.now() - began > SLICE_MILLISECONDS || size > limits.scriptResultBytes.value) return progress();
      }
    }
    return progress();
  } catch (error) {
    if (!(error instanceof LineError)) throw error;
    const { kind, message } = failureOf(error.cause, `${templates[current]?.origin}:${error.line}`);
    return { ...progress(), fault: { stage, template: current, kind, message } };
  }
}

export function failureOf(cause: unknown, place: string): Failure {
  // A map that holds itself has no end to print or compare.
  const overflow = cause instanceof RangeError && cause.message.includes("call stack");
  if (cause instanceof TooDeep || overflow) return pastLimit("nesting", place);
  if (cause instanceof TooLarge) return pastLimit("scriptResultBytes", place);
  return new Failure(cause instanceof Failure ? cause.kind : "invalid", `${place}: ${messageOf(cause)}`);
}
