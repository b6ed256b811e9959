import type { Json } from "../base/json.ts";

const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** Whether two Kubernetes quantities are one amount, like 0.5Gi and 512Mi. */
export function sameQuantity(a: Json | undefined, b: Json | undefined): boolean {
  const [x, y] = [billionths(a), billionths(b)];
  return x !== undefined && x === y;
}

export function isAtMost(quantity: Json | undefined, limit: Json | undefined): boolean {
  const [x, y] = [billionths(quantity), billionths(limit)];
  return x !== undefined && y !== undefined && x <= y;
}

function billionths(quantity: Json | undefined): bigint | undefined {
  if (typeof quantity === "object") return undefined;
  const match = /^([+-]?(?=\.?\d)\d{0,30})(?:\.(\d{0,30}))?(?:[eE]([+-]?\d\d?)|([a-zA-Z]*))$/.exec(String(quantity));
  if (!match) return undefined;
  const [, whole = "", fraction = "", exponent = "0", suffix = ""] = match;
  if (!DECIMAL.includes(suffix) && !BINARY.includes(suffix)) return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(Math.max(BINARY.indexOf(suffix), 0));
  const tens = (DECIMAL.includes(suffix) ? DECIMAL.indexOf(suffix) * 3 : 9) + Number(exponent) - fraction.length;
  return tens < 0 ? undefined : digits * 10n ** BigInt(tens);
}
