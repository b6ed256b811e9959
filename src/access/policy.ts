import { Failure } from "../base/errors.ts";
import { matchGlob } from "../base/glob.ts";
import { MultiMap, obtain } from "../base/maps.ts";
import { compileRegexp } from "../base/regexp.ts";
import type { Project } from "../model/index.ts";
import type { Values } from "../settings/index.ts";
import { BUILT_IN } from "./built-in-roles.ts";
import type { Caller, Right } from "./types.ts";

type Test = (text: string) => boolean;
type Rule = { resource: Test; action: Test; object: Test; allows: boolean };
type Asker = Pick<Caller, "kind" | "subject" | "groups">;
type Mode = "glob" | "regex";

type Options = { mode: Mode; defaultRole?: string; withoutBuiltIn?: boolean };

const FORMS: Record<string, string> = {
  p: "p, SUBJECT, RESOURCE, ACTION, OBJECT, allow or deny",
  g: "g, SUBJECT, ROLE",
};
const CELL = /, *(?:"((?:[^"]|"")*)" *(?=,|$)|([^,]*))/g;

/** The cells of each line of a policy. Throws at one that has neither form. */
export function readLines(text: string, origin: string): string[][] {
  return text.split("\n").flatMap((raw, i) => {
    const line = raw.trim();
    if (line === "" || line.startsWith("#")) return [];
    const cells = [...`,${line}`.matchAll(CELL)].map(
      ([, quoted, bare = ""]) => quoted?.replaceAll('""', '"') ?? bare.trim(),
    );
    const [kind = ""] = cells;
    const form = Object.hasOwn(FORMS, kind) ? FORMS[kind] : undefined;
    if (cells.length === form?.split(",").length) return [cells];
    throw new Failure("invalid", `${origin}, line ${i + 1}: must be "${form ?? Object.values(FORMS).join('" or "')}"`);
  });
}

/** The policy that the keys of `argocd-rbac-cm` make up. */
export function policyIn(values: Values, { defaultRole, withoutBuiltIn }: Omit<Options, "mode"> = {}): Policy {
  const keys = Object.keys(values.data).filter((key) => /^policy\.(.*\.)?csv$/.test(key));
  const lines = keys.flatMap((key) => readLines(values.data[key] ?? "", values.place(key)));
  return new Policy(lines, {
    mode: values.choice("policy.matchMode", ["glob", "regex"]),
    withoutBuiltIn,
    defaultRole: defaultRole || values.text("policy.default"),
  });
}

/** Some lines of policy, by subject. */
class Book {
  readonly rules = new MultiMap<string, Rule>();
  readonly roles = new MultiMap<string, string>();

  constructor(lines: string[][], mode: Mode) {
    const test = (pattern = ""): Test =>
      mode === "glob" || pattern === "*" ? (text) => matchGlob(pattern, text) : compileRegexp(pattern);
    for (const [kind, subject = "", second = "", action, object, effect = ""] of lines) {
      if (kind === "g") this.roles.add(subject, second);
      // Argo CD passes over `Deny` and `deny # why`, which were meant to hold.
      else if (effect === "allow" || /^deny\b/i.test(effect))
        this.rules.add(subject, {
          resource: test(second),
          action: test(action),
          object: test(object),
          allows: effect === "allow",
        });
    }
  }
}

const BUILT_IN_BOOK = new Book(BUILT_IN, "glob");

/**
 * Who may do what. The default role, the caller and each of its groups are asked apart, and one yes is enough. For
 * each of them, a deny in any of its roles beats every allow.
 */
export class Policy {
  readonly #own: Book;
  readonly #ofProjects = new WeakMap<Project, Book>();

  constructor(
    lines: string[][] = [],
    private readonly options: Options = { mode: "glob" },
  ) {
    this.#own = new Book(lines, options.mode);
  }

  /** The test for the objects of one project, or of none. A list asks for it once, and runs it on each item. */
  judge(caller: Asker, right: Right, project?: Project): Test {
    const ruleSets = this.#ruleSets(caller, right, project);
    return (object) =>
      ruleSets.some(
        (rules) =>
          rules.some((rule) => rule.allows && rule.object(object)) &&
          !rules.some((rule) => !rule.allows && rule.object(object)),
      );
  }

  /** Whether some line allows the right on some object. A deny may still take it away. */
  mentions(caller: Asker, right: Right, project?: Project): boolean {
    return this.#ruleSets(caller, right, project).some((rules) => rules.some(({ allows }) => allows));
  }

  #ruleSets(caller: Asker, right: Right, project?: Project): Rule[][] {
    const books = [
      ...(this.options.withoutBuiltIn ? [] : [BUILT_IN_BOOK]),
      this.#own,
      ...(project ? [this.#bookOf(project)] : []),
    ];
    // A project's token is good for no other project, whatever roles it has been given.
    const isStranger = caller.kind === "project" && project && caller.subject.split(":")[1] !== project.metadata.name;
    // As in Argo CD, a group counts only where some line gives it a role.
    const groups = caller.groups.filter((group) => books.some(({ roles }) => roles.get(group).length > 0));
    const subjects = [this.options.defaultRole, ...(isStranger ? [] : [caller.subject, ...groups])];
    return subjects.flatMap((subject) => (subject ? [rulesOf(subject, right, books)] : []));
  }

  /** A project with a malformed line gives nobody anything, as that line may have been a deny. */
  #bookOf(project: Project): Book {
    return obtain(this.#ofProjects, project, () => {
      try {
        return new Book(linesOf(project), this.options.mode);
      } catch (error) {
        if (error instanceof Failure) return new Book([], "glob");
        throw error;
      }
    });
  }
}

function rulesOf(subject: string, { resource, action }: Right, books: Book[]): Rule[] {
  const roles = new Set([subject]);
  for (const role of roles) for (const inherited of books.flatMap((book) => book.roles.get(role))) roles.add(inherited);
  const rules = [...roles].flatMap((role) => books.flatMap((book) => book.rules.get(role)));
  return rules.filter((rule) => rule.resource(resource) && rule.action(action));
}

function linesOf({ metadata: { name = "" }, spec }: Project): string[][] {
  return (spec.roles ?? []).flatMap(({ name: role, policies = [], groups = [] }) => {
    const subject = `proj:${name}:${role}`;
    const lines = [...policies, ...groups.map((group) => `g, ${group}, ${subject}`)];
    return [["p", subject, "projects", "get", name, "allow"], ...readLines(lines.join("\n"), subject)];
  });
}
