import { messageOf } from "../base/errors.ts";
import type { KubeObject } from "../base/objects/index.ts";
import { redactSecrets } from "../base/redact.ts";
import { type Cause, hasStatus, KubeError } from "../kube/index.ts";

// How to read the API server's refusals. It has no codes for these cases, only its wording.

const IMMUTABLE =
  /immutable|may not change|may not be changed|can ?not be changed|cannot change|updates to .{0,500} are forbidden/i;

export function isUndeclaredField(error: unknown): boolean {
  return error instanceof KubeError && error.message.includes("field not declared in schema");
}

export function isInvalid(error: unknown): error is KubeError {
  return hasStatus(error, 422) && error.causes.length > 0;
}

export function isImmutable({ message }: Cause): boolean {
  return IMMUTABLE.test(message);
}

/** What an object asks too much of, if that is why it is refused. */
export function exceededQuota(error: unknown): { name: string; used?: string; limit?: string }[] | undefined {
  const lists =
    hasStatus(error, 403) && /exceeded quota: \S+ requested: \S+ used: (\S+), limited: (\S+)/.exec(error.message);
  if (!lists) return undefined;
  const [used = [], limits = []] = lists.slice(1).map((list) => list.split(",").map((pair) => pair.split("=")));
  return used.map(([name = "", amount], i) => ({ name, used: amount, limit: limits[i]?.[1] }));
}

export function lacksApply(error: unknown): boolean {
  return hasStatus(error, 405, 415);
}

/** A refusal in few words: each field and its fault, without the dump of the object or any value of a Secret. */
export function explainRefusal(error: unknown, objects: (KubeObject | undefined)[]): string {
  const text = isInvalid(error)
    ? error.causes.map(({ field, message }) => [field, withoutDump(message)].filter(Boolean).join(": ")).join("; ")
    : messageOf(error).replace(/^failed to create typed patch object \(.*?\): /, "");
  return redactSecrets(text, objects);
}

function withoutDump(message: string): string {
  return message.replace(/^Invalid value: (?:[\w.*&[\]]*[{[].*[}\]]|".{200,}"): /s, "");
}
