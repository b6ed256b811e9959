import fc from "fast-check";
import { expect, test } from "vitest";
import { anyJson, anyText, seeded } from "../../../test/support/arbitraries.ts";
import { Failure } from "../errors.ts";
import { stringifyJson } from "../json.ts";
import { limits } from "../limits.ts";
import { parseYaml, stringifyYaml } from "./index.ts";

const read = (text) => parseYaml(text, "f.yaml");

// The values in the next two tables are those that kubectl 1.34 gives.
test.each([
  ["[yes, Off, y, yEs, ~, NULL]", [true, false, true, "yEs", null, null]],
  ["[0644, 0o644, 089, 0x1F, 0b11, 1_000, _1, -0]", [420, 420, 89, 31, 3, 1000, "_1", 0]],
  ["[1e3, .5_0, ._5, 1e999, 12:30, 2024-03-09]", [1000, 0.5, "._5", "1e999", "12:30", "2024-03-09"]],
  ["[9007199254740993, 1e18, 9223372036854775808]", [9007199254740993n, 10n ** 18n, 2 ** 63]],
  ["[!!str 1, !!float 1, !!binary aGk=, !other 1, !other [1]]", ["1", 1, "hi", "1", [1]]],
  [
    "{on: a, 0x10: b, 1.50: c, 1e6: d, 3.14159265358979: e}",
    { true: "a", 16: "b", 1.5: "c", "1e+06": "d", 3.1415927: "e" },
  ],
  ["a: 1\na: 2", { a: 2 }],
  ["80: own\n<<: [{80: a, 81: a, 82: a}, {82: b}]\n81: own", { 80: "a", 81: "own", 82: "a" }],
  ["a: &a {<<: {p: 1}}\nb: *a\n'<<': 1", { a: { p: 1 }, b: { p: 1 }, "<<": 1 }],
  ["a: \"it\\'s \\'\"\nb: '\\/'", { a: "it's '", b: "\\/" }],
  ["a: &a\n  !!merge <<: {p: 1}\n  q: 2\nb:\n  !!merge <<: *a", { a: { p: 1, q: 2 }, b: { p: 1, q: 2 } }],
  ["[0b-1, 0b+1]", [-1, 1]],
  ["[cat, -]", ["cat", "-"]],
  ["a: |# comment\n  x", { a: "x\n" }],
  ["a: &x b\n*x: c", { a: "b", b: "c" }],
  ["a:\n  b:\n  |-\n    x\n  c:\n  -\n  |\n    y", { a: { b: "x", c: ["y\n"] } }],
  ["a: [\n\t1]\nb: |\n  x\n  \ty\nc: 1\n \t\n", { a: [1], b: "x\n\ty\n", c: 1 }],
  ['\ufeff{\r\n\t"a": "\\/"\r\n}', { a: "/" }],
  ["---\n# nothing\n", null],
])("reads %j", (text, value) => {
  expect(read(text)).toEqual(value);
});

test.each([
  ["a: 1\nb: .inf", /^f.yaml:2: .*infinite/],
  ["a: 1\n~: 2", /^f.yaml:2: a key is null/],
  ["a: 1\nb: {{ .Values.b }}", /^f.yaml:2: a key is a map/],
  ["a: 1\n<<: text", /^f.yaml:2: "<<" needs a map/],
  ["a: &a\n  b: *a", /^f.yaml:2: an alias stands inside/],
  ['a: "1"\n\t\nb: 2', /^f.yaml:2: a tab/],
  ["a:\n-\tb", /^f.yaml:2: a tab/],
  ['a: 1\nb: "\\/"', /^f.yaml:2: .*backslash/],
  ["a: 1\r\nb: \u001b", /^f.yaml:2: a control character/],
  ["a: 1\n--- b", /^f.yaml:2: only a comment/],
  ["a: 1\n@b: 2", /^f.yaml:2: .*does not continue/],
  ["...\na: 1", /^f.yaml:1: "..." ends/],
])("refuses %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("a second document is an error", () => {
  expect(() => read("a: 1\n---\n\nb: 2")).toThrow("f.yaml:4: a second document");
});

test("an error is a Failure with a line, and never quotes the text", () => {
  fc.assert(
    fc.property(fc.constantFrom("", "*", "!", "!!", "!<", "&", "!!int ", '"\\'), anyText, anyText, (lead, a, b) => {
      try {
        read(`password: ${lead}${a}hunter2${b}\n`);
      } catch (error) {
        expect(error).toBeInstanceOf(Failure);
        expect(error.message).toMatch(/^f\.yaml:\d+: /);
        expect(error.message).not.toContain("hunter2");
      }
    }),
    seeded(2000),
  );
});

test("any tag on any kind of node gives a value or a Failure", () => {
  const tags = ["!", "!<?>", "!<!>", "!<!plain>", "!own", "!!null", "!!int", "!!binary", "!!str", "!!map", "!!merge"];
  const texts = tags.flatMap((tag) => ["", "1", '""', "[]", "{}", "|", "&b", "*a"].map((node) => `${tag} ${node}`));
  for (const text of texts.flatMap((each) => [`x: &a 1\ny: ${each}\n`, `x: &a 1\n? ${each}\n: 1\n`])) {
    try {
      read(text);
    } catch (error) {
      expect(error, text).toBeInstanceOf(Failure);
    }
  }
});

const aliasLevels = (first, levels, wrap) =>
  [`l0: &l0 ${first}`, ...Array.from({ length: levels }, (_, i) => `l${i + 1}: &l${i + 1} ${wrap(`*l${i}`)}`)].join(
    "\n",
  );
const tenfold = (alias) => `[${Array(10).fill(alias)}]`;
const nested = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;

test.each([
  ["aliases of lists", aliasLevels("x", 9, tenfold), "yamlNodes"],
  ["aliases of a long string", aliasLevels("x".repeat(100_000), 3, tenfold), "yamlNodes"],
  ["merges", aliasLevels("{a: 1}", 9, (alias) => `{<<: ${tenfold(alias)}}`), "yamlNodes"],
  ["nesting", nested(limits.nesting.value + 1), "nesting"],
  ["nesting far deeper than the stack", nested(100_000), "nesting"],
  ["nesting through aliases", aliasLevels("x", 300, (alias) => `[${alias}]`), "nesting"],
  ["nesting in JSON", `{"a": ${nested(300)}}`, "nesting"],
  ["blank lines", "\r".repeat(limits.fileLines.value + 1), "fileLines"],
  ["size", "#".repeat(limits.fileBytes.value + 1), "fileBytes"],
])("%s past a limit: a refusal that names the file", (_, text, limit) => {
  expect(() => read(text)).toThrow(new RegExp(`^f\\.yaml.*past the limit.*\\(${limit}\\)`));
});

test("nesting up to the limit is read", () => {
  expect(stringifyJson(read(`${"- ".repeat(limits.nesting.value)}1`))).toBe(nested(limits.nesting.value));
});

test("any value survives being written and read, as YAML and as JSON", () => {
  fc.assert(
    fc.property(anyJson, (value) => {
      expect(read(stringifyYaml(value))).toEqual(value);
      expect(read(stringifyJson({ value }, 2))).toEqual({ value });
    }),
    seeded(2000),
  );
});

test("writes without anchors, folded lines or undefined fields", () => {
  const shared = { id: 2n ** 60n };
  const long = "word ".repeat(30).trim();
  expect(stringifyYaml({ a: shared, b: shared, long, none: undefined, on: "0o7" })).toBe(
    `a:\n  id: 1152921504606846976\nb:\n  id: 1152921504606846976\nlong: ${long}\n"on": "0o7"\n`,
  );
});
