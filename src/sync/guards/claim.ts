import { kindKey, type ObjectRef, refOf } from "../../base/objects/index.ts";
import type { Claims, Guard } from "./evidence.ts";

/** An object that moves from one Application to another is handed over, whichever of them syncs first. */
export const claim: Guard = (live, { claims }) => {
  const refuse = (reason: string) => ({ guard: "claim", reason });
  const ref = refOf(live);
  const reason = claimOn(ref, claims) ?? claims.doubt?.(ref);
  if (reason) return refuse(reason);
  if (claims.unknown.length === 0) return undefined;
  return { ...refuse(`it may have moved to ${claims.unknown.join(" or ")}, which did not render`), confirmable: true };
};

/** Who is known to want an object, or what is in it. */
export function claimOn(ref: ObjectRef, claims: Claims): string | undefined {
  const claimant = claims.declarer(ref);
  if (claimant) return `the Application ${claimant} declares it`;
  const tenant = kindKey(ref) === "/Namespace" ? claims.tenant(ref.name) : undefined;
  return tenant && `the Application ${tenant} declares objects in it`;
}
