import { equal, fieldsOf, isObject, type Json } from "../base/json.ts";

/** Whether two specs or operations say the same. Go's clients add and drop empty values as they rewrite one. */
export function equivalent(a: Json | undefined, b: Json | undefined): boolean {
  return equal(a, b) || equal(withoutEmpty(a), withoutEmpty(b));
}

/** What counts when two are compared. */
export function withoutEmpty(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => withoutEmpty(item) ?? null) : undefined;
  if (!isObject(value)) return value || undefined;
  const fields = fieldsOf(value).map(([name, item]) => [name, countedIn(name, item)] as const);
  const kept = fields.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** In Helm values and among labels and annotations, an empty value differs from none. An empty `plugin` asks for any. */
function countedIn(name: string, value: Json): Json | undefined {
  if (name === "valuesObject") return value;
  if (name === "plugin" && isObject(value)) return withoutEmpty(value) ?? {};
  const isMarks = /^(common)?(labels|annotations)$/i.test(name) && isObject(value) && fieldsOf(value).length > 0;
  return isMarks ? value : withoutEmpty(value);
}
