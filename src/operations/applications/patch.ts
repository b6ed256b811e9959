import jsonPatch from "fast-json-patch";
import { z } from "zod";
import { Failure, messageOf } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, mergePatch, stringifyJson } from "../../base/json.ts";
import { readJson } from "../../base/json-extent.ts";
import { checkLimit } from "../../base/limits.ts";

const stepsSchema = z.array(
  z.union([
    z.object({ op: z.enum(["add", "replace", "test"]), path: z.string(), value: z.unknown() }),
    z.object({ op: z.enum(["move", "copy"]), path: z.string(), from: z.string() }),
    z.object({ op: z.literal("remove"), path: z.string() }),
  ]),
);

/** An Application after a JSON Patch or a merge patch. */
export function patched(application: JsonObject, text: string, type = "json"): JsonObject {
  if (!["", "json", "merge"].includes(type)) throw new Failure("invalid", "patchType must be json or merge");
  const patch = readJson(text, "the patch");
  const result = type === "merge" ? mergePatch(application, patch) : afterSteps(structuredClone(application), patch);
  if (!isObject(result)) throw cannotApply("it leaves no Application");
  return result;
}

function afterSteps(document: Json, patch: Json): Json {
  if (Array.isArray(patch)) checkLimit("patchSteps", patch.length, "the patch");
  const { data: steps } = stepsSchema.safeParse(patch);
  if (!steps) throw cannotApply("it is no list of JSON Patch steps");
  let [result, copied] = [document, 0];
  for (const step of steps) {
    try {
      // Each copy of a map into itself doubles it.
      if (step.op === "copy") copied += stringifyJson(jsonPatch.getValueByPointer(result, step.from) ?? null).length;
      result = jsonPatch.applyOperation(result, step, true).newDocument;
    } catch (error) {
      throw cannotApply(messageOf(error).split("\n")[0]);
    }
    checkLimit("patchCopyBytes", copied, "the patch");
  }
  return result;
}

function cannotApply(cause: string | undefined): Failure {
  return new Failure("invalid", `the patch cannot be applied: ${cause}`);
}
