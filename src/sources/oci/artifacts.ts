import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Answer, jsonIn } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import { obtain } from "../../base/maps.ts";
import { listAt } from "../../base/objects/index.ts";
import { archiveTree, chartTree } from "../archives.ts";
import type { Credentials } from "../credentials.ts";
import type { Downloads, Freshness, Wanted } from "../downloads.ts";
import { Latest } from "../latest.ts";
import { Memo } from "../memo.ts";
import { fileOf } from "../nodes.ts";
import { sourceRules } from "../rules.ts";
import type { Snapshot } from "../tree.ts";
import { highestIn, isRange, isVersion } from "../versions.ts";
import {
  allowedLayers,
  CHART_LAYER,
  contentLayerOf,
  MANIFEST_TYPES,
  type OciManifest,
  readManifest,
} from "./manifest.ts";
import { Registry } from "./registry.ts";

const DIGEST = /(?:^|@)(sha256:[0-9a-f]{64})$/;
const NEXT_LINK = /<([^<>]+)>[^<]*?;\s*rel="?next\b/;
const PAGE_TAGS = 1000;
const FIRST_TAGS = `tags/list?n=${PAGE_TAGS}`;
const TAG = /^\w[\w.+-]{0,127}$/;

/** The artifacts in one repository of a registry, as one set of credentials sees them. */
export class Artifacts {
  readonly registry: Registry;
  readonly #tags = new Latest(() => this.#listTags());
  readonly #digests = new LRUCache<string, Latest<string>>({ max: 1000 });
  readonly #snapshots = new Memo<Snapshot & { size: number }>(32 * 1024 ** 2, ({ size }) => size);

  constructor(
    private readonly credentials: Credentials,
    private readonly downloads: Downloads,
  ) {
    this.registry = new Registry(credentials);
  }

  /** The files of the artifact at a tag, a digest or a range of versions. Its revision is its digest. */
  async snapshot(revision: string, freshness: Freshness): Promise<Snapshot> {
    const digest = await this.digestOf(revision, freshness);
    const { tree } = await this.#snapshots.get(digest, async () => {
      const { bytes, mediaType } = await this.content(digest);
      const open = mediaType === CHART_LAYER ? chartTree : archiveTree;
      return { revision: digest, size: bytes.length, tree: await open(fileOf(bytes), this.#describe(digest)) };
    });
    return { revision: digest, tree };
  }

