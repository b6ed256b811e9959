import { ranked, unique } from "../base/lists.ts";
import { isCrd, type KubeObject, kindKey, type ObjectRef, refKey, refOf } from "../base/objects/index.ts";
import { type HookType, hookTypes, isControlKind, type SyncRequest, syncOption, waveOf } from "../model/index.ts";
import { tierOf } from "./order.ts";
import { kindDefinedBy, type Target } from "./target.ts";

type Slot = { phase: HookType; wave: number };

export type ApplyTask = Slot & { action: "apply"; ref: ObjectRef; target: Target };
export type HookTask = Slot & { action: "hook"; ref: ObjectRef; target: Target };
export type PruneTask = Slot & { action: "prune"; ref: ObjectRef; live: KubeObject };
export type Task = ApplyTask | HookTask | PruneTask;

/** Tasks that run together. The next wave starts once they are done and healthy. */
export type Wave = Slot & { tasks: Task[] };

export type Plan = { waves: Wave[]; onFailure: Wave[] };

/** What a comparison has found. */
export type Findings = {
  objects: { target: Target; synced: boolean; isNew: boolean }[];
  hooks: Target[];
  /** What the Application owns and no longer declares. */
  extraneous: KubeObject[];
  /** The destination namespace, where it has to be made or its metadata set. */
  namespace?: Target;
};

const PHASES: HookType[] = ["PreSync", "Sync", "PostSync"];

export function plan(findings: Findings, request: SyncRequest): Plan {
  const { syncOptions, resources = [] } = request;
  const chosen = choiceOf(resources);
  const skipSynced = syncOption("ApplyOutOfSyncOnly", syncOptions) === "true";
  const skipHooks = resources.length > 0 || request.syncStrategy?.apply !== undefined;

  const applies = findings.objects
    .filter(({ synced }) => !(synced && skipSynced))
    .map(({ target }) => toApplyTask(target))
    .filter(chosen);
  const hooks = skipHooks ? [] : findings.hooks.flatMap((target) => hookTasks(target));
  const writes = foundationsFirst([...applies, ...hooks]);
  const prunes = pruneTasks(findings, writes, request).filter(chosen);
  const tasks = [...writes, ...prunes];
  const waves = PHASES.flatMap((phase) => wavesOf(tasks, phase));
  if (findings.namespace) waves.unshift(namespaceWave(findings.namespace, waves[0]));
  return { waves, onFailure: wavesOf(tasks, "SyncFail") };
}

/** A name with no namespace stands for that in any, and an object outside the namespaces goes by its name alone. */
function choiceOf(resources: NonNullable<SyncRequest["resources"]>): (task: Task) => boolean {
  const refs = resources.map(({ group = "", kind, name, namespace = "" }) => ({ group, kind, name, namespace }));
  const anywhere = (ref: ObjectRef): string => refKey({ ...ref, namespace: "" });
  const [keys, names] = [new Set(refs.map(refKey)), new Set(refs.map(anywhere))];
  return ({ ref }) =>
    refs.length === 0 || (ref.namespace ? keys.has(refKey(ref)) || keys.has(anywhere(ref)) : names.has(refKey(ref)));
}

/** The plan for the hooks that run around an Application's deletion. */
export function planDeleteHooks(hooks: Target[], phase: "PreDelete" | "PostDelete"): Plan {
  return { waves: wavesOf(hooks.flatMap(hookTasks), phase), onFailure: [] };
}

export function toApplyTask(target: Target): ApplyTask {
  return { action: "apply", phase: "Sync", wave: waveOf(target.object), ref: target.ref, target };
}

function hookTasks(target: Target): HookTask[] {
  const phases = hookTypes(target.object) ?? [];
  return phases.map((phase) => ({ action: "hook", phase, wave: waveOf(target.object), ref: target.ref, target }));
}

function namespaceWave(target: Target, first: Wave | undefined): Wave {
  const slot: Slot = { phase: "PreSync", wave: Math.min(0, first?.wave ?? 0) };
  return { ...slot, tasks: [{ ...toApplyTask(target), ...slot }] };
}

/** Moves a Namespace or a CRD up to the first wave that needs it. */
function foundationsFirst(tasks: (ApplyTask | HookTask)[]): Task[] {
  const firstNeed = new Map<string, Slot>();
  const earlier = (a: Slot, b: Slot): boolean =>
    a.phase === b.phase ? a.wave < b.wave : PHASES.indexOf(a.phase) < PHASES.indexOf(b.phase);
  for (const task of tasks.filter(({ phase }) => PHASES.includes(phase))) {
    for (const need of [task.ref.namespace, kindKey(task.ref)]) {
      if (earlier(task, firstNeed.get(need) ?? { phase: "PostSync", wave: Number.POSITIVE_INFINITY }))
        firstNeed.set(need, task);
    }
  }
  return tasks.map((task) => {
    const provides = isCrd(task.ref)
      ? kindKey(kindDefinedBy(task.target.object))
      : kindKey(task.ref) === "/Namespace" && task.ref.name;
    const need = provides && task.action === "apply" ? firstNeed.get(provides) : undefined;
    return need && earlier(need, task) ? { ...task, phase: need.phase, wave: need.wave } : task;
  });
}

/** Objects go in the opposite order to that in which they came: their waves swap places, highest with lowest. */
function pruneTasks(
  { extraneous, objects }: Findings,
  others: Task[],
  { prune, syncOptions }: SyncRequest,
): PruneTask[] {
  // An Application that is renamed leaves its objects to the new one only if that is there before it goes.
  const hasHeirs = prune && objects.some(({ target, isNew }) => isNew && isControlKind(target.ref));
  const waves = unique(extraneous.map(waveOf)).sort((a, b) => a - b);
  const last = others.reduce(
    (most, { phase, wave }) => (phase === "Sync" ? Math.max(most, wave) : most),
    waves.at(-1) ?? 0,
  );
  return extraneous.map((live) => {
    const turn = waves.length - 1 - waves.indexOf(waveOf(live));
    const isLast = (hasHeirs && isControlKind(refOf(live))) || syncOption("PruneLast", syncOptions, live) === "true";
    const wave = isLast ? last + 1 + turn : (waves[turn] ?? 0);
    return { action: "prune", phase: "Sync", wave, ref: refOf(live), live };
  });
}

function wavesOf(tasks: Task[], phase: HookType): Wave[] {
  const inOrder = tasks
    .filter((task) => task.phase === phase)
    .sort((a, b) => tierOf(a.ref) - tierOf(b.ref) || (refKey(a.ref) < refKey(b.ref) ? -1 : 1));
  return ranked(inOrder, (task) => task.wave).map((group) => ({ phase, wave: group[0]?.wave ?? 0, tasks: group }));
}
