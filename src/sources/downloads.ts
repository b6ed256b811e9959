import { LRUCache } from "lru-cache";
import { download, isDowngrade } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import type { Credentials } from "./credentials.ts";
import { Latest } from "./latest.ts";
import { type FileNode, fileOf } from "./nodes.ts";
import { Store } from "./store.ts";
import { shownUrl } from "./urls.ts";

const CAPACITY_BYTES = 1024 ** 3;

export type NetworkOptions = {
  offline?: boolean;
  onProgress?: (message: string) => void;
  /** A key of `argocd-cmd-params-cm`. */
  param?: (key: string) => string | undefined;
};

/** How old an answer may be. */
export type Freshness = {
  /** Epoch milliseconds: reuse what a branch, tag, range or URL gave to a look that began then or later. */
  resolvedSince?: number;
  /** Fetch a pinned chart again, in case its version was published anew. */
  hard?: boolean;
};

export function notCached(subject: string): Failure {
  return new Failure("unavailable", `${subject} is not in the cache; run once without --offline`);
}

/** Something to fetch. `key` must hold the id of the credentials that it takes. */
export type Wanted = { key: (string | boolean)[]; subject: string; fetch(): Promise<Buffer> };

/** What is fetched over HTTP, and kept for use offline. */
export class Downloads {
  readonly #store = new Store("downloads-v1", CAPACITY_BYTES);
  readonly #files = new LRUCache<string, Latest<FileNode>>({ max: 256 });

  constructor(readonly options: NetworkOptions) {}

  file(credentials: Credentials, { resolvedSince }: Freshness): Promise<FileNode> {
    const { url } = credentials;
    const wanted = { key: ["file", url, ""], subject: shownUrl(url), fetch: () => this.fetch(url, credentials) };
    const file = this.#files.get(url) ?? new Latest(async () => fileOf(await this.latest(wanted)));
    this.#files.set(url, file);
    return file.since(resolvedSince);
  }

  /** What changes: as it is now, or offline as it last was. */
  latest(wanted: Wanted): Promise<Buffer> {
    return this.lasting(wanted, { hard: true });
  }

  /** What does not change, and so is fetched once. */
  async lasting({ key, subject, fetch }: Wanted, { hard }: Freshness = {}): Promise<Buffer> {
    const { offline } = this.options;
    const kept = hard && !offline ? undefined : await this.#store.get(JSON.stringify(key));
    if (kept) return kept;
    if (offline) throw notCached(subject);
    const bytes = await fetch();
    await this.#store.set(JSON.stringify(key), bytes);
    return bytes;
  }

  /** The bytes at a URL. By default the login goes along only to the credentials' own server. */
  async fetch(url: string, credentials: Credentials, headers?: Record<string, string>): Promise<Buffer> {
    if (isDowngrade(credentials.url, url) && Object.keys(headers ?? {}).some((name) => /^authorization$/i.test(name))) {
      const cause = `${shownUrl(url)} is not https, and so gets no credentials from ${shownUrl(credentials.url)}`;
      throw new Failure("refused", cause);
    }
    this.options.onProgress?.(`fetching ${shownUrl(url)}`);
    try {
      const options = { headers: headers ?? (await credentials.headersFor(url)), trust: credentials.trustFor };
      const { buffer, byteOffset, length } = await download(url, options);
      return Buffer.from(buffer, byteOffset, length);
    } catch (error) {
      throw error instanceof Failure ? new Failure(error.kind, credentials.redact(error.message)) : error;
    }
  }
}
