import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Alarm, backoff, insist, parseDuration, pause, timestamp } from "./time.ts";

test.each([
  ["0", 0],
  ["90", 90_000],
  ["1h30m", 5_400_000],
  ["1m5ms", 60_005],
  ["+1.5s", 1500],
  [".5s1.s", 1500],
  ["1000us1000\u00b5s1000\u03bcs", 3],
])("the duration %s is %d ms", (text, milliseconds) => {
  expect(parseDuration(text, "timeout")).toBe(milliseconds);
});

test.each(["", "s", "1d", "1h5", "-1s", "1s+1s", "1 s", "1.5", "x1s", "1ss"])("%j is no duration", (text) => {
  expect(() => parseDuration(text, "timeout")).toThrow(`timeout: "${text}" is not a duration`);
});

test("a timestamp has whole seconds", () => {
  expect(timestamp(1999)).toBe("1970-01-01T00:00:01Z");
});

test("a backoff stays within a quarter of its bounds, after any number of failures", () => {
  const within = (failures) => {
    const wait = backoff(failures, { first: 100, most: 5000 });
    return wait >= 75 && wait <= 6250;
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 5000 }), within), { seed: 1 });
});

test("a ring or a signal ends a wait of any length", async () => {
  const [alarm, stop] = [new Alarm(), new AbortController()];
  const woken = [];
  const rung = alarm.next({ within: Number.POSITIVE_INFINITY }).then(() => woken.push("ring"));
  const stopped = pause(2 ** 40, stop.signal).then(() => woken.push("signal"));
  await pause(5);
  expect(woken).toEqual([]);
  alarm.ring();
  await rung;
  stop.abort();
  await Promise.all([stopped, pause(2 ** 40, stop.signal)]);
  expect(woken).toEqual(["ring", "signal"]);
});

test("work that fails is tried again in the background, until it succeeds", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [work, onFailure] = [vi.fn().mockRejectedValueOnce("first").mockRejectedValueOnce("second"), vi.fn()];
  await insist(work, onFailure);
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect([work.mock.calls.length, onFailure.mock.calls]).toEqual([3, [["first"], ["second"]]]);
});
