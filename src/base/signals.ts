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
