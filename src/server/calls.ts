import type { JsonObject } from "../base/json.ts";
import { checkLimit } from "../base/limits.ts";
import { obtain } from "../base/maps.ts";
import { type Backend, explained, isPublic, operationsFor, receive } from "../operations/index.ts";
import { ApiError, type MethodName, type StreamName, streamingOf, type UnaryName } from "../wire/index.ts";
import { sessionCookies } from "./auth/cookies.ts";
import { credentialsOf } from "./auth/credentials.ts";
import { bodyOf, type Exchange } from "./exchange.ts";
import { peerOf, Rates } from "./rates.ts";

/** What a transport must know: how to read the requests in a body. All but one method take a single request. */
export type Reader = (body: Buffer) => Promise<JsonObject[]> | JsonObject[];

export type Answer = { message: object } | { messages: AsyncIterable<object> };

/** The API's side of every transport: who is calling, how much they may send, and the call itself. */
export class Calls {
  /** How many streams each subject has open. */
  readonly #streams = new Map<string, number>();
  readonly #rates = new Rates();

  constructor(private readonly backend: Backend) {}

  async answer(name: MethodName, exchange: Exchange, read: Reader): Promise<Answer> {
    const { backend } = this;
    const { signal, response } = exchange;
    const credentials = await credentialsOf(name, exchange, backend);
    // Nobody gets to send more than a password before they are known.
    const caller = await receive(backend, name, credentials.token).catch((error) => {
      this.#rates.admit(peerOf(exchange));
      throw error;
    });
    this.#rates.admit(caller.subject ? `subject ${caller.subject}` : peerOf(exchange));
    const streaming = streamingOf(name);
    const limit = isPublic(name) ? "publicRequestBytes" : streaming === "client" ? "uploadBytes" : "requestBytes";
    const requests = await read(await bodyOf(exchange, limit));
    if (streaming !== "client" && requests.length !== 1)
      throw new ApiError("InvalidArgument", `${name} takes one request, and got ${requests.length}`);
    // A reader has checked each against the method's message.
    const request = (streaming === "client" ? requests : requests[0]) as never;
    const operations = operationsFor(backend, credentials);
    if (streaming === "server") {
      this.#count(caller.subject, signal);
      return { messages: await operations.stream(name as StreamName, request, { signal }) };
    }
    const message = await operations.call(name as UnaryName, request, { signal });
    if (name === "session.create" || name === "session.delete")
      response.setHeader("set-cookie", sessionCookies(message as { token?: string }, exchange, backend));
    return { message };
  }

  /** An error as a transport may show it. */
  explain(error: unknown): ApiError {
    return explained(error, "a transport", this.backend);
  }

  #count(subject: string, ended: AbortSignal): void {
    const change = (by: number): void => {
      const open = (this.#streams.get(subject) ?? 0) + by;
      if (open > 0) this.#streams.set(subject, open);
      else this.#streams.delete(subject);
    };
    if (ended.aborted) return;
    checkLimit("streams", (this.#streams.get(subject) ?? 0) + 1, "this caller");
    change(1);
    ended.addEventListener("abort", () => change(-1));
  }
}

const encodings = new WeakMap<object, Map<string, Buffer>>();

/** All who watch get the very same message for one change, so it is encoded once for each `form`. */
export function encodedOnce(message: object, form: string, encode: () => Buffer): Buffer {
  return obtain(
    obtain(encodings, message, () => new Map()),
    form,
    encode,
  );
}
