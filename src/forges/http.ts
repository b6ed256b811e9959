import { STATUS_CODES } from "node:http";
import { type Answer, type ExchangeOptions, exchange, httpUrl, isPassing, jsonIn, shownUrl } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { type Json, stringifyJson } from "../base/json.ts";
import { limits } from "../base/limits.ts";
import { pause } from "../base/time.ts";
import { isRateLimit, RateLimited, waitOf } from "./rate-limits.ts";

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

  constructor(url: URL, answer: Answer) {
    const { status } = answer;
    const answered = `${status} ${STATUS_CODES[status] ?? ""}`.trim();
    super(
      isPassing(status) ? "unavailable" : "invalid",
      `${shownUrl(url)}: the server answered ${answered}${adviceFor(answer)}`,
    );
    this.status = status;
  }
}

/** GitHub names the permissions that an App or a fine-grained token would need. */
function adviceFor(answer: Answer): string {
  const needed = header(answer, "x-accepted-github-permissions") ?? "";
  const isKnown = answer.status === 403 && /^([a-z_]{1,50}=(read|write|admin)([,;] ?|$)){1,10}$/.test(needed);
  return isKnown ? `; the credentials need ${needed}` : (ADVICE[answer.status] ?? "");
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
    const now = Date.now();
    const wait = waitOf(answer, now);
    if (wait === undefined) throw new RateLimited(url, undefined);
    if (wait > patience || attempt === 3) throw new RateLimited(url, now + wait);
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

// Azure DevOps answers bad credentials with 203 and a page to sign in on.
export function checkSuccess(url: URL, answer: Answer): void {
  if (answer.status < 200 || answer.status > 202) throw new Rejection(url, answer);
}

export function jsonOf(url: URL, answer: Answer): Json {
  checkSuccess(url, answer);
  return jsonIn(answer);
}
