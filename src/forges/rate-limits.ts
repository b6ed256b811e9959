import { LRUCache } from "lru-cache";
import { type Answer, shownUrl } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { retryAfter } from "../base/retry-after.ts";
import { decodeText } from "../base/text.ts";
import { timestamp } from "../base/time.ts";

/** A rate limit that lasts too long to wait for. `end` is in epoch milliseconds, if the server names one. */
export class RateLimited extends Failure {
  constructor(
    url: URL,
    readonly end: number | undefined,
  ) {
    const when = end === undefined ? "the server does not say when it ends" : `it ends at ${timestamp(end)}`;
    super("unavailable", `${shownUrl(url)}: the rate limit is used up; ${when}`);
  }
}

// GitHub answers 403 as well as 429, and a secondary limit may show only in the message.
export function isRateLimit(answer: Answer): boolean {
  if (answer.status !== 403) return answer.status === 429;
  return isSpent(answer) || "retry-after" in answer.headers || /rate limit/i.test(decodeText(answer.body));
}

/** Where a forge names both a wait and the end of a spent quota, both hold. */
export function waitOf(answer: Answer, now: number): number | undefined {
  const after = retryAfter(answer.headers, now);
  const reset = quota(answer, "reset");
  if (!isSpent(answer) || !/^\d{10}$/.test(reset)) return after;
  return Math.max(Number(reset) * 1000 - now, after ?? 1000);
}

function isSpent(answer: Answer): boolean {
  return quota(answer, "remaining") === "0";
}

function quota({ headers }: Answer, name: "remaining" | "reset"): string {
  return String(headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`]);
}

// GitHub asks for a minute where it names no end. Its quotas are by the hour, so a later end is taken for a mistake.
const REST = { unnamed: 60_000, most: 3_600_000 };

const resting = new LRUCache<string, { until: number; end: number | undefined }>({ max: 1000 });

/** Asks, unless a rate limit still lasts for `client`. GitHub may ban one that goes on asking. */
export async function unlessLimited<T>(client: string, url: URL, ask: () => Promise<T>): Promise<T> {
  const rest = resting.get(client);
  if (rest && Date.now() < rest.until) throw new RateLimited(url, rest.end);
  try {
    return await ask();
  } catch (error) {
    if (error instanceof RateLimited) {
      const { end } = error;
      resting.set(client, { end, until: Math.min(end ?? Date.now() + REST.unnamed, Date.now() + REST.most) });
    }
    throw error;
  }
}
