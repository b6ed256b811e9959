import { getEventListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { orAfter, whenAborted } from "./signals.ts";

async function collectGarbage() {
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

test("a signal keeps no listener whose time is over, even after a collection of garbage", async () => {
  const [lasting, act] = [new AbortController(), vi.fn()];
  const tasks = Array.from({ length: 5 }, () => new AbortController());
  for (const [i, { signal }] of tasks.entries()) whenAborted(lasting.signal, () => act(i), signal);
  await collectGarbage();
  for (const task of tasks.slice(0, 4)) task.abort();
  expect(getEventListeners(lasting.signal, "abort")).toHaveLength(1);
  lasting.abort();
  expect(act.mock.calls).toEqual([[4]]);
});

test("a time limit outlasts a collection of garbage", async () => {
  const signal = orAfter(new AbortController().signal, 200, "too late");
  await collectGarbage();
  await vi.waitUntil(() => signal.aborted, 30_000);
  expect(signal.reason).toBe("too late");
});
