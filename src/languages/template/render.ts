import { Failure, type FailureKind } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { checkLimit } from "../../base/limits.ts";
import type { Runner } from "../runner.ts";
import type { MissingKey } from "./evaluate.ts";
import type { Batch, Progress, Source } from "./task.ts";

const BATCH_ITEMS = 100;
const MISSING_KEYS: MissingKey[] = ["default", "invalid", "zero", "error"];

/** `template` and `data` are positions in the lists given. There is no `data` for a template that does not parse. */
export class TemplateFailure extends Failure {
  constructor(
    { kind, message }: { kind: FailureKind; message: string },
    readonly template: number,
    readonly data: number | undefined,
  ) {
    super(kind, message);
  }
}

/** The time that templates have run for, without that in which they waited for the worker. Several calls may share it. */
export type Spent = { milliseconds: number };

/** One call's templates and data, on their way through the worker in batches. */
export class Rendering {
  readonly #outputs: string[] = [];
  readonly #missingKey: MissingKey;
  #bytes = 0;

  constructor(
    readonly runner: Runner,
    readonly templates: Source[],
    readonly data: JsonObject[],
    options: string[],
    readonly spent: Spent,
  ) {
    this.#missingKey = options.map(readOption).at(-1) ?? "default";
  }

  async finish(): Promise<string[][]> {
    const width = this.templates.length;
    // Templates are parsed even when there is nothing to run them with.
    if (width > 0) {
      do await this.#batch();
      while (this.#outputs.length < width * this.data.length);
    }
    return this.data.map((_, row) => this.#outputs.slice(row * width, (row + 1) * width));
  }

  get #next(): { row: number; column: number } {
    const [done, width] = [this.#outputs.length, this.templates.length];
    return { row: Math.floor(done / width), column: done % width };
  }

  async #batch(): Promise<void> {
    const { row, column } = this.#next;
    const data = this.data.slice(row, row + BATCH_ITEMS);
    let progress: Progress;
    try {
      progress = await this.#send({ templates: this.templates, data, skip: column });
    } catch (error) {
      if (!isRefusal(error) || data.length === 0) throw error;
      // The worker was stopped, and cannot say in which run. Alone, each has the limits to itself.
      while (this.#next.row < row + data.length) await this.#alone();
      return;
    }
    this.#record(progress, 0);
  }

  async #alone(): Promise<void> {
    const { row, column } = this.#next;
    const batch = { templates: this.templates.slice(column, column + 1), data: this.data.slice(row, row + 1), skip: 0 };
    const progress = await this.#send(batch, "alone").catch((error) => {
      throw isRefusal(error) ? new TemplateFailure(error, column, row) : error;
    });
    this.#record(progress, column);
  }

  /** The runner suspends a source that keeps overrunning, so a run alone must not go by the name of its batch. */
  #send(batch: Omit<Batch, "missingKey">, label = "batch"): Promise<Progress> {
    const source = JSON.stringify([label, ...batch.templates.map(({ text }) => text)]);
    const origin = batch.templates[0]?.origin ?? "";
    return this.runner.run("templates", { source, origin, input: { ...batch, missingKey: this.#missingKey } });
  }

  #record({ outputs, milliseconds, fault }: Progress, firstTemplate: number): void {
    this.spent.milliseconds += milliseconds;
    checkLimit("generatedSeconds", this.spent.milliseconds / 1000, this.templates[this.#next.column]?.origin ?? "");
    for (const output of outputs) {
      this.#bytes += output.length;
      checkLimit("generatedBytes", this.#bytes, this.templates[this.#next.column]?.origin ?? "");
      this.#outputs.push(output);
    }
    if (!fault) return;
    throw new TemplateFailure(
      fault,
      firstTemplate + fault.template,
      fault.stage === "run" ? this.#next.row : undefined,
    );
  }
}

function isRefusal(error: unknown): error is Failure {
  return error instanceof Failure && error.kind === "refused";
}

function readOption(option: string): MissingKey {
  const found = MISSING_KEYS.find((value) => option === `missingkey=${value}`);
  if (found) return found;
  throw new Failure(
    "invalid",
    `"${option}" is not a template option; write missingkey= and one of ${MISSING_KEYS.join(", ")}`,
  );
}
