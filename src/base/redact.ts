import { fieldsOf, isObject, type Json } from "./json.ts";
import { type KubeObject, LAST_APPLIED, type Path, valueAt, withValue } from "./objects/index.ts";

const HIDDEN = "++++++++";
/** The mask of a value that differs from the one before. */
export const CHANGED = `${HIDDEN}++++`;
const MOST_SEARCHED = 50_000_000;
const VALUE_FIELDS = ["data", "stringData"];

/** At any version of the core group, as one that is not served still leads to the live object. */
export function isSecret({ apiVersion, kind }: KubeObject): boolean {
  return kind === "Secret" && !/^[^/]+\//.test(apiVersion);
}

/** Takes the user name and password out of every URL in a message. */
export function redactUrls(text: string): string {
  // A password should have no slash, and often has. What follows the colon is then no port.
  return text.replace(/(\b[a-z][a-z0-9+.-]{0,20}:\/\/)(?:[^\s/:[]+:(?!\d+\/)[^\s@"]{0,300}(?=@))?[^\s/]*@/gi, "$1");
}

/** Takes the values of those of `objects` that are Secrets out of a message, plain or in base64. */
export function redactSecrets(text: string, objects: (KubeObject | undefined)[]): string {
  const values = objects.flatMap((object) => (object && isSecret(object) ? spellingsOfValues(object) : []));
  return withoutTexts(text, values);
}

/** The same for values that stand alone. */
export function redactValues(text: string, values: (string | undefined)[]): string {
  return withoutTexts(
    text,
    values.flatMap((value) => (value ? spellingsOf(value) : [])),
  );
}

function withoutTexts(text: string, values: string[]): string {
  const longestFirst = [...new Set(values)].filter((value) => value !== "").sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, value) => rest.replaceAll(occurrences(value), HIDDEN), text);
}

// A value as short as "1" or "a" is also part of ordinary words, which must stay readable.
function occurrences(value: string): RegExp | string {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  if (value.length > 1000) return value;
  return new RegExp(value.length < 4 ? `(?<!\\w)${escaped}(?!\\w)` : escaped, "g");
}

function spellingsOfValues(secret: KubeObject): string[] {
  const encoded = leaves(secret.data);
  const plain = [...leaves(secret.stringData), ...encoded.map((value) => Buffer.from(value, "base64").toString())];
  return [...encoded, ...plain.flatMap(spellingsOf)];
}

function spellingsOf(value: string): string[] {
  return [value.trim(), JSON.stringify(value).slice(1, -1), base64(value)];
}

function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}

function leaves(value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leaves) : [String(value)];
}

type Sides = { before?: KubeObject; after?: KubeObject };

/**
 * Two versions of an object, fit to show. A Secret's values become plus signs, and a value that changed gets more of
 * them on the later side, so that a diff still shows which keys differ.
 */
export function maskSecret({ before, after }: Sides, sensitiveAnnotations: string[] = []): Sides {
  const mask = (object: KubeObject, earlier?: KubeObject): KubeObject => {
    if (!isSecret(object)) return object;
    const hide = (path: Path, value: Json): string => {
      const was = valueAt(earlier, ...path);
      return was !== undefined && was !== value ? CHANGED : HIDDEN;
    };
    const result = { ...object };
    for (const name of VALUE_FIELDS) {
      const values = object[name];
      if (isObject(values))
        result[name] = Object.fromEntries(fieldsOf(values).map(([key, value]) => [key, hide([name, key], value)]));
      else if (values !== undefined) result[name] = HIDDEN;
    }
    const annotations = Object.entries(object.metadata.annotations ?? {});
    if (annotations.length === 0) return result;
    const mayQuote = quotingOf([before, after], annotations);
    const shown = annotations.map(([name, text]) => {
      if (name === LAST_APPLIED) return [name, HIDDEN];
      const tells = sensitiveAnnotations.includes(name) || mayQuote(name, String(text));
      return [name, tells ? hide(["metadata", "annotations", name], text) : text];
    });
    return withValue(result, ["metadata", "annotations"], Object.fromEntries(shown));
  };
  return { before: before && mask(before), after: after && mask(after, before) };
}

/** One object, fit to show. */
export function masked(object: KubeObject, sensitiveAnnotations: string[] = []): KubeObject {
  return maskSecret({ before: object }, sensitiveAnnotations).before ?? object;
}

/** Tools keep copies of an object in its annotations, also of earlier versions. A short value is there by chance. */
function quotingOf(
  secrets: (KubeObject | undefined)[],
  annotations: [string, string][],
): (name: string, text: string) => boolean {
  const values = secrets
    .flatMap((secret) => (secret ? spellingsOfValues(secret) : []))
    .filter(({ length }) => length > 5);
  const searched = annotations.reduce((sum, [name, text]) => sum + name.length + String(text).length, 0);
  // Where a search would take long, all are taken to tell.
  const quotes = (text: string): boolean =>
    values.length * searched > MOST_SEARCHED || values.some((value) => text.includes(value));
  return (name, text) =>
    /\b(data|stringData)\\?"?\s*:/.test(text) || (name !== "argocd.argoproj.io/tracking-id" && quotes(text));
}
