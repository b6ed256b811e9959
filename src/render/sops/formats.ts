import { Failure } from "../../base/errors.ts";
import { field, fieldsOf, isObject, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { locate, parseDocument, splitDocuments, stringifyYaml } from "../../base/yaml/index.ts";

/** One document of an encrypted file, less its `sops` field. */
export type Content = { value: JsonObject; lineOf(path: string[]): number };

/** An encrypted file taken apart, and the way to put its documents together again. */
export type Envelope = { metadata: JsonObject; contents: Content[]; write(documents: Json[]): Buffer };

/** Nothing for a file that only quotes an encrypted one. */
export function envelopeOf(text: string, origin: string): Envelope | undefined {
  if (/^\[sops\]/m.test(text))
    throw new Failure("unsupported", `${origin}: an INI file is not decrypted; encrypt it with --input-type binary`);
  return /^sops_\w+=/m.test(text) ? dotenv(text) : structured(text, origin);
}

function structured(text: string, origin: string): Envelope | undefined {
  const reading = { place: (line: number): string => `${origin}:${line}`, values: 0 };
  const parsed = splitDocuments(text, origin).flatMap((document) => {
    const { value } = parseDocument(document, reading);
    return isObject(value) ? { document, value } : [];
  });
  const metadata = parsed.map(({ value }) => value.sops).find(isObject);
  if (!metadata) return undefined;
  const contents = parsed.map(({ document, value: { sops, ...value } }) => {
    const find = locate(document);
    return { value, lineOf: (path: string[]) => find(path).line };
  });
  const isJson = parsed[0]?.document.format === "json";
  // Any other kind of file is encrypted whole, as the one field of a JSON object.
  const isWhole = isJson && !origin.endsWith(".json") && Object.keys(contents[0]?.value ?? {}).join() === "data";
  const write = (documents: Json[]): Buffer => {
    if (isWhole) return Buffer.from(String(field(documents[0], "data")));
    return Buffer.from(documents.map((each) => (isJson ? stringifyJson(each) : stringifyYaml(each))).join("---\n"));
  };
  return { metadata, contents, write };
}

function dotenv(text: string): Envelope {
  const entries = [...text.matchAll(/^([^#=\r\n][^=\r\n]*)=(.*)$/gm)].map(
    ([, key = "", value = ""]): [string, string] => [key, value.replaceAll("\\n", "\n")],
  );
  const own = entries.filter(([key]) => !key.startsWith("sops_"));
  const flat = Object.fromEntries(entries);
  const metadata = {
    mac: flat.sops_mac,
    lastmodified: flat.sops_lastmodified,
    mac_only_encrypted: flat.sops_mac_only_encrypted === "true",
    key_groups: entries.some(([key]) => key.startsWith("sops_key_groups")) ? [] : undefined,
    age: entries.flatMap(([key, enc]) => (/^sops_age__list_\d+__map_enc$/.test(key) ? { enc } : [])),
  };
  const lineOf = ([name]: string[]): number => own.findIndex(([key]) => key === name);
  const write = ([document]: Json[]): Buffer => {
    const fields = isObject(document) ? fieldsOf(document) : [];
    return Buffer.from(fields.map(([key, value]) => `${key}=${String(value).replaceAll("\n", "\\n")}\n`).join(""));
  };
  return { metadata, contents: [{ value: Object.fromEntries(own), lineOf }], write };
}
