import { Failure } from "../base/errors.ts";
import { field, fieldsOf, isObject, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { checkLimit } from "../base/limits.ts";
import { formatPath, type Path } from "../base/objects/index.ts";
import { renderTemplates, TemplateFailure } from "../languages/index.ts";
import type { ApplicationSet } from "../model/index.ts";
import type { Output } from "./output.ts";

type Style = Pick<ApplicationSet["spec"], "goTemplate" | "goTemplateOptions">;
type Template = { text: string; origin: string };
type Setting = { style: Style; place: string; output: Output };

const SHOWN_CHARACTERS = 400;

/** A template that does not render with some parameters, or renders to no Application. */
export class TemplateError extends Failure {
  constructor({ kind, message }: Failure, place: string, parameters: JsonObject | undefined) {
    const all = parameters ? stringifyJson(parameters) : "";
    const shown = all.length > SHOWN_CHARACTERS ? `${all.slice(0, SHOWN_CHARACTERS)}…` : all;
    super(kind, `${message} (${place}${shown && `, with the parameters ${shown}`})`);
  }
}

/** A copy of `value` for each set of parameters, with every text and key in it rendered. `at` is where it stands. */
export async function interpolate<T extends Json>(
  value: T,
  at: Path,
  all: JsonObject[],
  setting: Setting,
): Promise<T[]> {
  const { output, place } = setting;
  output.add(stringifyJson(value).length * all.length, place);
  const templates = new Map<string, Template>();
  mapTexts(value, at, (text, path) => {
    if (text.includes("{{") && !templates.has(text)) templates.set(text, { text, origin: formatPath(path) });
    return text;
  });
  if (templates.size === 0 || all.length === 0) return all.map(() => value);
  const results = await render([...templates.values()], all, setting);
  return results.map((texts) => {
    const rendered = new Map([...templates.keys()].map((text, i) => [text, texts[i]]));
    // A text that stands in several places was rendered once, and counts for each.
    return mapTexts(value, at, (text) => {
      const result = rendered.get(text) ?? text;
      output.add(result.length - text.length, place);
      return result;
    }) as T;
  });
}

async function render(templates: Template[], all: JsonObject[], setting: Setting): Promise<string[][]> {
  const { style, place, output } = setting;
  if (!style.goTemplate) return substituteAll(templates, all, setting);
  try {
    return await renderTemplates(templates, all, style.goTemplateOptions, output.spent);
  } catch (error) {
    if (!(error instanceof TemplateFailure)) throw error;
    throw new TemplateError(error, place, error.data === undefined ? undefined : all[error.data]);
  }
}

function substituteAll(templates: Template[], all: JsonObject[], { output, place }: Setting): string[][] {
  let bytes = 0;
  return all.map((parameters) =>
    templates.map((template) => {
      const text = substitute(template, parameters);
      bytes += text.length - template.text.length;
      output.check(bytes, place);
      return text;
    }),
  );
}

/** The older style: `{{name}}` gives way to a parameter that is a text, and stays as it is otherwise. */
function substitute({ text, origin }: Template, parameters: JsonObject): string {
  let bytes = text.length;
  const end = text.lastIndexOf("}}") + 2;
  const filled = text.slice(0, end).replace(/\{\{(.*?)\}\}/gs, (tag, name: string) => {
    const value = field(parameters, name.trim());
    if (typeof value !== "string") return tag;
    bytes += value.length - tag.length;
    checkLimit("scriptResultBytes", bytes, origin);
    return value;
  });
  return filled + text.slice(end);
}

function mapTexts(value: Json, path: Path, change: (text: string, path: Path) => string): Json {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value)) return value.map((item, i) => mapTexts(item, [...path, i], change));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    fieldsOf(value).map(([name, item]) => [change(name, [...path, name]), mapTexts(item, [...path, name], change)]),
  );
}
