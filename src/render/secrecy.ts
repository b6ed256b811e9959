import { Failure } from "../base/errors.ts";
import { fieldsOf, isObject, type Json } from "../base/json.ts";
import type { Manifest } from "../base/manifests/index.ts";
import { describe, refOf, without } from "../base/objects/index.ts";
import { isSecret, redactValues } from "../base/redact.ts";
import type { Outcome } from "./cache.ts";
import type { Inputs } from "./inputs.ts";
import type { Plaintext } from "./plaintext.ts";

/** A shorter value is in any output by chance. */
const SHORTEST = 6;
const CERTIFICATES = /^(\s*-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----)+\s*$/;
const TEMPLATE = /(?<![\w.-])[\w.-]+\/templates\/[\w./-]+(:\d+){0,2}/;

/**
 * Runs a tool on inputs that hold secrets, and lets none out but in a Secret's data, which is masked wherever it is shown.
 * When in doubt it runs the tool again with the secrets disguised: what comes out both times is not from them.
 */
export async function keepingSecrets<T extends Outcome>(
  subject: string,
  inputs: Inputs,
  run: (inputs: Inputs) => Promise<T>,
): Promise<T> {
  const attempt = (given: Inputs): Promise<T | Failure> =>
    run(given).catch((error: unknown) => (error instanceof Failure ? error : Promise.reject(error)));
  const outcome = await attempt(inputs);
  if (outcome instanceof Failure) {
    if (inputs.plaintexts.length === 0) throw outcome;
    const texts = inputs.plaintexts.map(({ text }) => text);
    if (outcome.kind !== "invalid") throw new Failure(outcome.kind, redactValues(outcome.message, texts));
    const control = await attempt(inputs.disguised());
    if (control instanceof Failure && control.message === outcome.message) throw outcome;
    const place = TEMPLATE.exec(redactValues(outcome.message, texts.filter(isTelling)))?.[0];
    const cause = "the message is withheld, as it depends on a secret value and may quote it";
    throw new Failure("invalid", `${subject}: the render fails${place ? ` at ${place}` : ""}; ${cause}`);
  }
  const found = sightings(outcome, inputs.plaintexts);
  if (found.length === 0) return outcome;
  const control = await attempt(inputs.disguised());
  const byChance = control instanceof Failure ? [] : sightings(control, inputs.plaintexts).map(({ key }) => key);
  for (const { key, name, where } of found) {
    if (byChance.includes(key)) {
      byChance.splice(byChance.indexOf(key), 1);
      continue;
    }
    const shown = redactValues(where, inputs.plaintexts.map(({ text }) => text).filter(isTelling));
    const advice = "put it in a Secret's data or, if it is no secret, with the plain values";
    throw new Failure("refused", `${subject}: ${name} would be readable in ${shown}; ${advice}`);
  }
  return outcome;
}

function isTelling(text: string): boolean {
  return text.length >= SHORTEST;
}

type Sighting = { key: string; name: string; where: string };

/** Where plaintexts are in the parts of an output that are shown: in base64, or a line of one as it is. */
function sightings(outcome: Outcome, plaintexts: Plaintext[]): Sighting[] {
  if (plaintexts.length === 0 || !("manifests" in outcome)) return [];
  const fields = outcome.manifests.flatMap(shownFields);
  const all = fields.map(({ text }) => text).join("\n");
  return plaintexts.flatMap(({ text: whole, name }) => {
    if (!isTelling(whole) || CERTIFICATES.test(whole)) return [];
    const lines = whole.split("\n").map((line) => line.trim());
    const spellings = [...lines, ...lines.map((line) => JSON.stringify(line).slice(1, -1))]
      .filter(isTelling)
      .concat(Buffer.from(whole).toString("base64"));
    return [...new Set(spellings)]
      .filter((spelling) => all.includes(spelling))
      .flatMap((spelling) =>
        fields
          .filter(({ text }) => text.includes(spelling))
          .map(({ object, path }) => ({
            key: [object.kind, path, name, spelling].join("\0"),
            name,
            where: `${path} of ${describe(refOf(object))}`,
          })),
      );
  });
}

function shownFields({ object }: Manifest): (Pick<Manifest, "object"> & { path: string; text: string })[] {
  const textsIn = (value: Json, path: string[]): ReturnType<typeof shownFields> => {
    const here = (text: string) => ({ object, path: path.join(".") || "a key", text });
    if (Array.isArray(value)) return value.flatMap((item, i) => textsIn(item, [...path, String(i)]));
    if (!isObject(value)) return [here(String(value))];
    return fieldsOf(value).flatMap(([key, item]) => [here(key), ...textsIn(item, [...path, key])]);
  };
  return textsIn(isSecret(object) ? without(object, [["data"], ["stringData"]]) : object, []);
}
