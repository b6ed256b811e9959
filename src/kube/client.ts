import type { IncomingMessage } from "node:http";
import type { WebSocket } from "ws";
import { isObject, type Json, type JsonObject, parseJson, stringifyJson } from "../base/json.ts";
import { joinApiVersion, type KubeObject, listAt, stringAt } from "../base/objects/index.ts";
import type { Connection, Identity } from "./connection.ts";
import { hasStatus, ignoreMissing, KubeError } from "./errors.ts";
import type { HttpRequest } from "./exchange.ts";
import { impersonation } from "./impersonation.ts";
import { type Address, pathOf } from "./resource.ts";
import { busySeconds, Transport } from "./transport.ts";

export type Query = Record<string, string | number | boolean | undefined>;

export type Request = Pick<HttpRequest, "signal" | "answerSeconds" | "streamSeconds" | "patienceSeconds"> & {
  method?: HttpRequest["method"];
  path: string;
  query?: Query;
  accept?: string;
  contentType?: string;
  body?: Json;
};

export type WriteOptions = {
  fieldManager?: string;
  dryRun?: boolean;
  /** Gets each warning that the server sends with its answer. */
  onWarning?: (text: string) => void;
};

export type Patch = { type: "merge" | "strategic-merge"; body: JsonObject } | { type: "json"; body: JsonObject[] };
export type Propagation = "Foreground" | "Background" | "Orphan";

export type Selection = Omit<Address, "name" | "subresource"> & {
  labelSelector?: string;
  fieldSelector?: string;
  /** Asks for `metadata` alone, which is far cheaper for both sides. */
  metadataOnly?: boolean;
};

export type Page = { items: KubeObject[]; resourceVersion: string };

const PAGE_SIZE = 500;
const LISTINGS = 3;

/** The verbs of the Kubernetes API. A refusal is a `KubeError`; no answer at all is an `unavailable` Failure. */
export class KubeClient {
  private constructor(
    private readonly transport: Transport,
    private readonly identity: Identity | undefined,
  ) {}

  static connect(connection: Connection): KubeClient {
    return new KubeClient(new Transport(connection), connection.impersonate);
  }

  get server(): string {
    return this.transport.server;
  }

  get isBusy(): boolean {
    return this.transport.load > 0;
  }

  /** A client that shares this one's connections and acts as someone else. */
  as(identity: Identity): KubeClient {
    return new KubeClient(this.transport, identity);
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  async get(address: Address): Promise<KubeObject | undefined> {
    const body = await this.request({ path: pathOf(address) }).catch(ignoreMissing);
    return body as KubeObject | undefined;
  }

  /** One consistent listing, a page at a time. `patienceSeconds` is for the first page, before any work is at stake. */
  async *pages(selection: Selection, signal?: AbortSignal, patienceSeconds?: number): AsyncGenerator<Page> {
    let next: string | undefined;
    do {
      const request = collectionRequest(selection, "PartialObjectMetadataList", { limit: PAGE_SIZE, continue: next });
      const list = await this.request({ ...request, signal, patienceSeconds: next ? undefined : patienceSeconds });
      const items = listAt(list, "items").map((item) => typed(item, selection));
      yield { items, resourceVersion: stringAt(list, "metadata", "resourceVersion") ?? "" };
      next = stringAt(list, "metadata", "continue");
    } while (next);
  }

  /** A continue token expires when etcd is compacted. Only a listing that starts over is then consistent. */
  async list(selection: Selection): Promise<KubeObject[]> {
    for (let attempt = 1; ; attempt++) {
      const all: KubeObject[] = [];
      try {
        for await (const { items } of this.pages(selection)) all.push(...items);
        return all;
      } catch (error) {
        if (!hasStatus(error, 410) || attempt === LISTINGS) throw error;
      }
    }
  }

  create({ resource, namespace }: Address, object: KubeObject, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#write({ method: "POST", path: pathOf({ resource, namespace }), body: object }, options);
  }

  update(address: Address, object: KubeObject, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#write({ method: "PUT", path: pathOf(address), body: object }, options);
  }

  patch(address: Address, { type, body }: Patch, options: WriteOptions = {}): Promise<KubeObject> {
    const contentType = `application/${type}-patch+json`;
    return this.#write({ method: "PATCH", path: pathOf(address), contentType, body }, options);
  }

  /** A server-side apply that takes contested fields by force. */
  apply(address: Address, object: KubeObject, options: WriteOptions & { fieldManager: string }): Promise<KubeObject> {
    const request = { path: pathOf(address), contentType: "application/apply-patch+yaml", query: { force: true } };
    return this.#write({ ...request, method: "PATCH", body: object }, options);
  }

  /**
   * Deletes an object, provided that it still has the given uid and resourceVersion. One that is gone already is no
   * error. It may linger while its finalizers run.
   */
  async delete(
    address: Address & { name: string },
    options: { uid?: string; resourceVersion?: string; propagation?: Propagation; gracePeriodSeconds?: number } = {},
  ): Promise<void> {
    const { uid, resourceVersion, propagation, gracePeriodSeconds } = options;
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: propagation, gracePeriodSeconds };
    await this.request({ method: "DELETE", path: pathOf(address), body }).catch(ignoreMissing);
  }

