import { Failure } from "./errors.ts";
import { type Json, parseJson } from "./json.ts";
import { checkLimit } from "./limits.ts";

export type Extent = {
  /** The position after the bracket that closes the first one. It is 0 if none does. */
  end: number;
  values: number;
  depth: number;
};

/**
 * Measures the map or list that a JSON text starts with, and refuses one of too many values. Do this before parsing:
 * `{},` takes twenty times its size once it is an object. `earlier` values count toward the limit.
 */
export function jsonExtent(text: string, subject: string, earlier = 0): Extent {
  let [open, depth, values] = [0, 0, 1];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = closingQuote(text, at);
    if (closes(mark) && --open === 0) return { end: at + 1, values, depth };
    if (opens(mark)) depth = Math.max(depth, ++open);
    if (mark === "," || (opens(mark) && !closes(text[at + 1]))) checkLimit("yamlNodes", earlier + ++values, subject);
  }
  return { end: 0, values, depth };
}

/** Parses what anyone may have sent, within the limits. The parser's own message would quote the text. */
export function readJson(text: string, subject: string): Json {
  const { end, depth } = jsonExtent(text, subject);
  if (end > 0) checkLimit("nesting", depth, subject);
  try {
    return parseJson(text);
  } catch {
    throw new Failure("invalid", `${subject} is not JSON`);
  }
}

const opens = (mark: string | undefined): boolean => mark === "{" || mark === "[";
const closes = (mark: string | undefined): boolean => mark === "}" || mark === "]";

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at;
}
