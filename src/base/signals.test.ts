import { getEventListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { whenAborted } from "./signals.ts";

test("a signal keeps no listener whose time is over, even after a collection of garbage", async () => {
  const [lasting, act] = [new AbortController(), vi.fn()];
  const tasks = Array.from({ length: 5 }, () => new AbortController());
  for (const [i, { signal }] of tasks.entries()) whenAborted(lasting.signal, () => act(i), signal);
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  for (const task of tasks.slice(0, 4)) task.abort();
  expect(getEventListeners(lasting.signal, "abort")).toHaveLength(1);
  lasting.abort();
  expect(act.mock.calls).toEqual([[4]]);
});