  async request(request: Request, onWarning?: WriteOptions["onWarning"]): Promise<Json> {
    const response = await this.open(request);
    for (const warning of response.headersDistinct.warning ?? []) {
      const text = Buffer.from(warning, "latin1").toString();
      onWarning?.(text.replace(/^\d+ \S+ "(.*)"$/, "$1").replace(/\\(.)/g, "$1"));
    }
    return this.#read(response);
  }

  /** Sends a request and hands over the answer's body as a stream, unless it is a refusal. */
  async open(request: Request): Promise<IncomingMessage> {
    const { method = "GET", path, query = {}, accept, contentType, body, ...timing } = request;
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const bytes = body === undefined ? undefined : Buffer.from(forYamlReaders(stringifyJson(body)));
    const headers = {
      accept: accept ?? "application/json",
      "user-agent": "bowline",
      ...(bytes && { "content-type": contentType ?? "application/json", "content-length": bytes.length }),
      ...(this.identity && impersonation(this.identity)),
    };
    const target = given.length ? `${path}?${search}` : path;
    const response = await this.transport.send({ ...timing, method, path: target, headers, body: bytes });
    const status = response.statusCode ?? 0;
    if (status >= 300) throw new KubeError(status, await this.#read(response), busySeconds(response));
    return response;
  }

  /** A WebSocket that has yet to open. */
  webSocket(path: string, protocol: string): Promise<WebSocket> {
    return this.transport.webSocket(path, protocol, this.identity ? impersonation(this.identity) : {});
  }

  /** Reads what the server sent. The parser's own error would quote it, and it may be a Secret. */
  parse(text: string): Json {
    try {
      return parseJson(text);
    } catch {
      throw this.transport.unreachable("the answer is not that of a Kubernetes API server");
    }
  }

  async #write(request: Request, { fieldManager, dryRun, onWarning }: WriteOptions): Promise<KubeObject> {
    const query = { ...request.query, fieldManager, dryRun: dryRun ? "All" : undefined };
    return (await this.request({ ...request, query }, onWarning)) as KubeObject;
  }

  async #read(response: IncomingMessage): Promise<Json> {
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of response) chunks.push(chunk);
    } catch (error) {
      throw this.transport.unreachable(error);
    }
    const text = Buffer.concat(chunks).toString();
    const { statusCode = 0 } = response;
    if (statusCode === 204) return null;
    // A gateway or the server's own filters refuse in plain text.
    return statusCode >= 300 && !text.startsWith("{") ? text : this.parse(text);
  }
}

// The server reads an apply patch as YAML, which refuses or folds some characters that JSON may hold unescaped.
function forYamlReaders(json: string): string {
  return json.replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function collectionRequest(selection: Selection, metadataKind: string, query: Query): Request {
  const { labelSelector, fieldSelector, metadataOnly } = selection;
  const accept = metadataOnly ? `application/json;as=${metadataKind};g=meta.k8s.io;v=v1,application/json` : undefined;
  return { path: pathOf(selection), accept, query: { labelSelector, fieldSelector, ...query } };
}

/** Items of a built-in list come without apiVersion and kind, and bare metadata comes with its own. */
export function typed(item: Json | undefined, { resource }: Selection): KubeObject {
  return Object.assign(isObject(item) ? item : {}, {
    apiVersion: joinApiVersion(resource),
    kind: resource.kind,
  }) as KubeObject;
}
