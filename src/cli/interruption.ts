import { setMaxListeners } from "node:events";
import { orAfter } from "../base/signals.ts";
import { Termination } from "../sync/index.ts";
import { EXIT } from "./exit.ts";

/** Ctrl-C and a time limit end a sync in good order, so that no hook is left with its finalizer. */
export function interruption(milliseconds: number | undefined): AbortSignal {
  const controller = new AbortController();
  const end = (reason: string): void => controller.abort(new Termination(reason));
  setMaxListeners(0, controller.signal);
  let interrupted = false;
  // The listeners stay: signal-exit kills a process in which it finds itself the only one.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      if (interrupted && name === "SIGINT") process.exit(EXIT.error);
      interrupted = true;
      end("interrupted");
    });
  }
  return timeLimited(controller.signal, milliseconds);
}

export function timeLimited(signal: AbortSignal, milliseconds: number | undefined): AbortSignal {
  return orAfter(signal, milliseconds, new Termination(`timed out after ${(milliseconds ?? 0) / 1000} s`));
}
