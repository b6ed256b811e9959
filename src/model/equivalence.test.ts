import { expect, test } from "vitest";
import { equivalent } from "./equivalence.ts";

test.each([
  [{ path: "", helm: { parameters: [] }, labels: {} }, true],
  [{ annotations: { "openshift.io/node-selector": "" } }, false],
  [{ kustomize: { commonLabels: { tier: "" } } }, false],
  [{ helm: { valuesObject: { a: "" } } }, false],
  [{ plugin: {} }, false],
])("%j says nothing: %s", (value, expected) => {
  expect(equivalent(value, {})).toBe(expected);
});
