import { expect, test } from "vitest";
import { subscriptionsOf } from "./subscriptions.ts";

function subscribed(count) {
  const names = Array.from({ length: count }, (_, i) => `n${i}`);
  const list = [{ trigger: names, destinations: [{ service: "slack", recipients: names }] }];
  const annotations = { "notifications.argoproj.io/subscriptions": JSON.stringify(list) };
  return subscriptionsOf({ annotations }, undefined, { subscriptions: [] });
}

test("each trigger goes with each recipient, up to a limit", () => {
  expect(subscribed(3)).toHaveLength(9);
  expect(() => subscribed(10_000)).toThrow("(subscriptions)");
});
