import { scrypt } from "node:crypto";
import { createSecureContext } from "node:tls";
import { digest } from "../base/digest.ts";
import { httpUrl, type Trust } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { redactValues } from "../base/redact.ts";
import type { RepositoryAccess } from "../model/index.ts";
import { type Login, loginFor } from "./logins.ts";
import { Memo } from "./memo.ts";
import { sameHost, sameOrigin, shownUrl } from "./urls.ts";

/** What an installation trusts, for all of its repositories. */
export type Trusted = {
  /** The certificates of authorities in PEM, by the name of the host that they vouch for. */
  authorities: Readonly<Record<string, string>>;
  knownHosts: string;
  /** Public keys, armored. */
  gpgKeys: string;
};

/** What a Secret can say, and the two options that only `helm repo add` has. `ca` is PEM. */
export type Access = RepositoryAccess & { ca?: string; passCredentials?: boolean };

/** The keys of a Secret that only name a repository. Any other may change what is fetched. */
const LABELS = ["url", "name", "project", "type", "enableOCI", "webhookManifestCacheWarmDisabled"];

const ids = new Memo<Buffer>(10_000);

/** What a repository's Secret means for the requests to its address. */
export class Credentials {
  #login: Login | undefined;

  private constructor(
    readonly url: string,
    /** Part of the key of all that is fetched with them, so that nobody without them is served it. Empty for none. */
    readonly id: string,
    readonly access: Access,
    readonly trusted: (() => Trusted) | undefined,
  ) {}

  static async of(url: string, access: Access = {}, trusted?: () => Trusted): Promise<Credentials> {
    const telling = Object.entries(access).filter(([key, value]) => value && !LABELS.includes(key));
    if (telling.length === 0) return new Credentials(url, "", access, trusted);
    // The credentials were chosen by how the address starts, and ".." would take them to any other path of the host.
    if (/[/\\:](\.|%2e){2}([/\\?#]|$)/i.test(url)) {
      throw new Failure("refused", `${shownUrl(url)}: an address that gets credentials may not have ".." in its path`);
    }
    const text = digest(Object.fromEntries(telling));
    const id = await ids.get(text, () => {
      checkAccess(url, access);
      return slowHash(text);
    });
    return new Credentials(url, id.toString("hex"), access, trusted);
  }

  /** How to log in over HTTP. A token that has to be asked for is reused while it lasts. */
  async login(kind: "repository" | "registry" = "repository"): Promise<Login | undefined> {
    const url = httpUrl(this.url);
    this.#login = url && (await loginFor({ url, kind, access: this.access, trust: this.trustFor }));
    return this.#login;
  }

  /** The headers for a request to an address: none, unless that is the repository's own server. */
  async headersFor(url: string): Promise<Record<string, string>> {
    const login = sameOrigin(url, this.url) && (await this.login());
    return login ? { authorization: login.authorization } : {};
  }

  /** How to connect to an address. Only the repository's own server is shown the client certificate. */
  readonly trustFor = (url: URL): Trust => {
    const { insecure, proxy, noProxy, tlsClientCertData: cert, tlsClientCertKey: key } = this.access;
    const authorities = this.trusted?.().authorities ?? {};
    const ca = Object.hasOwn(authorities, url.hostname) ? authorities[url.hostname] : this.access.ca;
    return { ca, insecure, proxy, noProxy, ...(sameOrigin(url.href, this.url) && { cert, key }) };
  };

  /** What a repository that this one refers to may use: all of it on the same host, and elsewhere only the way out. */
  lentTo(url: string): RepositoryAccess {
    const { proxy, noProxy } = this.access;
    return sameHost(url, this.url) ? this.access : { proxy, noProxy };
  }

  /** A server may quote what it was sent. */
  redact(message: string): string {
    const { password, proxy = "" } = this.access;
    const sent = this.#login?.authorization.split(" ")[1];
    return redactValues(message, [sent, this.#login?.password, password, /^[^@]*:([^/@]+)@/.exec(proxy)?.[1]]);
  }
}

function checkAccess(url: string, { tlsClientCertData: cert, tlsClientCertKey: key, proxy }: RepositoryAccess): void {
  const fault = (cause: string): Failure => new Failure("invalid", `${shownUrl(url)}: in its Secret, ${cause}`);
  if (proxy && !(/^(https?|socks5):\/\//i.test(proxy) && URL.canParse(proxy)))
    throw fault("proxy must be an http, https or socks5 address");
  if (!cert !== !key) throw fault("tlsClientCertData and tlsClientCertKey must both be set");
  try {
    if (cert) createSecureContext({ cert, key });
  } catch {
    throw fault("tlsClientCertData and tlsClientCertKey are not a certificate and its key in PEM");
  }
}

/** An id goes into the names of files, from which a quick hash would let a weak password be guessed. */
function slowHash(text: string): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    scrypt(text, "bowline", 16, { N: 4096 }, (error, hash) => (error ? reject(error) : resolve(hash))),
  );
}
