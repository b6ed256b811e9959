/** A JSON value. An integer that a double cannot hold exactly, and an int64 can, is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An integer as Kubernetes holds it: exact within int64, and a double beyond. */
export function integer(value: bigint): number | bigint {
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) || BigInt.asIntN(64, value) !== value ? rounded : value;
}

// Long integers pass through the native codec as strings with a prefix that no input can guess.
const LONG = `${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;
// A number takes a colon with it, so that marking cannot turn it into a valid key.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*(?:\s*:)?/g;
const MARKED = new RegExp(`"${LONG}(-?\\d+)"`, "g");

export function parseJson(text: string): Json {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  // Past 19 digits it is no int64, and a bigint would take long to read.
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?[1-9]\d{15,18}$/.test(token) ? `"${LONG}${token}"` : token,
  );
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(LONG) ? integer(BigInt(value.slice(LONG.length))) : value,
  );
}

export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    const mark = (_: string, item: unknown): unknown => (typeof item === "bigint" ? `${LONG}${item}` : item);
    return JSON.stringify(value, mark, indent).replace(MARKED, "$1");
  }
}

/** A field of a value that may be anything. Inherited names, such as `constructor`, are not fields. */
export function field(value: Json | undefined, name: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

/** The fields that have a value. */
export function fieldsOf(object: JsonObject): [string, Json][] {
  return Object.entries(object).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

/** Deep equality. The order of keys does not count, and an undefined field is an absent one. */
export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((name) => equal(a[name], field(b, name))) &&
    Object.keys(b).every((name) => b[name] === undefined || Object.hasOwn(a, name))
  );
}

export function sortKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  const sorted = fieldsOf(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(sorted.map(([name, item]) => [name, sortKeys(item)]));
}

/** Applies a JSON merge patch (RFC 7386). */
export function mergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch;
  const result = new Map(isObject(target) ? fieldsOf(target) : []);
  for (const [name, value] of fieldsOf(patch)) {
    if (value === null) result.delete(name);
    else result.set(name, mergePatch(result.get(name), value));
  }
  return Object.fromEntries(result);
}

/** The merge patch that turns one value into another, or undefined if they are equal. */
export function mergePatchBetween(before: Json | undefined, after: Json | undefined): Json | undefined {
  if (equal(before ?? null, after ?? null)) return undefined;
  if (!isObject(before) || !isObject(after)) return after ?? null;
  const names = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const changes = names.map((name) => [name, mergePatchBetween(field(before, name), field(after, name))]);
  return Object.fromEntries(changes.filter(([, change]) => change !== undefined));
}

/** A copy with each string changed, but for the keys. */
export function withStrings(value: Json, change: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => withStrings(item, change));
  if (isObject(value))
    return Object.fromEntries(fieldsOf(value).map(([key, item]) => [key, withStrings(item, change)]));
  return typeof value === "string" ? change(value) : value;
}
