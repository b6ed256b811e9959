import { z } from "zod";
import type { Answer } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { stringAt } from "../../base/objects/index.ts";
import { withoutFinalSlash } from "../../base/repository.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import { read } from "../../model/index.ts";

/** A request to a receiver. It throws unless that has accepted it. */
export type Call = (
  url: string,
  request: { method?: string; headers?: Record<string, string>; json?: Json; body?: string; insecure?: boolean },
) => Promise<Answer>;

export type Notice = { recipient: string; message: string; template: string; call: Call };

type Given = { value: Json; origin: string };

export type Service = {
  /** Templates for the fields that a template leaves out. */
  usual?: JsonObject;
  send(settings: Given, part: Given, notice: Notice): Promise<unknown>;
};

/** A service from the schemas of its settings and of its part of a template. */
export function service<Settings extends Json, Part extends Json>(definition: {
  settings: z.ZodType<Settings>;
  part: z.ZodType<Part>;
  usual?: JsonObject;
  send(settings: Settings, part: Part, notice: Notice): Promise<unknown>;
}): Service {
  return {
    usual: definition.usual,
    send: (settings, part, notice) =>
      definition.send(
        read(definition.settings, settings.value, settings.origin).value,
        read(definition.part, part.value, part.origin).value,
        notice,
      ),
  };
}

export const text = z.coerce.string().optional();
export const flag = z.boolean().optional();
export const texts = z.record(z.string(), z.coerce.string());
export const login = z.object({ username: z.coerce.string(), password: z.coerce.string() }).optional();

/** Templates give structures as text, in JSON or YAML. */
export const structure = z
  .string()
  .transform((given): Json | undefined => parseYaml(given, "the template's output") ?? undefined)
  .optional();

/** Go reads a key in any case, and the manual spells this one in two ways. */
export const apiUrl = { apiURL: text, apiUrl: text };

export function apiUrlIn({ apiURL, apiUrl }: { apiURL?: string; apiUrl?: string }, usual?: string): string {
  const url = apiURL || apiUrl || usual;
  if (!url) throw new Failure("invalid", "the service needs apiURL");
  return withoutFinalSlash(url);
}

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });

export function basic(given: z.infer<typeof login>): Record<string, string> | undefined {
  return given && { authorization: `Basic ${Buffer.from(`${given.username}:${given.password}`).toString("base64")}` };
}

/** What a service's settings hold for a recipient: an address, or a key. */
export function entryFor(recipient: string, entries: Record<string, string>, name: string): string {
  const found = stringAt(entries, recipient);
  if (!found) throw new Failure("invalid", `the service's ${name} has no entry "${recipient}"`);
  return found;
}

/** Within a service's limit, in characters. */
export function cut(whole: string, most: number): string {
  const letters = [...whole];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : whole;
}
