import { expect, test } from "vitest";
import { patched } from "./patch.ts";

const application = { spec: { project: "a", info: [] } };
const steps = (count, make) => JSON.stringify(Array.from({ length: count }, (_, i) => make(i)));

test("steps are applied in order, to a copy", () => {
  const patch = [
    { op: "copy", from: "/spec/project", path: "/spec/info/-" },
    { op: "replace", path: "/spec/project", value: "b" },
  ];
  expect(patched(application, JSON.stringify(patch))).toEqual({ spec: { project: "b", info: ["a"] } });
  expect(application).toEqual({ spec: { project: "a", info: [] } });
});

test.each([
  ["copies that double", steps(60, (i) => ({ op: "copy", from: "/spec", path: `/spec/${i}` })), "(patchCopyBytes)"],
  ["too many steps", steps(10_001, () => ({ op: "add", path: "/spec/info/0", value: 1 })), "(patchSteps)"],
  ["deep nesting", "[".repeat(100_000) + "]".repeat(100_000), "(nesting)"],
  ["a step that does not hold", steps(1, () => ({ op: "remove", path: "/spec/none" })), "cannot be applied"],
  ["a copy of nothing", steps(1, () => ({ op: "copy", from: "/spec/none", path: "/a" })), "cannot be applied"],
  ["an unknown step", steps(1, () => ({ op: "_get", path: "/spec" })), "no list of JSON Patch steps"],
  ["what is not JSON", "{hunter2", /^the patch is not JSON$/],
])("%s is refused", (_, text, message) => {
  expect(() => patched(application, text)).toThrow(message);
});
