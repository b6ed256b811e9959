import { STATUS_CODES } from "node:http";
import { type Answer, type ExchangeOptions, exchange, httpUrl, jsonIn, shownUrl } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { type Json, stringifyJson } from "../base/json.ts";
import { limits } from "../base/limits.ts";
import { retryAfter } from "../base/retry-after.ts";
import { decodeText } from "../base/text.ts";
import { pause, timestamp } from "../base/time.ts";

export type Call = Pick<ExchangeOptions, "method" | "headers" | "trust"> & { json?: Json; timeoutSeconds?: number };

const ADVICE: Record<number, string> = {
  203: "; check the credentials",
  401: "; check the credentials",
  403: "; check what the credentials may do",
  404: "; check the name, and that the credentials may see it",
};

/** An answer that is not a success. Its body stays out of the message, because a server may repeat credentials. */
export class Rejection extends Failure {
  readonly status: number;

  constructor(url: URL, { status }: Answer) {
    const answered = `${status} ${STATUS_CODES[status] ?? ""}`.trim();
    super(
      status >= 500 || status === 408 ? "unavailable" : "invalid",
      `${shownUrl(url)}: the server answered ${answered}${ADVICE[status] ?? ""}`,
    );
    this.status = status;
  }
}

export function addressOf(text: string): URL {
  const url = httpUrl(text);
  if (!url) throw new Failure("invalid", "the address of the API is not an http or https URL");
  return url;
}

/** Posts JSON, and returns the JSON of the answer. */
export async function postJson(
  url: string,
  body: Json,
  options: { headers?: Record<string, string>; timeoutSeconds?: number } = {},
): Promise<Json> {
  const target = addressOf(url);
  return jsonOf(target, await ask(target, { ...options, method: "POST", json: body }));
}

/** The answer to a request, once any short rate limit has ended. */
export async function ask(url: URL, call: Call): Promise<Answer> {
  let patience = limits.rateLimitSeconds.value * 1000;
  for (let attempt = 0; ; attempt++) {
    const answer = await askOnce(url, call);
    if (!isRateLimit(answer)) return answer;
    const wait = waitOf(answer, Date.now());
    if (wait === undefined || wait > patience || attempt === 3) {
      const end =
        wait === undefined ? "the server does not say when it ends" : `it ends at ${timestamp(Date.now() + wait)}`;
      throw new Failure("unavailable", `${shownUrl(url)}: the rate limit is used up; ${end}`);
    }
    patience -= wait;
    await pause(wait);
  }
}

async function askOnce(url: URL, { json, timeoutSeconds, ...call }: Call): Promise<Answer> {
  const seconds = timeoutSeconds || limits.answerSeconds.value;
  const signal = AbortSignal.timeout(Math.min(Math.max(Math.ceil(seconds * 1000), 0), 2 ** 31 - 1));
  const body = json === undefined ? undefined : stringifyJson(json);
  const given = Object.entries(call.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  const headers = {
    accept: "application/json",
    ...(body && { "content-type": "application/json" }),
    ...Object.fromEntries(given),
  };
  try {
    return await exchange(url.href, { ...call, headers, body, signal });
  } catch (error) {
    throw signal.aborted ? new Failure("unavailable", `${shownUrl(url)}: no answer within ${seconds} s`) : error;
  }
}

export function header({ headers }: Answer, name: string): string | undefined {
  return [headers[name] ?? []].flat().join(", ") || undefined;
}

// GitHub answers 403 as well as 429, and a secondary limit may show only in the message.
function isRateLimit(answer: Answer): boolean {
  if (answer.status !== 403) return answer.status === 429;
  return isSpent(answer) || header(answer, "retry-after") !== undefined || /rate limit/i.test(decodeText(answer.body));
}

function isSpent(answer: Answer): boolean {
  return (header(answer, "x-ratelimit-remaining") ?? header(answer, "ratelimit-remaining")) === "0";
}

/** Where a forge names both a wait and the end of a spent quota, both hold. */
function waitOf(answer: Answer, now: number): number | undefined {
  const after = retryAfter(answer.headers, now);
  const reset = header(answer, "x-ratelimit-reset") ?? header(answer, "ratelimit-reset") ?? "";
  if (!isSpent(answer) || !/^\d{10}$/.test(reset)) return after;
  return Math.max(Number(reset) * 1000 - now, after ?? 1000);
}

// Azure DevOps answers bad credentials with 203 and a page to sign in on.
export function checkSuccess(url: URL, answer: Answer): void {
  if (answer.status < 200 || answer.status > 202) throw new Rejection(url, answer);
}

export function jsonOf(url: URL, answer: Answer): Json {
  checkSuccess(url, answer);
  return jsonIn(answer);
}
