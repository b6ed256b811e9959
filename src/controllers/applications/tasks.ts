import { Failure } from "../../base/errors.ts";
import { witnessed } from "../../base/telemetry.ts";
import { backoff } from "../../base/time.ts";
import { nameKey } from "../../live/index.ts";
import type { Application } from "../../model/index.ts";
import { Termination } from "../../sync/index.ts";
import { attributesOf, type Context, type Memory } from "./context.ts";
import { Superseded } from "./journal.ts";
import { Gone, NotOurs } from "./store.ts";
import { Supervision } from "./supervision.ts";

/** Starts an Application's sync or deletion. However that ends, the Application is looked at again. */
export function startTask(
  application: Application,
  memory: Memory,
  context: Context,
  run: (supervision: Supervision) => Promise<void>,
): void {
  if (!context.owns(application)) return;
  const supervision = new Supervision(application, memory, context);
  const carryOut = async (): Promise<void> => {
    try {
      await witnessed({ name: "sync", attributes: attributesOf(application, memory) }, () => run(supervision));
      memory.setbacks = undefined;
    } catch (error) {
      const interrupted = supervision.signal.aborted && !(supervision.signal.reason instanceof Termination);
      const times = (memory.setbacks?.times ?? 0) + 1;
      if (!interrupted && reportFault(error, application, context)) {
        memory.setbacks = { times, retryAt: Date.now() + backoff(times, { first: 1000, most: 60_000 }) };
      }
    }
    supervision.stop(undefined);
    memory.task = undefined;
    context.requeue(application, "urgent");
  };
  memory.task = {
    hasWaited: false,
    stop: (reason) => supervision.stop(reason),
    done: Promise.resolve().then(carryOut),
  };
}

/** Logs the error that work on an Application ended with, and says whether it was a fault at all. */
export function reportFault(error: unknown, application: Application, { log, signal }: Context): boolean {
  if (error instanceof Gone || error instanceof NotOurs || error instanceof Superseded || signal.aborted) return false;
  const about = { application: nameKey(application) };
  const stack = error instanceof Error ? error.stack : String(error);
  if (error instanceof Failure) log.warn(about, error.message);
  else log.error({ ...about, stack }, "a fault in bowline; please report it");
  return true;
}
