import type { KubeObject, ObjectRef } from "../base/objects/index.ts";
import { type Application, type Brake, brakeOn, type Condition } from "../model/index.ts";
import { refusalToDelete } from "../sync/index.ts";
import { evidenceOf } from "./evidence.ts";
import type { World } from "./site.ts";

/** The brake on pruning some of an Application's objects. What a guard keeps anyway does not count. */
export function pruneBrake(
  application: Application,
  { kept, extraneous, total }: { kept: ObjectRef[]; extraneous: KubeObject[]; total: number },
  world: World,
): Brake | undefined {
  const evidence = evidenceOf(application, kept, world);
  const doomed = extraneous.filter((live) => {
    const refusal = refusalToDelete(live, evidence);
    return !live.metadata.deletionTimestamp && (!refusal || refusal.confirmable);
  });
  return brakeOn(application, doomed, total, world.settings.pruneBrake);
}

export function brakeConditions(brake: Brake | undefined): Condition[] {
  if (!brake || brake.isConfirmed) return [];
  return [{ type: brake.held.size > 0 ? "PruneBrakeWarning" : "MassDeletionWarning", message: brake.message }];
}

export function isBraked(brake: Brake | undefined, { metadata }: KubeObject): boolean {
  return brake?.held.has(metadata.uid ?? "") ?? false;
}
