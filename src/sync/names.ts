import { kindKey } from "../base/objects/index.ts";
import { christen } from "../tracking/index.ts";
import type { SyncContext } from "./context.ts";
import { findHook, isUnderWay } from "./hooks.ts";
import type { HookTask, Task, Wave } from "./plan.ts";

/** Gives each hook with `generateName` the name that it has in this run, and the same one again after a restart. */
export function nameHooks(waves: Wave[], context: SyncContext): Promise<Wave[]> {
  const counts = new Map<string, number>();
  const name = (task: Task): Task | Promise<Task> => {
    if (task.action !== "hook" || task.ref.name) return task;
    const revision = context.revision && `${context.revision.slice(0, 7)}-`;
    const stem = `${task.target.object.metadata.generateName}${revision}${task.phase}`;
    // Hooks that share a generateName must not share a name, or only one of them would run.
    const key = `${kindKey(task.ref)}/${task.ref.namespace}/${stem}`;
    const ordinal = (counts.get(key) ?? 0) + 1;
    counts.set(key, ordinal);
    return withName(task, `${stem}${ordinal > 1 ? ordinal : ""}-`.toLowerCase().replace(/[^a-z0-9.-]/g, "-"), context);
  };
  return Promise.all(waves.map(async (wave) => ({ ...wave, tasks: await Promise.all(wave.tasks.map(name)) })));
}

async function withName(task: HookTask, prefix: string, context: SyncContext): Promise<HookTask> {
  const named = (name: string): HookTask => {
    const ref = { ...task.ref, name };
    return { ...task, ref, target: { ...task.target, ref, object: christen(task.target.object, name) } };
  };
  const recorded = context.progress.results.find(
    (result) =>
      kindKey(result) === kindKey(task.ref) &&
      result.namespace === task.ref.namespace &&
      result.name.startsWith(prefix),
  );
  if (recorded) return named(recorded.name);
  // A retry, or a sync that began in the same second as the last one, finds the name taken.
  for (let second = Math.floor(Date.parse(context.startedAt) / 1000); ; second++) {
    const candidate = named(`${prefix}${second}`);
    const found = await findHook(candidate, context);
    if (!found || isUnderWay(found.live, task, context)) return candidate;
  }
}
