import { Failure } from "../base/errors.ts";
import { fieldsOf, isObject, type Json } from "../base/json.ts";
import { redactUrls, redactValues } from "../base/redact.ts";
import { decodeText } from "../base/text.ts";
import { parseDocument, splitDocuments } from "../base/yaml/index.ts";
import type { Inputs } from "./inputs.ts";

const MAX_LENGTH = 2000;
const MAX_SEARCHED = 32_000;
const SENSITIVE = /secret|passw|token|credential|private|key$|^(pass|pwd?|auth|dsn|stringData)$/i;

/** The ways in which Helm, Kustomize and Go's YAML libraries quote their input, and what is left of each. */
const QUOTATIONS: [RegExp, string][] = [
  [/ with config: `.*?\n`/gs, ""],
  [/\[patch: ".*"\]/gs, "an inline patch"],
  [/literal sources \[.*, (expected key=value)/gs, "invalid literal source, $1"],
  [/(!!\w+|cannot decode !!\w+) `.*?`/gs, "$1"],
  [/(invalid map key|unsupported map key of type|unknown anchor|contains invalid utf8 bytes).*/gs, "$1"],
  [/map\[(string|interface ?\{\})\]interface ?\{\}\{.*\}/gs, "a map"],
  [/\bmap\[[^\]\s:]+:.*\]/gs, "a map"],
  [/'?\{"\w+":.*\}'?/gs, "an object"],
  [/(\n|[:'"`] ?)(apiVersion|kind|data|stringData):(\n| \S+\n).*/gs, " an object"],
  [/(at '[^']*': )'.*' (does not match|is not valid)/g, "$1the value $2"],
  [/".*" (is not a valid key name)/gs, "a line's key $1"],
  [/key ".*" has no value/g, "a parameter has a key with no value"],
];

/**
 * A tool's message as a Failure, with no Secret's value in it. Passages that quote an input are cut. So are the values of
 * the Secrets among `inputs`, and those under a name such as `password` there or in `given`.
 */
export async function toolFailure(subject: string, message: string, inputs: Inputs, given: Json): Promise<Failure> {
  const documents = [given, inputs.forPlugins ?? null];
  for (const [path, file] of inputs.files()) documents.push(...valuesOf(decodeText(await file.read()), path));
  const values = documents.flatMap((document) => sensitiveValues(document, "plain"));
  // A short value is more likely a name or a switch, and hiding it would garble the message.
  const data = values.filter((value) => value.length >= 6);
  // The patterns take too long on a huge message, and one that is cut short could end inside a quotation.
  const searched = message.length > MAX_SEARCHED ? (/^[^`"'{[\n]{0,200}\b/.exec(message)?.[0] ?? "") : message;
  const unquoted = QUOTATIONS.reduce((text, [pattern, rest]) => text.replace(pattern, rest), searched);
  const text = redactValues(redactUrls(unquoted), data).replace(/\s+/g, " ").trim();
  return new Failure("invalid", `${subject}: ${text.slice(0, MAX_LENGTH) || "the tool failed without a message"}`);
}

/** The documents of a YAML text that parse. */
export function valuesOf(text: string, origin: string): Json[] {
  const attempt = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      if (error instanceof Failure) return [];
      throw error;
    }
  };
  const reading = { place: () => origin, values: 0 };
  return attempt(() => splitDocuments(text, origin)).flatMap((each) =>
    attempt(() => [parseDocument(each, reading).value]),
  );
}

function sensitiveValues(value: Json, context: "plain" | "sensitive"): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => sensitiveValues(item, context));
  if (!isObject(value)) return context === "sensitive" ? [String(value), String(value).replace(/^[^=]*=/, "")] : [];
  return fieldsOf(value).flatMap(([name, item]) => {
    if (name === "name" || name === "namespace") return [];
    const named = name === "value" && SENSITIVE.test(String(value.name));
    const sensitive = named || SENSITIVE.test(name) || (name === "data" && value.kind === "Secret");
    return sensitiveValues(item, sensitive ? "sensitive" : context);
  });
}
