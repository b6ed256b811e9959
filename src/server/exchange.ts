import type { IncomingMessage, ServerResponse } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { Writable } from "node:stream";
import { type Limit, limits, pastLimit } from "../base/limits.ts";
import { ApiError } from "../wire/index.ts";

/** One request and its answer, in either version of HTTP. */
export type Exchange = {
  request: IncomingMessage | Http2ServerRequest;
  response: ServerResponse | Http2ServerResponse;
  /** Without the root path, and still percent-encoded. */
  path: string;
  query: URLSearchParams;
  /** Fires when the answer is complete, or the client has gone. */
  signal: AbortSignal;
};

export function headerOf({ request }: Pick<Exchange, "request">, name: string): string | undefined {
  const value = request.headers[name];
  return (Array.isArray(value) ? value[0] : value) || undefined;
}

/** A body this small is taken however much else is coming in, so that large ones cannot crowd out ordinary calls. */
const SMALL_BODY_BYTES = 64 * 1024;
let incomingBytes = 0;

/** A request's body, within a size and a time. What is past the size is left unread, so the refusal can still be sent. */
export function bodyOf(
  exchange: Pick<Exchange, "request">,
  limit: Limit,
  most: number = limits[limit].value,
): Promise<Buffer> {
  const { request } = exchange;
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise<Buffer>((resolve, reject) => {
    if (Number(headerOf(exchange, "content-length")) > most) throw pastLimit(limit, "the request", most);
    const refuse = (error: Error): void => {
      clearTimeout(timer);
      request.removeAllListeners("data").pause();
      reject(error);
    };
    const timer = setTimeout(
      () => refuse(pastLimit("requestSeconds", "the request")),
      limits.requestSeconds.value * 1000,
    );
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      incomingBytes += chunk.length;
      if (size > most) refuse(pastLimit(limit, "the request", most));
      else if (size > SMALL_BODY_BYTES && incomingBytes > limits.incomingBytes.value)
        refuse(pastLimit("incomingBytes", "the server"));
      else chunks.push(chunk);
    });
    request.on("end", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks));
    });
    for (const event of ["error", "aborted"])
      request.on(event, () => refuse(new ApiError("Canceled", "the request broke off")));
  }).finally(() => {
    // The request's listeners last as long as its connection, and would keep these.
    chunks.length = 0;
    incomingBytes -= size;
  });
}

const SLICE_BYTES = 256 * 1024;

/** Writes at the reader's pace, and drops a reader that has stopped. */
export async function send({ response, signal }: Exchange, bytes: Uint8Array): Promise<void> {
  const sink: Writable = response;
  for (let at = 0; at < bytes.length && !signal.aborted; at += SLICE_BYTES) {
    if (sink.write(bytes.subarray(at, at + SLICE_BYTES))) continue;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(() => sink.destroy(), limits.stalledReaderSeconds.value * 1000);
      const go = (): void => {
        clearTimeout(timer);
        sink.off("drain", go).off("close", go);
        resolve();
      };
      sink.on("drain", go).on("close", go);
    });
  }
}

/** Sends the head now. A stream's first message may be long in coming. */
export function begin({ response }: Exchange, status: number, headers: Record<string, string | number>): void {
  response.writeHead(status, headers);
  if ("flushHeaders" in response) response.flushHeaders();
}
