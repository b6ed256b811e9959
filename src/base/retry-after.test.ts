import { afterEach, expect, test, vi } from "vitest";
import { retryAfter } from "./retry-after.ts";

const now = Date.parse("2060-11-06T08:49:00Z");

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["120", 120_000],
  ["0", 0],
  [["3", "4"], 3000],
  ["9".repeat(400), 2 ** 32 * 1000],
  ["Sat, 06 Nov 2060 08:49:37 GMT", 37_000],
  ["Saturday, 06-Nov-60 08:49:37 GMT", 37_000],
  ["Sat Nov  6 08:49:37 2060", 37_000],
  ["Sunday, 06-Nov-11 08:49:37 GMT", 0],
  ["Fri, 31 Dec 1999 23:59:59 GMT", 0],
  ...[undefined, "", "-1", "1.5", "1e3", "0x10", "soon 3", "Sat, 06 Foo 2060 08:49:37 GMT"].map((text) => [
    text,
    undefined,
  ]),
])("Retry-After %j asks for %j ms, in any time zone", (text, wait) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  expect(retryAfter({ "retry-after": text }, now)).toBe(wait);
});
