import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, SEEDED } from "../../test/support/arbitraries.ts";
import { annotated, configMap, object, secret } from "../../test/support/objects.ts";
import { LAST_APPLIED } from "./objects/index.ts";
import { maskSecret, redactSecrets, redactUrls, redactValues } from "./redact.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const encoded = (data) => object("v1", "Secret", "s", { data });
const anyValue = anyText.map((text) => `can${text}ary`);

test("a value leaves a message whether it is plain, quoted or in base64, in either field", () => {
  fc.assert(
    fc.property(anyValue, (value) => {
      const message = `<${value}> ${JSON.stringify(value)} ${base64(value)}`;
      for (const holder of [secret("s", { key: value }), encoded({ key: base64(value) })])
        expect(redactSecrets(message, [holder])).toBe('<++++++++> "++++++++" ++++++++');
    }),
    SEEDED,
  );
});

test("a value of the wrong type goes too, a short one only as a whole word, and a ConfigMap's never", () => {
  const objects = [secret("s", { pin: 4711, list: ["inner"], flag: "a" }), configMap("c", { v: "open" }), undefined];
  expect(redactSecrets("a bad 4711, inner, open", objects)).toBe("++++++++ bad ++++++++, ++++++++, open");
});

test("a masked Secret shows whether a value changed, and nothing else of it", () => {
  fc.assert(
    fc.property(anyValue, fc.option(anyValue, { freq: 2 }), (first, second) => {
      const { before, after } = maskSecret({
        before: encoded({ key: first }),
        after: encoded({ key: second ?? first }),
      });
      expect(before.data).toEqual({ key: "++++++++" });
      expect(after.data).toEqual({ key: (second ?? first) === first ? "++++++++" : "++++++++++++" });
    }),
    SEEDED,
  );
});

test("masking covers stringData, a field that is no map, and the last-applied copy", () => {
  const broken = annotated({ ...secret("s", { key: ["canary"] }), data: "canary" }, { [LAST_APPLIED]: "canary" });
  expect(JSON.stringify(maskSecret({ after: broken }))).not.toContain("canary");
  expect(maskSecret({ before: configMap("c") })).toEqual({ before: configMap("c") });
});

test("a URL loses its user and password, even one that holds an @", () => {
  expect(redactUrls("at https://me:p@ss@example.com/a@v1 and git@example.com:b")).toBe(
    "at https://example.com/a@v1 and git@example.com:b",
  );
});

test("a long value goes each time that it is quoted", () => {
  const key = "k".repeat(2000);
  expect(redactValues(`${key} and ${key}`, [key])).toBe("++++++++ and ++++++++");
});

test("a Secret with too many keys and annotations to search has all its annotations masked", () => {
  const many = (value) => Object.fromEntries(Array.from({ length: 10_000 }, (_, i) => [`k${i}`, value + i]));
  const before = object("v1", "Secret", "s", { stringData: many("value"), metadata: { annotations: many("note") } });
  expect(new Set(Object.values(maskSecret({ before }).before.metadata.annotations))).toEqual(new Set(["++++++++"]));
});

test.each([
  ["https://bot:ab/cd@git.example/x.git", "https://git.example/x.git"],
  ["https://me@corp.example:ab/cd@git.example/x.git", "https://git.example/x.git"],
  ["https://bot:/abcd@git.example/x.git", "https://git.example/x.git"],
  ["https://me@git.example:8443/x@v1", "https://git.example:8443/x@v1"],
  ["oci://registry.example:5000/x@sha256:1", "oci://registry.example:5000/x@sha256:1"],
  ["https://[::1]/x@y", "https://[::1]/x@y"],
])("%s is shown as %s", (url, shown) => {
  expect(redactUrls(url)).toBe(shown);
});
