import { Failure } from "../errors.ts";
import { jsonExtent } from "../json-extent.ts";
import { checkLimit } from "../limits.ts";

/** One document of a stream, not parsed yet. Its lines end in `\n`. */
export type Document = {
  format: "yaml" | "json";
  text: string;
  /** The line of the stream on which the text starts. */
  line: number;
  /** The line of a `...` that has more text after it, which kubectl does not read. */
  cutAt?: number;
};

const SEPARATOR = /^---(.*)\n?/gm;
const END = /^\.\.\.(?=\s|$)/m;
const CONTENT = /^[ \t]*(?!\.\.\.\s*$)[^\s#]/m;

/** The brackets and the strings of a JSON text. One pattern for a whole string would overflow on a long one. */
export function* jsonTokens(text: string): Generator<{ token: string; index: number }> {
  let open: number | undefined;
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}[\]]/g)) {
    if (open === undefined) {
      if (mark === '"') open = index;
      else yield { token: mark, index };
    } else if (mark === '"') {
      yield { token: text.slice(open, index + 1), index: open };
      open = undefined;
    }
  }
}

export function lineBreaks(text: string, end = text.length): number {
  let breaks = 0;
  for (let at = text.indexOf("\n"); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) breaks++;
  return breaks;
}

/** Cuts a stream as kubectl does: JSON objects one after another, then YAML at every line that starts with `---`. */
export function splitDocuments(input: string, origin: string): Document[] {
  checkLimit("fileBytes", new TextEncoder().encode(input).length, origin);
  // A blank line or a comment is no value, and still costs many times its size.
  for (let lines = 0, ends = /\r\n?|\n/g; ends.test(input); ) checkLimit("fileLines", ++lines, origin);
  let rest = input.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  let line = 1;
  const documents: Document[] = [];
  for (let values = 0; /^\s*\{/.test(rest); ) {
    const extent = jsonExtent(rest, origin, values);
    const text = rest.slice(0, extent.end);
    if (!isJson(text)) break;
    documents.push({ format: "json", text, line });
    values += extent.values;
    line += lineBreaks(text);
    rest = rest.slice(text.length);
  }
  return documents.concat(splitYaml(rest, line, origin));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function splitYaml(stream: string, firstLine: number, origin: string): Document[] {
  const documents: Document[] = [];
  let line = firstLine;
  let start = 0;
  const take = (end: number): void => {
    // Files that were joined keep a byte-order mark each.
    const text = stream.slice(start, end).replace(/^\uFEFF/, "");
    // Comments above the first `---` are no document, and neither is the end of the stream.
    const isDocument = CONTENT.test(text) || (start > 0 && (end < stream.length || text.trim() !== ""));
    if (isDocument) checkLimit("yamlNodes", documents.push(yamlDocument(text, line, origin)), origin);
    line += lineBreaks(text);
  };
  for (const { 0: separator, 1: after = "", index } of stream.matchAll(SEPARATOR)) {
    take(index);
    if (!/^\s*(?:#|$)/.test(after)) {
      throw new Failure("invalid", `${origin}:${line}: only a comment may follow "---" on its line`);
    }
    line++;
    start = index + separator.length;
  }
  take(stream.length);
  return documents;
}

function yamlDocument(text: string, line: number, origin: string): Document {
  const end = text.includes("...") ? text.search(END) : -1;
  if (end === -1) return { format: "yaml", text, line };
  const cutAt = CONTENT.test(text.slice(end + 3)) ? line + lineBreaks(text, end) : undefined;
  if (cutAt && !CONTENT.test(text.slice(0, end))) {
    throw new Failure("invalid", `${origin}:${cutAt}: "..." ends a document that has not begun; did you mean "---"?`);
  }
  return { format: "yaml", text: text.slice(0, end), line, cutAt };
}