  /** An exact tag comes before a range. */
  async digestOf(revision: string, freshness: Freshness): Promise<string> {
    const name = revision === "" || revision === "HEAD" ? "latest" : revision;
    const pinned = DIGEST.exec(name)?.[1];
    if (pinned) return pinned;
    const tag = isRange(name) ? await this.highest(name, freshness) : name;
    if (!TAG.test(tag)) throw new Failure("invalid", `"${name}" is not a tag, a digest or a range of versions`);
    const latest = obtain(this.#digests, tag, () => new Latest(() => this.#lookUp(tag)));
    return latest.since(freshness.resolvedSince);
  }

  /** The tag with exactly that name, or else the highest in that range. */
  highest(wanted: string, { resolvedSince }: Freshness): Promise<string> {
    return this.#tags.search(resolvedSince, (tags) => {
      const tag = tags.includes(wanted) ? wanted : highestIn(wanted, tags);
      if (tag === undefined) throw new Failure("invalid", `no tag matches "${wanted}" in ${this.registry.shown}`);
      return tag;
    });
  }

  tags(): Promise<string[]> {
    return this.#tags.since(Date.now());
  }

  async manifest(digest: string): Promise<OciManifest> {
    return readManifest(await this.#byDigest("manifests", digest), this.#describe(digest));
  }

  /** The archive in an artifact. `alsoAllowed` are types of layer beside those of the installation. */
  async content(digest: string, alsoAllowed: string[] = []): Promise<{ bytes: Buffer; mediaType: string }> {
    const subject = this.#describe(digest);
    const types = [...allowedLayers(sourceRules(this.downloads.options.param).layerTypes), ...alsoAllowed];
    const layer = contentLayerOf(await this.manifest(digest), types, subject);
    checkLimit("downloadBytes", layer.size, subject);
    return { bytes: await this.#byDigest("blobs", layer.digest), mediaType: layer.mediaType };
  }

  #byDigest(kind: "manifests" | "blobs", digest: string): Promise<Buffer> {
    const fetch = async (): Promise<Buffer> => {
      if (kind === "blobs") this.downloads.options.onProgress?.(`fetching ${this.registry.shown}`);
      const answer = await this.registry.get(`${kind}/${digest}`, { accept: MANIFEST_TYPES });
      if (!answer) throw new Failure("invalid", `${this.registry.shown} has no ${digest}`);
      if (digestOf(answer.body) === digest) return Buffer.from(answer.body);
      throw new Failure("unavailable", `${this.#describe(digest)} is corrupt: it does not have that digest`);
    };
    return this.downloads.lasting(this.#wanted(digest, fetch));
  }

  /** Registries do not count a HEAD against their limit on pulls, but need not answer it with the digest. */
  async #lookUp(tag: string): Promise<string> {
    const fetch = async (): Promise<Buffer> => {
      const path = `manifests/${tag.replaceAll("+", "_")}`;
      const head = await this.registry.get(path, { method: "HEAD", accept: MANIFEST_TYPES });
      const told = DIGEST.exec(String(head?.headers["docker-content-digest"]))?.[1];
      if (told) return Buffer.from(told);
      const whole = head && (await this.registry.get(path, { accept: MANIFEST_TYPES }));
      if (whole) return Buffer.from(digestOf(whole.body));
      throw new Failure("invalid", `${this.registry.shown} has no tag "${tag}"`);
    };
    return String(await this.downloads.latest(this.#wanted(`tag ${tag}`, fetch)));
  }

  async #listTags(): Promise<string[]> {
    const fetch = async (): Promise<Buffer> => {
      const tags = new Set<string>();
      for (let page = 1, next: string | undefined = FIRST_TAGS; next; page++) {
        checkLimit("forgePages", page, this.registry.shown);
        const answer = await this.registry.get(next);
        if (!answer) throw new Failure("invalid", `${this.registry.shown}: the registry has no such repository`);
        const found = listAt(jsonIn(answer), "tags").map(String);
        next = linkedPage(answer) ?? pageAfter(found, tags);
        for (const tag of found) tags.add(tag);
      }
      return Buffer.from(JSON.stringify([...tags].map(versionIn)));
    };
    return JSON.parse(String(await this.downloads.latest(this.#wanted("the list of tags", fetch))));
  }

  #wanted(what: string, fetch: Wanted["fetch"]): Wanted {
    const { url, id } = this.credentials;
    return { key: ["oci", url, id, what], subject: `${what} of ${this.registry.shown}`, fetch };
  }

  #describe(digest: string): string {
    return `${this.registry.shown}@${digest.slice(0, 19)}`;
  }
}

export function isDigest(revision: string): boolean {
  return DIGEST.test(revision);
}

function linkedPage({ headers, url }: Answer): string | undefined {
  const link = NEXT_LINK.exec(String(headers.link))?.[1];
  return link && URL.canParse(link, url) ? new URL(link, url).href : undefined;
}

/** A registry need not link to the next page, so there may be one after any that is full and new. */
function pageAfter(found: string[], earlier: Set<string>): string | undefined {
  const last = found.length === PAGE_TAGS ? found.at(-1) : undefined;
  return last && !earlier.has(last) ? `${FIRST_TAGS}&last=${encodeURIComponent(last)}` : undefined;
}

function digestOf(bytes: Uint8Array): string {
  return `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
}

/** A tag cannot hold a plus, so Helm writes a version's as an underscore. */
function versionIn(tag: string): string {
  const version = tag.replace("_", "+");
  return isVersion(version) ? version : tag;
}
