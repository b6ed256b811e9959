import { Failure } from "./errors.ts";

const UNITS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const TERM = /(?:^\+)?(\d+(?:\.\d*)?|\.\d+)(ns|[uµμm]s|s|m|h)/gy;

/** The milliseconds in a Go duration such as `1h30m`. A bare number counts seconds. */
export function parseDuration(text: string, subject: string): number {
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  if (text === "" || text.replace(TERM, "") !== "") {
    throw new Failure("invalid", `${subject}: "${text}" is not a duration; write it like 90s, 5m or 1h30m`);
  }
  return [...text.matchAll(TERM)].reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

/** A time as Kubernetes writes it: RFC 3339, in whole seconds. */
export function timestamp(time: number = Date.now()): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}

/** The pause before the retry that follows `failures` failures: it doubles up to `most`, and has jitter. */
export function backoff(failures: number, { first, most }: { first: number; most: number }): number {
  return Math.min(most, first * 2 ** (failures - 1)) * (0.75 + Math.random() / 2);
}

/** Waits, and returns early when the signal fires. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Alarm().next({ within: milliseconds, signal });
}

/** Wakes whoever waits for "something changed". */
export class Alarm {
  readonly #waiting = new Set<() => void>();

  ring(): void {
    for (const wake of [...this.#waiting]) wake();
  }

  /** Waits until something holds, looking at each ring, but for no longer than `within` milliseconds. */
  async until(holds: () => boolean, within: number): Promise<void> {
    const deadline = Date.now() + within;
    while (!holds() && Date.now() < deadline) await this.next({ within: deadline - Date.now() });
  }

  /** Resolves at the next ring, after `within` milliseconds, or when the signal fires. */
  next({ within, signal }: { within: number; signal?: AbortSignal }): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(within, 2 ** 31 - 1));
      this.#waiting.add(wake);
      signal?.addEventListener("abort", wake);
      if (signal?.aborted) wake();
    });
  }
}

/** Resolves after the first try. If that fails, `work` is tried again in the background until it succeeds. */
export async function insist(work: () => Promise<void>, onFailure: (error: unknown) => void, tries = 1): Promise<void> {
  try {
    await work();
  } catch (error) {
    onFailure(error);
    setTimeout(() => insist(work, onFailure, tries + 1), backoff(tries, { first: 1000, most: 30_000 })).unref();
  }
}
