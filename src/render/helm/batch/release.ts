import { Failure } from "../../../base/errors.ts";
import { fieldsOf, isObject, type Json, type JsonObject, mergePatch } from "../../../base/json.ts";
import { valueAt, withValue } from "../../../base/objects/index.ts";
import { decodeText } from "../../../base/text.ts";
import { parseYaml, splitDocuments } from "../../../base/yaml/index.ts";

/** What tells one run of a chart from another. */
export type Release = {
  name: string;
  namespace: string;
  /** Merged over the chart's own. */
  values: JsonObject;
  /** The paths of the values that `--set` makes integers. JSON can only carry them as text. */
  integers: string[][];
};

export type Given = Pick<Release, "name" | "namespace"> & {
  /** The chart's `values.yaml`. */
  defaults: Buffer;
  /** The value files, in order. */
  layers: Buffer[];
  parameters: { name: string; value: string; forceString?: boolean }[];
  /** Whether the chart calls `tpl`, by which a value with braces in it could be a template, and reach past its release. */
  runsValues: boolean;
  /** Helm 4 drops the nulls in a chart's own values, and Helm 3 keeps them. */
  dropsNulls: boolean;
};

// Each is held against all the others.
const MOST_PARAMETERS = 200;
const RELEASE_NAME = /^(?=.{1,53}$)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/;
const PLAIN_PATH = /^[\w-]+(\.[\w-]+){0,20}$/;
const INTEGER = /^(0|-?[1-9]\d{0,17})$/;

/**
 * A release with its values merged as Helm would, or nothing where Helm's rules are intricate: for a null that a user
 * gives, a file of several documents, and the lists, escapes, repeats and odd numbers of `--set`.
 */
export function releaseOf({ name, namespace, defaults, layers, parameters, ...chart }: Given): Release | undefined {
  if (parameters.length > MOST_PARAMETERS) return undefined;
  const [own, ...files] = [defaults, ...layers].map(mapIn);
  if (!RELEASE_NAME.test(name) || !namespace || !own || files.some((file) => !file || hasNull(file))) return undefined;
  let given = files.reduce<JsonObject>((all, file) => mergePatch(all, file ?? {}) as JsonObject, {});
  const integers: string[][] = [];
  for (const parameter of parameters) {
    const [path, value] = [parameter.name.split("."), typed(parameter)];
    const parents = path.slice(1).map((_, i) => valueAt(given, ...path.slice(0, i + 1)) ?? {});
    if (!PLAIN_PATH.test(parameter.name) || value === undefined || !parents.every(isObject)) return undefined;
    if (parameters.some((other) => other !== parameter && overlap(other, parameter))) return undefined;
    given = withValue(given, path, value);
    if (!parameter.forceString && INTEGER.test(parameter.value)) integers.push(path);
  }
  const values = mergePatch(chart.dropsNulls ? mergePatch({}, own) : own, given) as JsonObject;
  if (chart.runsValues && holds(given, (leaf) => String(leaf).includes("{"))) return undefined;
  // JSON has no minus before a zero.
  return holds(values, (leaf) => Object.is(leaf, -0)) ? undefined : { name, namespace, values, integers };
}

function overlap({ name: a }: { name: string }, { name: b }: { name: string }): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}

function typed({ value, forceString }: Given["parameters"][number]): Json | undefined {
  if (value === "" || /^\{|\\|[^ -~]/.test(value)) return undefined;
  if (forceString || INTEGER.test(value)) return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return /^(null|[+-]?\d+)$/i.test(value) ? undefined : value;
}

function mapIn(bytes: Buffer): JsonObject | undefined {
  const text = decodeText(bytes);
  // Helm reads only UTF-8, and what it makes of anything else is for it to say.
  if (!bytes.equals(Buffer.from(text))) return undefined;
  try {
    const value = splitDocuments(text, "values").length <= 1 ? (parseYaml(text, "values") ?? {}) : undefined;
    return isObject(value) ? value : undefined;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

function hasNull(map: JsonObject): boolean {
  return Object.values(map).includes(null) || fieldsOf(map).some(([, value]) => isObject(value) && hasNull(value));
}

/** Whether any key or any plain value passes a test. */
function holds(value: Json, test: (leaf: Json) => boolean): boolean {
  if (isObject(value)) return holds(fieldsOf(value), test);
  return Array.isArray(value) ? value.some((item) => holds(item, test)) : test(value);
}
