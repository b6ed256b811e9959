import type { JsonObject } from "../base/json.ts";
import { obtain } from "../base/maps.ts";
import { KINDS, messages } from "./messages/table.ts";
import type { MessageName } from "./types.ts";

/** The zero value of each type that has one. */
const ZEROS = { string: "", bytes: "", bool: false, int32: 0, int64: 0 } as const;

export type Scalar = keyof typeof ZEROS | "time" | "microTime" | "raw" | "intOrString";

const FLAGS = ["required", "pointer", "always", "omitzero", "inline", "yaml"] as const;

/** One entry of the table of messages, taken apart. */
export type Field = Record<(typeof FLAGS)[number], boolean> & {
  name: string;
  number: number;
  type: Scalar | MessageName;
  shape: "one" | "list" | "map";
};

export function isMessage(type: Field["type"]): type is MessageName {
  return Object.hasOwn(messages, type);
}

export function zeroOf(type: Field["type"]): string | boolean | number | undefined {
  return (ZEROS as Partial<Record<Field["type"], string | boolean | number>>)[type];
}

/** The start of a message in JSON: its `apiVersion` and `kind`, if it has those. */
export function typeOf(message: MessageName): JsonObject {
  return KINDS.includes(message) ? { apiVersion: "argoproj.io/v1alpha1", kind: message } : {};
}

const parsed = new Map<MessageName, Field[]>();

export function fieldsIn(message: MessageName): Field[] {
  return obtain(parsed, message, () => Object.entries<string>(messages[message]).map(readField));
}

/** The field that a key of a JSON object stands for, also one of an inlined message. As in Go, case does not count. */
export function fieldNamed(message: MessageName, key: string): Field | undefined {
  const visible = (name: MessageName): Field[] =>
    fieldsIn(name).flatMap((field) => (field.inline && isMessage(field.type) ? visible(field.type) : [field]));
  return visible(message).find(({ name }) => name.toLowerCase() === key.toLowerCase());
}

function readField([name, text]: [string, string]): Field {
  const [number, type = "", ...flags] = text.split(" ");
  return {
    name,
    number: Number(number),
    type: type.replace(/\[\]|\{\}/, "") as Field["type"],
    shape: type.endsWith("[]") ? "list" : type.endsWith("{}") ? "map" : "one",
    ...(Object.fromEntries(FLAGS.map((flag) => [flag, flags.includes(flag)])) as Pick<Field, (typeof FLAGS)[number]>),
  };
}
