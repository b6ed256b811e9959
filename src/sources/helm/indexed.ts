import { createHash } from "node:crypto";
import { httpUrl } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { isOci } from "../../base/repository.ts";
import { chartTree } from "../archives.ts";
import type { Credentials } from "../credentials.ts";
import type { Downloads, Freshness } from "../downloads.ts";
import { Latest } from "../latest.ts";
import { fileOf } from "../nodes.ts";
import { checkAddress, shownUrl } from "../urls.ts";
import { type Catalog, chooseRelease, parseCatalog, type Release, reduceIndex } from "./catalog.ts";
import { type ChartRequest, describeChart, type Shelf } from "./repository.ts";

/** Fetches a chart that an index places in a registry. */
type Pull = (url: string, wanted: ChartRequest, freshness: Freshness) => Promise<Buffer>;

/** Charts that are served over HTTP. The index is fetched and parsed once for all who ask at one time. */
export class IndexedShelf implements Shelf {
  readonly #url: string;
  readonly #catalog: Latest<Catalog>;

  constructor(
    private readonly credentials: Credentials,
    private readonly downloads: Downloads,
    private readonly pull: Pull,
  ) {
    const { url, id } = credentials;
    checkAddress(url);
    if (!httpUrl(url))
      throw new Failure("unsupported", `${shownUrl(url)}: a Helm repository's address must be http, https or oci`);
    this.#url = url;
    const index = this.#addressOf("index.yaml");
    const subject = shownUrl(index);
    const fetch = async (): Promise<Buffer> => reduceIndex(await downloads.fetch(index, credentials), subject);
    this.#catalog = new Latest(async () =>
      parseCatalog(await downloads.latest({ key: ["index", index, id], subject, fetch })),
    );
  }

  async resolve(wanted: ChartRequest, freshness: Freshness): Promise<string> {
    return (await this.#release(wanted, freshness)).version;
  }

  async fetch(wanted: ChartRequest, freshness: Freshness): Promise<Buffer> {
    const { url, digest } = await this.#release(wanted, freshness);
    if (isOci(url)) return this.pull(url, wanted, freshness);
    const address = this.#addressOf(url);
    const passes = wanted.passCredentials || this.credentials.access.passCredentials;
    const headers = await this.credentials.headersFor(passes ? this.#url : address);
    const bytes = await this.downloads.fetch(address, this.credentials, headers);
    // Helm does not check the digest, and some indexes hold stale ones. Such an archive is still good if it unpacks.
    if (!digest.endsWith(createHash("sha256").update(bytes).digest("hex")))
      await chartTree(fileOf(bytes), describeChart(wanted, this.#url));
    return bytes;
  }

  async list(): Promise<{ name: string; versions: string[] }[]> {
    const catalog = await this.#catalog.since(Date.now());
    return [...catalog].map(([name, releases]) => ({ name, versions: releases.map(({ version }) => version) }));
  }

  #release({ name, version }: ChartRequest, { resolvedSince }: Freshness): Promise<Release> {
    return this.#catalog.search(resolvedSince, (catalog) => {
      const releases = catalog.get(name);
      if (!releases) throw new Failure("invalid", `${shownUrl(this.#url)} has no chart "${name}"`);
      const release = chooseRelease(releases, version);
      if (release) return release;
      throw new Failure("invalid", `no version of chart ${name} matches "${version}" in ${shownUrl(this.#url)}`);
    });
  }

  #addressOf(reference: string): string {
    if (URL.canParse(reference)) return reference;
    const base = new URL(this.#url);
    base.pathname = base.pathname.replace(/\/?$/, "/");
    if (!URL.canParse(reference, base.href))
      throw new Failure("invalid", `the index of ${shownUrl(this.#url)} has a malformed address for the chart`);
    const address = new URL(reference, base);
    address.search ||= base.search;
    return address.href;
  }
}
