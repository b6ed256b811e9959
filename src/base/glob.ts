import { Failure } from "./errors.ts";

type Part =
  | { type: "character"; accepts: (character: string) => boolean }
  | { type: "wildcard" | "star" | "double star" }
  | { type: "choice"; options: Part[][] };

const TOKEN = /\\.|\*\*+|\[(?:\\.|[^\]\\])+\]|./gsu;
const CLASS_ITEM = /\\?(.)(?:-\\?(.))?/gsu;
const MAX_DEPTH = 32;

/**
 * Whether all of `text` matches a glob of Argo CD's kind: `*`, `?`, `[a-z]`, `[!a-z]`, `{one,other}` and `\` escapes.
 * `*` and `?` cross anything but `separator`, and `**` crosses that too. A malformed pattern matches nothing.
 * The time is proportional to the length of the pattern times that of the text.
 */
export function matchGlob(pattern: string, text: string, { separator }: { separator?: string } = {}): boolean {
  if (pattern === "*" && separator === undefined) return true;
  if (!/[*?[{\\]/.test(pattern)) return pattern === text;
  if (separator === undefined && !/[?[{\\]/.test(pattern)) return matchStars(pattern.split("*"), text);
  const parts = parse(pattern);
  if (!parts) return false;
  const characters = [...text];

  // `reached[n]` says whether the parts so far can match the first n characters.
  const advance = (reached: boolean[], part: Part): boolean[] => {
    if (part.type === "choice") {
      const ends = part.options.map((option) => option.reduce(advance, reached));
      return reached.map((_, at) => ends.some((end) => end[at]));
    }
    const repeats = part.type === "star" || part.type === "double star";
    const next = [repeats && reached[0] === true];
    for (const [at, character] of characters.entries()) {
      const fits =
        part.type === "character" ? part.accepts(character) : part.type === "double star" || character !== separator;
      next.push(Boolean(repeats ? reached[at + 1] || (fits && next[at]) : fits && reached[at]));
    }
    return next;
  };
  return parts.reduce(advance, [true, ...characters.map(() => false)]).at(-1) === true;
}

/** The usual pattern has only stars between its words, and a policy tries it on thousands of names for one list. */
function matchStars([first = "", ...words]: string[], text: string): boolean {
  const last = words.pop() ?? "";
  let at = first.length;
  for (const word of words) {
    const found = text.indexOf(word, at);
    if (found === -1) return false;
    at = found + word.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

/** Refuses a malformed pattern, for callers to whom matching nothing would be a silent fault. */
export function checkGlob(pattern: string, subject: string): void {
  if (!parse(pattern)) throw new Failure("invalid", `${subject}: "${pattern}" is not a well-formed glob`);
}

function parse(pattern: string): Part[] | undefined {
  const open: { options: Part[][]; outer: Part[] }[] = [];
  let parts: Part[] = [];
  for (const [token] of pattern.matchAll(TOKEN)) {
    const choice = open.at(-1);
    if (token === "[" || token === "\\" || open.length > MAX_DEPTH) return undefined;
    if (token === "{") {
      open.push({ options: [], outer: parts });
      parts = [];
    } else if (choice && token === ",") {
      choice.options.push(parts);
      parts = [];
    } else if (choice && token === "}") {
      choice.outer.push({ type: "choice", options: [...choice.options, parts] });
      parts = choice.outer;
      open.pop();
    } else parts.push(partOf(token));
  }
  return open.length === 0 ? parts : undefined;
}

function partOf(token: string): Part {
  if (token === "?") return { type: "wildcard" };
  if (token.startsWith("*")) return { type: token === "*" ? "star" : "double star" };
  if (!token.startsWith("[")) {
    const literal = token.replace(/^\\/, "");
    return { type: "character", accepts: (character) => character === literal };
  }
  const negated = token.startsWith("[!");
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(CLASS_ITEM)];
  const lists = (character: string): boolean =>
    ranges.some(([, low = "", high = low]) => low <= character && character <= high);
  return { type: "character", accepts: (character) => lists(character) !== negated };
}
