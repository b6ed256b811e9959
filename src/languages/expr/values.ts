import { isDeepStrictEqual } from "node:util";
import { fieldsOf, integer, isObject, type Json } from "../../base/json.ts";
import { ExprError } from "./tokens.ts";

/** An integer is a bigint, and a float a number. */
export type Value = null | boolean | bigint | number | string | Value[] | Map<string, Value> | Callable;
export type Callable = (...args: Value[]) => Value;

/** A whole number is an integer, as in a Kubernetes object. */
export function fromJson(json: Json): Value {
  if (Array.isArray(json)) return json.map(fromJson);
  if (isObject(json)) return new Map(fieldsOf(json).map(([key, item]) => [key, fromJson(item)]));
  return typeof json === "number" && Number.isSafeInteger(json) ? BigInt(json) : json;
}

export function toJson(value: Value): Json {
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map)
    return Object.fromEntries(
      [...value].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, item]) => [key, toJson(item)]),
    );
  return typeof value === "bigint" ? integer(value) : typeof value === "function" ? null : value;
}

export function typeOf(value: Value | undefined): string {
  if (value === null || value === undefined) return "nil";
  if (typeof value === "object") return Array.isArray(value) ? "array" : "map";
  return (
    { boolean: "bool", bigint: "int", number: "float", string: "string", function: "func" }[typeof value as string] ??
    ""
  );
}

function expecting<T extends Value>(wanted: string, fits: (value: Value | undefined) => value is T) {
  return (value: Value | undefined): T => {
    if (fits(value)) return value;
    throw new ExprError(`expected ${wanted}, and got ${typeOf(value)}`);
  };
}

const isNumeric = (value: Value | undefined): value is bigint | number =>
  typeof value === "bigint" || typeof value === "number";

export const truth = expecting("bool", (value) => typeof value === "boolean");
export const text = expecting("string", (value) => typeof value === "string");
export const whole = expecting("int", (value) => typeof value === "bigint");
export const numeric = expecting("a number", isNumeric);
export const list = expecting("array", (value) => Array.isArray(value));
export const map = expecting("map", (value) => value instanceof Map);

export function same(a: Value | undefined, b: Value | undefined): boolean {
  if (isNumeric(a) && isNumeric(b)) return a <= b && a >= b;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  // Inside a map, Go compares the types too: an integer is never a float, and an int is never an int64.
  return isDeepStrictEqual(a, b) && isDeepStrictEqual(madeInts(a), madeInts(b));
}

/** For each map that an expression has written, the keys of the integers that it made. Those of the data are int64. */
const intKeys = new WeakMap<Map<string, Value>, string[]>();

export function mapOf(entries: { key: string; value: Value; isRead: boolean }[]): Map<string, Value> {
  const made = new Map(entries.map(({ key, value }) => [key, value]));
  const holdsInt = (value: Value): boolean => (Array.isArray(value) ? value.some(holdsInt) : typeof value === "bigint");
  intKeys.set(
    made,
    entries.flatMap(({ key, value, isRead }) => (!isRead && holdsInt(value) ? key : [])),
  );
  return made;
}

function madeInts(value: Value | undefined): unknown {
  if (Array.isArray(value)) return value.map(madeInts);
  if (!(value instanceof Map)) return undefined;
  return new Map([...value].map(([key, item]) => [key, intKeys.get(value)?.includes(key) || madeInts(item)]));
}

export function order(a: Value | undefined, b: Value | undefined): number {
  if ((isNumeric(a) && isNumeric(b)) || (typeof a === "string" && typeof b === "string"))
    return a < b ? -1 : a > b ? 1 : 0;
  throw new ExprError(`${typeOf(a)} and ${typeOf(b)} have no order`);
}

/** As Go prints it. */
export function printed(value: Value | undefined): string {
  if (Array.isArray(value)) return `[${value.map(printed).join(" ")}]`;
  if (value instanceof Map)
    return `map[${[...value.keys()]
      .sort()
      .map((key) => `${key}:${printed(value.get(key))}`)
      .join(" ")}]`;
  return String(value ?? "<nil>");
}
