import { STATUS_CODES } from "node:http";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { readJson } from "../base/json-extent.ts";
import { checkLimit, limits } from "../base/limits.ts";
import { decodeText } from "../base/text.ts";
import {
  ApiError,
  CODES,
  fromJson,
  type Match,
  matchRoute,
  methods,
  setParameter,
  streamingOf,
  toJson,
} from "../wire/index.ts";
import { type Calls, encodedOnce } from "./calls.ts";
import { begin, type Exchange, headerOf, send } from "./exchange.ts";
import { acceptsGzip, streamPacker } from "./gzip.ts";
import { projection } from "./projection.ts";

const JSON_TYPE = "application/json";
const EVENT_STREAM = "text/event-stream";
const COMPRESS_FROM_BYTES = 4096;
// Proxies drop a connection that has been silent for a minute or so.
const HEARTBEAT_MILLISECONDS = 15_000;

export function isRest({ path }: Exchange): boolean {
  return /^\/api\/(v1\/|version\/?$)/.test(path);
}

export async function serveRest(exchange: Exchange, calls: Calls): Promise<void> {
  const { request, path, query } = exchange;
  try {
    const match = matchRoute(request.method ?? "", path);
    if (!match) throw new ApiError("NotFound", `there is no route ${request.method} ${path}`);
    const fields = query.get("fields") ?? "";
    const project = projection(fields);
    const answer = await calls.answer(match.name, exchange, (body) => requestsIn(body, match, query));
    const print = (message: object): Json => toJson(methods[match.name].response, message);
    if ("message" in answer) return await reply(exchange, 200, project(print(answer.message)));
    const view = { key: fields, of: (message: object): Json => project({ result: print(message) }) };
    await relay(exchange, answer.messages, view, calls);
  } catch (error) {
    const { code, message } = calls.explain(error);
    await reply(exchange, CODES[code].http, { error: message, code: CODES[code].number, message });
  }
}

/** The body gives way to the query, and that to the path. A client's stream is one message a line. */
function requestsIn(body: Buffer, { name, fields, body: bodyField }: Match, query: URLSearchParams): JsonObject[] {
  const message = methods[name].request;
  const text = bodyField ? decodeText(body).trim() : "";
  const texts = streamingOf(name) === "client" ? text.split("\n", limits.requestMessages.value + 1) : [text];
  checkLimit("requestMessages", texts.length, "the request");
  return texts.map((each) => {
    const sent = each ? readJson(each, "the body") : undefined;
    const request = fromJson(message, bodyField === "*" ? (sent ?? {}) : bodyField ? { [bodyField]: sent } : {});
    for (const [parameter, value] of [...(bodyField === "*" ? [] : query), ...fields])
      setParameter(message, request, parameter, value);
    return fromJson(message, request);
  });
}

async function reply(exchange: Exchange, status: number, value: Json): Promise<void> {
  const plain = Buffer.from(stringifyJson(value));
  const compresses = plain.length >= COMPRESS_FROM_BYTES && acceptsGzip(exchange);
  const bytes = compresses ? await promisify(gzip)(plain, { level: 1 }) : plain;
  if (exchange.signal.aborted) return;
  exchange.response.writeHead(status, {
    "content-type": JSON_TYPE,
    "content-length": bytes.length,
    "cache-control": "no-store",
    ...(compresses && { "content-encoding": "gzip" }),
  });
  await send(exchange, bytes);
  exchange.response.end();
}

/** One JSON object a line, or server-sent events for a client that accepts those. */
async function relay(
  exchange: Exchange,
  messages: AsyncIterable<object>,
  view: { key: string; of: (message: object) => Json },
  calls: Calls,
): Promise<void> {
  const isEvents = headerOf(exchange, "accept")?.includes(EVENT_STREAM);
  const lineOf = (value: Json): Buffer =>
    Buffer.from(isEvents ? `data: ${stringifyJson(value)}\n\n` : `${stringifyJson(value)}\n`);
  const type = isEvents ? EVENT_STREAM : JSON_TYPE;
  // Events go to browsers, over slow links. Other watchers may be hundreds, and share each line's bytes.
  const packer = isEvents && acceptsGzip(exchange) ? streamPacker() : undefined;
  let idle = true;
  let last: Promise<void> = Promise.resolve();
  const write = (line: Buffer): Promise<void> => {
    last = last.then(async () => {
      idle = false;
      await send(exchange, packer ? await packer.pack(line) : line);
      idle = true;
    });
    return last;
  };
  const beat = (): unknown => isEvents && idle && write(Buffer.from(":\n"));
  const heartbeat = setInterval(beat, HEARTBEAT_MILLISECONDS);
  begin(exchange, 200, {
    "content-type": type,
    "cache-control": "no-store",
    "x-accel-buffering": "no",
    ...(packer && { "content-encoding": "gzip" }),
  });
  try {
    const form = `${type} ${view.key}`;
    for await (const message of messages) await write(encodedOnce(message, form, () => lineOf(view.of(message))));
  } catch (error) {
    const { code, message } = calls.explain(error);
    const { number: grpc_code, http: http_code } = CODES[code];
    const report = { error: { grpc_code, http_code, message, http_status: STATUS_CODES[http_code] } };
    await write(lineOf(report));
  } finally {
    clearInterval(heartbeat);
    await last;
    if (packer) await send(exchange, await packer.finish());
    exchange.response.end();
  }
}
