import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../../test/support/arbitraries.ts";
import { nextWindowChange, windowsAllow } from "./windows.ts";

const application = { metadata: { name: "web" }, spec: { destination: { namespace: "shop" } } };
const cluster = { server: "https://edge.example.com", name: "edge" };

/** A time in UTC, by default on Monday 5 January 2026. */
const at = (time, day = "2026-01-05") => Date.parse(`${day}T${time}Z`);
const window = (kind, rest) => ({ kind, schedule: "0 10 * * *", duration: "1h", applications: ["*"], ...rest });
const allow = (rest = {}) => window("allow", rest);
const deny = (rest = {}) => window("deny", rest);
const project = (syncWindows) => ({ metadata: { name: "shop" }, spec: { syncWindows } });
const allows = (windows, now, rest = {}) =>
  windowsAllow(project(windows), application, cluster, { now, manual: false, ...rest });
const nextChange = (windows, now) => nextWindowChange(project(windows), application, cluster, now);

test.each([
  ["09:59:59.999", false],
  ["10:00:00.000", true],
  ["10:59:59.999", true],
  ["11:00:00.000", false],
])("at %s a window of an hour from 10:00 is open: %s", (time, open) => {
  expect([allows([allow()], at(time)), allows([deny()], at(time))]).toEqual([open, !open]);
});

test("one open allow window is enough, and a deny window wins", () => {
  expect(allows([], at("10:30"))).toBe(true);
  expect(allows([allow({ schedule: "0 3 * * *" }), allow()], at("10:30"))).toBe(true);
  expect(allows([allow(), deny()], at("10:30"))).toBe(false);
});

test.each([
  [{}, false],
  [{ applications: ["db"], namespaces: ["sh*"] }, true],
  [{ clusters: ["edge"] }, true],
  [{ clusters: ["https://edge.*"] }, true],
  [{ applications: ["db"], namespaces: ["sh*"], andOperator: true }, false],
  [{ applications: ["web"], clusters: ["edge"], andOperator: true }, true],
  [{ andOperator: true }, false],
])("%j covers the Application: %s", (criteria, covered) => {
  expect(allows([deny({ applications: [], ...criteria })], at("10:30"))).toBe(!covered);
});

test.each([
  [{ timeZone: "Europe/Amsterdam" }, at("09:30"), true],
  [{ timeZone: "Europe/Amsterdam" }, at("09:30", "2026-07-06"), false],
  [{ timeZone: "Europe/Amsterdam" }, at("08:30", "2026-07-06"), true],
  [{ schedule: "CRON_TZ=Asia/Kolkata 0 10 * * *" }, at("04:45"), true],
  [{ schedule: "0 22 * * FRI", duration: "60h" }, at("09:00"), true],
  [{ schedule: "0 10 1 * mon" }, at("10:30"), true],
  [{ schedule: "0 10 ? * 2-5" }, at("10:30"), false],
  [{ schedule: "0 10 6 * ?" }, at("10:30"), false],
  [{ schedule: "5/20 * * * *", duration: "1m" }, at("10:45:30"), true],
  [{ schedule: "0 0 30 2 *" }, at("10:30"), false],
])("%j is open at %d: %s", (fields, now, open) => {
  expect(allows([allow(fields)], now)).toBe(open);
});

test("a manual sync passes only if every window in its way has manualSync", () => {
  const [manual, lenient] = [{ manual: true }, { manualSync: true }];
  expect(allows([deny(lenient)], at("10:30"), manual)).toBe(true);
  expect(allows([deny(lenient)], at("10:30"))).toBe(false);
  expect(allows([deny(lenient), deny()], at("10:30"), manual)).toBe(false);
  expect(allows([allow(lenient)], at("12:00"), manual)).toBe(true);
  expect(allows([allow(lenient), allow()], at("12:00"), manual)).toBe(false);
});

test("a sync overruns only if it began when it was allowed, and every window in its way has syncOverrun", () => {
  const lenient = { syncOverrun: true };
  expect(allows([deny(lenient)], at("10:30"), { startedAt: at("09:59") })).toBe(true);
  expect(allows([deny(lenient)], at("10:30"), { startedAt: at("10:01") })).toBe(false);
  expect(allows([deny(lenient)], at("10:30"))).toBe(false);
  expect(allows([deny(lenient), deny()], at("10:30"), { startedAt: at("09:59") })).toBe(false);
  expect(allows([allow(lenient)], at("11:30"), { startedAt: at("10:59") })).toBe(true);
  expect(allows([allow()], at("11:30"), { startedAt: at("10:59") })).toBe(false);
});

test.each([
  [{ kind: "Deny" }, ".kind: must be allow or deny"],
  [{ schedule: undefined }, '.schedule: "" is not a cron schedule'],
  [{ schedule: "0 0 10 * * *" }, '.schedule: "0 0 10 * * *" is not a cron schedule (it needs five fields)'],
  [{ schedule: "61 * * * *" }, '.schedule: "61 * * * *" is not a cron schedule'],
  [{ duration: "1d" }, '.duration: "1d" is not a duration'],
  [{ duration: "99999999999h" }, ".duration: past the limit"],
  [{ timeZone: "Mars/Olympus" }, ': "Mars/Olympus" is not a time zone'],
])("%j fails the Applications that it covers, and no others", (fields, message) => {
  expect(() => allows([allow(), deny(fields)], at("10:30"))).toThrow(`project "shop", syncWindows[1]${message}`);
  expect(allows([deny({ ...fields, applications: ["db"] })], at("10:30"))).toBe(true);
});

test("the next change is an opening, or the end of the latest one", () => {
  expect(nextChange([], at("09:00"))).toBeUndefined();
  expect(nextChange([allow()], at("09:00"))).toBe(at("10:00"));
  expect(nextChange([allow()], at("09:59:59.500"))).toBe(at("10:00"));
  expect(nextChange([allow()], at("10:00"))).toBe(at("11:00"));
  expect(nextChange([allow({ schedule: "* * * * *" })], at("10:00:30"))).toBe(at("11:00"));
});

test("the answer holds until the next change, also while clocks are moved", () => {
  const windows = fc.record({
    kind: fc.constantFrom("allow", "deny"),
    schedule: fc.constantFrom("* * * * *", "*/20 * * * *", "30 2 * * *", "0 1-3 * * *", "0 0 * * 0"),
    duration: fc.constantFrom("30s", "10m", "1h", "25h"),
    timeZone: fc.constantFrom(undefined, "Europe/Amsterdam"),
    applications: fc.constant(["*"]),
  });
  const times = fc
    .tuple(fc.constantFrom("2026-03-29", "2026-10-25"), fc.nat(30), fc.constantFrom(-1000, -500, -1, 0, 1, 30_000))
    .map(([day, steps, offset]) => at("00:00", day) + steps * 600_000 + offset);
  fc.assert(
    fc.property(fc.array(windows, { minLength: 1, maxLength: 2 }), times, fc.nat(100), (list, now, percent) => {
      const change = nextChange(list, now);
      expect(change).toBeGreaterThan(now);
      for (const later of [change - 1, now + Math.floor(((change - 1 - now) * percent) / 100)])
        expect(allows(list, later)).toBe(allows(list, now));
    }),
    SEEDED,
  );
});

test("a day of */1 is any day, and leaves the choice to the weekday", () => {
  const mondays = [allow({ schedule: "0 10 */1 * MON" })];
  expect([allows(mondays, at("10:30")), allows(mondays, at("10:30", "2026-01-06"))]).toEqual([true, false]);
});
