import { LRUCache } from "lru-cache";
import { Failure } from "../base/errors.ts";
import { obtain } from "../base/maps.ts";
import { isOci } from "../base/repository.ts";
import type { RepositoryAccess } from "../model/index.ts";
import { type Access, Credentials, type Trusted } from "./credentials.ts";
import type { Downloads, Freshness } from "./downloads.ts";
import { IndexedShelf } from "./helm/indexed.ts";
import { ownHelmAddress, ownHelmRepository, ownRegistryLogin } from "./helm/own-logins.ts";
import { type Chart, ChartRepository, type ChartRequest } from "./helm/repository.ts";
import { Memo } from "./memo.ts";
import { Artifacts } from "./oci/artifacts.ts";
import { registryShelf } from "./oci/charts.ts";
import { registryUrl } from "./oci/registry.ts";
import { hostOf } from "./urls.ts";

// Without an end, what was opened with credentials that have since changed would stay for as long as the process.
export const UNTIL_IDLE = { ttl: 3600 * 1000, ttlAutopurge: true, updateAgeOnGet: true };

/** Argo CD takes the address of a Helm repository that has no scheme for a registry's. */
function isRegistry(url: string): boolean {
  return isOci(url) || !url.includes("://");
}

/** Helm repositories and OCI registries, each opened once for all who ask with the same credentials. */
export class Packages {
  readonly #charts = new LRUCache<string, ChartRepository>(UNTIL_IDLE);
  readonly #artifacts = new LRUCache<string, Artifacts>(UNTIL_IDLE);
  readonly #ownLogins = new Memo<Access>(1000);

  constructor(
    private readonly downloads: Downloads,
    private readonly trusted: (() => Trusted) | undefined,
  ) {}

  async chart(
    url: string,
    wanted: ChartRequest,
    { access, ...freshness }: Freshness & { access?: RepositoryAccess } = {},
  ): Promise<Chart> {
    return (await this.#chartRepository(url, access)).chart(wanted, freshness);
  }

  /** What a Helm repository has now. */
  async charts(url: string, access?: RepositoryAccess): Promise<{ name: string; versions: string[] }[]> {
    return (await this.#chartRepository(url, access)).shelf.list();
  }

  async artifacts(url: string, access: RepositoryAccess | undefined): Promise<Artifacts> {
    const credentials = await this.#credentials(url, access);
    const key = `${credentials.id} ${credentials.url}`;
    return obtain(this.#artifacts, key, () => new Artifacts(credentials, this.downloads));
  }

  /** An address in a registry may be only the start of the repositories' own, so all that is tried is the login. */
  async probe(url: string, access: RepositoryAccess): Promise<void> {
    await (isRegistry(url) ? (await this.artifacts(url, access)).registry.ping() : this.charts(url, access));
  }

  /** The address of the Helm repository that has a name: in its Secret, or with no server in `helm repo add`. */
  async addressOf(name: string, access: RepositoryAccess | undefined): Promise<string> {
    const url = access || this.trusted ? access?.url : await ownHelmAddress(name);
    if (url) return url;
    const advice = this.trusted ? "among those that the project permits" : 'in "helm repo list"';
    throw new Failure("invalid", `no Helm repository is named "${name}" ${advice}`);
  }

  async #chartRepository(given: string, access: RepositoryAccess | undefined): Promise<ChartRepository> {
    const url = given.replace(/\/$/, "");
    const credentials = await this.#credentials(url, access);
    const pull = (reference: string, wanted: ChartRequest, freshness: Freshness): Promise<Buffer> => {
      const [, base = "", name = "", version = wanted.version] = /^(.*)\/([^/:@]+)(?:[:@](.+))?$/.exec(reference) ?? [];
      const lent = wanted.passCredentials ? access : credentials.lentTo(registryUrl(base, {}));
      return this.chart(base, { name, version }, { ...freshness, access: lent }).then(({ archive }) => archive.read());
    };
    const open = (): ChartRepository => {
      const shelf = isRegistry(url)
        ? registryShelf((name) => this.artifacts(`${url}/${name}`, access))
        : new IndexedShelf(credentials, this.downloads, pull);
      return new ChartRepository(shelf, credentials, this.downloads);
    };
    return obtain(this.#charts, `${credentials.id} ${url}`, open);
  }

  async #credentials(given: string, access: RepositoryAccess | undefined): Promise<Credentials> {
    const url = isRegistry(given) ? registryUrl(given, { plain: access?.insecureOCIForceHttp }) : given;
    if (this.trusted || Object.values(access ?? {}).some(Boolean)) return Credentials.of(url, access, this.trusted);
    const own = async () => (await (isRegistry(given) ? ownRegistryLogin(hostOf(url)) : ownHelmRepository(url))) ?? {};
    return Credentials.of(url, await this.#ownLogins.get(isRegistry(given) ? hostOf(url) : url, own));
  }
}
