import { digest } from "../../base/digest.ts";
import { Failure } from "../../base/errors.ts";
import { field, type Json } from "../../base/json.ts";
import { decodeText } from "../../base/text.ts";
import { extension } from "../../model/index.ts";
import { type FileNode, fileOf, Memo } from "../../sources/index.ts";
import { type Inputs, MAIN } from "../inputs.ts";
import type { Job } from "../job.ts";
import { disguise, type Plaintext, type Scalar, type SecretFile, withScalars } from "../plaintext.ts";
import { doWithout } from "../surroundings.ts";
import { dataKeyOf, decrypt, isEncrypted, standInFor, withoutComments } from "./cipher.ts";
import { type Envelope, envelopeOf } from "./formats.ts";

/** A file that no key opens has only stand-ins. */
type Unsealed = SecretFile | { standIn: Buffer };

const envelopes = new Memo<{ envelope?: Envelope; bytes: number }>(8 * 1024 ** 2, ({ bytes }) => bytes + 256);
const opened = new Memo<{ file?: SecretFile }>(8 * 1024 ** 2, ({ file }) => 3 * (file?.plain.length ?? 0) + 256);

/** Decrypts those of the files that a run names which SOPS has encrypted, if the Application asks for that. */
export async function unsealInputs(job: Job, inputs: Inputs): Promise<void> {
  if (!extension(job.application, "sops")) return;
  for (const [place, file] of inputs.files()) {
    const unsealed = await unseal(job, file, place.replace(`${MAIN}/`, ""), "any");
    if (unsealed && "plain" in unsealed) inputs.putSecret(place, unsealed);
    else if (unsealed) inputs.put(place, fileOf(unsealed.standIn));
  }
}

/** Nothing for a file that is not encrypted, or that is not of the `wanted` sort. */
export async function unseal(
  job: Job,
  file: FileNode,
  origin: string,
  wanted: "any" | "manifests",
): Promise<Unsealed | undefined> {
  const { envelope } = await envelopes.get(`${file.id} ${origin}`, async () => {
    const text = decodeText(await file.read());
    const isSealed = text.includes("ENC[AES256_GCM,") && /^(sops:|sops_\w+=|\[sops\])|"sops":/m.test(text);
    return isSealed ? { envelope: envelopeOf(text, origin), bytes: text.length } : { bytes: 0 };
  });
  if (!envelope || (wanted === "manifests" && !envelope.contents.some(({ value }) => isManifest(value))))
    return undefined;
  const { keys } = job.surroundings;
  const identities = keys?.texts().flatMap((text) => text.match(/^[ \t]*AGE-SECRET-KEY-[\w-]+/gm) ?? []) ?? [];
  const { file: secret } = await opened.get(digest([job.project, identities, file.id, origin]), async () => {
    const key = await dataKeyOf(
      envelope,
      identities.map((each) => each.trim()),
    );
    return key ? { file: secretFileOf(envelope, decrypt(envelope, key, origin), origin) } : {};
  });
  if (secret) return secret;
  const documents = envelope.contents.map(({ value }) => withoutComments(value));
  const known = documents.filter((each) => !(isManifest(each) && isEncrypted(field(each, "kind"))));
  const madeUp = known.map((document) =>
    withScalars(document, (value) => {
      if (!isEncrypted(value)) return value;
      checkIsSecret(document, origin);
      return standInFor(value);
    }),
  );
  const effect = known.length < documents.length ? "its objects are left out" : "its values are stand-ins";
  doWithout(job, `${origin} is encrypted, and ${whyShut(envelope, job, identities)}`, effect);
  return { standIn: envelope.write(madeUp) };
}

function whyShut({ metadata }: Envelope, { surroundings: { keys } }: Job, identities: string[]): string {
  if (metadata.key_groups) return "its key is split among key groups, which bowline does not join";
  if (!Array.isArray(metadata.age) || metadata.age.length === 0) return "has no age recipient";
  if (!keys) return "this render has no keys";
  return identities.length > 0 ? `no key in ${keys.place} opens it` : `there is no age key in ${keys.place}`;
}

function isManifest(document: Json): boolean {
  return ["apiVersion", "kind", "metadata"].every((name) => field(document, name) !== undefined);
}

function checkIsSecret(document: Json, origin: string): void {
  if (!isManifest(document) || (field(document, "kind") === "Secret" && field(document, "apiVersion") === "v1")) return;
  throw new Failure("refused", `${origin}: an object that is no Secret has encrypted values, which a diff would show`);
}

function secretFileOf({ contents, write }: Envelope, values: Map<string, Scalar>, origin: string): SecretFile {
  const decrypted = (value: Scalar): Scalar => (isEncrypted(value) ? (values.get(value) ?? value) : value);
  const plaintexts: Plaintext[] = [];
  const documents = contents.map((content) => {
    const sealed = withoutComments(content.value);
    const plain = withScalars(sealed, decrypted);
    const disguised = withScalars(sealed, (value, path) => {
      if (!isEncrypted(value)) return value;
      checkIsSecret(plain, origin);
      const [text, name] = [String(decrypted(value)), `${path.join(".")} of ${origin}`];
      // SOPS encrypts a Secret's kind and name too, unless it is told otherwise.
      if (isManifest(plain) && path[0] !== "data" && path[0] !== "stringData") return decrypted(value);
      const isEncoded = isManifest(plain) && path[0] === "data";
      plaintexts.push({ text: isEncoded ? Buffer.from(text, "base64").toString() : text, name });
      return disguise(decrypted(value), name);
    });
    return { plain, disguised };
  });
  return {
    plain: write(documents.map(({ plain }) => plain)),
    disguised: write(documents.map(({ disguised }) => disguised)),
    plaintexts,
  };
}
