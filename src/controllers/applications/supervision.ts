import { whenAborted } from "../../base/signals.ts";
import { nameKey } from "../../live/index.ts";
import { type Application, annotation } from "../../model/index.ts";
import { Termination } from "../../sync/index.ts";
import type { Context, Memory } from "./context.ts";
import { SUPERSEDED } from "./operation-state.ts";
import { Gone } from "./store.ts";

/** One task's hold on its Application. */
export class Supervision {
  readonly #stop = new AbortController();
  #successor?: string;
  #isLull = false;

  constructor(
    /** The Application as it was when the task began. */
    readonly subject: Application,
    readonly memory: Memory,
    readonly context: Context,
  ) {
    this.stopOn(context.signal);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** The Application as it is now. */
  get application(): Application {
    const current = this.context.store.get(nameKey(this.subject));
    if (!current || current.metadata.uid !== this.subject.metadata.uid) throw new Gone();
    return current;
  }

  stop(reason: unknown): void {
    this.#stop.abort(reason);
  }

  /** Stops the task, to be resumed, when a signal fires. */
  stopOn(signal: AbortSignal): void {
    whenAborted(signal, () => this.stop(signal.reason), this.signal);
  }

  /** Waits until something holds of the Application, looking again when it or the configuration changes, and by `at`. */
  async until(
    holds: (application: Application) => boolean,
    at: () => number | undefined = () => undefined,
  ): Promise<void> {
    while (!holds(this.application)) {
      this.noteWaiting();
      await this.during(
        this.memory.changed.next({ within: (at() ?? Number.POSITIVE_INFINITY) - Date.now(), signal: this.signal }),
      );
    }
  }

  /** The revision that is to replace this sync at its next lull. */
  set successor(revision: string | undefined) {
    this.#successor = revision;
    this.noteLull(this.#isLull);
  }

  noteLull(isLull: boolean): void {
    this.#isLull = isLull;
    if (isLull && this.#successor) this.stop(new Termination(`${SUPERSEDED} ${this.#successor}`));
  }

  /** Waits, with nothing halfway. */
  async during(wait?: Promise<void>): Promise<void> {
    this.noteLull(true);
    await wait;
    this.noteLull(false);
    this.signal.throwIfAborted();
  }

  /** From now on the Application is compared while the task runs. */
  noteWaiting(): void {
    const { task } = this.memory;
    if (!task || task.hasWaited) return;
    task.hasWaited = true;
    this.context.requeue(this.subject, "urgent");
  }

  /** Waits for a person's approval of a deletion. One that is older than `since` was for something else. */
  async approval(since: string): Promise<true> {
    await this.until(
      (application) => Date.parse(annotation(application, "deletion-approved") ?? "") >= Date.parse(since),
    );
    return true;
  }
}
