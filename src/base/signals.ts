import { setMaxListeners } from "node:events";

/**
 * Calls `act` when `signal` fires, or has fired, unless `until` fires first. The `signal` option of `addEventListener`
 * would do that, but Node 20 forgets it at a collection of garbage, and a long-lived signal then keeps every listener.
 */
export function whenAborted(signal: AbortSignal, act: () => void, until: AbortSignal): void {
  if (until.aborted) return;
  if (signal.aborted) act();
  else {
    signal.addEventListener("abort", act);
    until.addEventListener("abort", () => signal.removeEventListener("abort", act));
  }
}

// About 25 days. Node fires a longer timer at once.
const LONGEST_TIMER = 2 ** 31 - 1;

/** Fires with `signal`, or after a time. In Node 20, an `AbortSignal.timeout` that only `any` holds is collected, and never fires. */
export function orAfter(signal: AbortSignal, milliseconds: number | undefined, reason?: unknown): AbortSignal {
  if (!milliseconds || milliseconds > LONGEST_TIMER) return signal;
  const limit = new AbortController();
  setTimeout(() => limit.abort(reason), milliseconds).unref();
  const either = AbortSignal.any([signal, limit.signal]);
  setMaxListeners(0, either);
  return either;
}
