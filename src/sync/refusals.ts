import { messageOf } from "../base/errors.ts";
import type { KubeObject } from "../base/objects/index.ts";
import { listAt, valueAt } from "../base/objects/index.ts";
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

/** Whether a new object is refused only for the name, the addresses or the node ports that the old one still holds. */
export function isInTheWay(error: unknown, { spec }: KubeObject): boolean {
  if (!isInvalid(error)) return hasStatus(error, 409);
  const nodePorts = listAt(spec, "ports").map((port) => valueAt(port, "nodePort"));
  const held = [...listAt(spec, "clusterIPs"), ...nodePorts, valueAt(spec, "healthCheckNodePort")].map(String);
  const isHeld = (message: string): boolean =>
    message.split(/[\s"]+/).some((word) => held.includes(word.replace(/:$/, "")));
  return error.causes.every(({ message }) => message.includes("already allocated") && isHeld(message));
}

export function exceedsQuota(error: unknown): error is KubeError {
  return hasStatus(error, 403) && error.message.includes("exceeded quota");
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
