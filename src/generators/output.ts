import { checkLimit } from "../base/limits.ts";

/** What the templates of one ApplicationSet have made so far, and in what time, over all its generators. */
export class Output {
  readonly spent = { milliseconds: 0 };
  #bytes = 0;

  /** Refuses if `bytes` more would not fit. */
  check(bytes: number, place: string): void {
    checkLimit("generatedBytes", this.#bytes + bytes, place);
  }

  add(bytes: number, place: string): void {
    this.check(bytes, place);
    this.#bytes += bytes;
  }
}
