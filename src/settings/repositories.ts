import { groupBy } from "../base/lists.ts";
import type { KubeObject } from "../base/objects/index.ts";
import { aliasIn, isOci, isRoundabout, normalAddress } from "../base/repository.ts";
import { forbidsRepository, type Project } from "../model/index.ts";
import { secretsOfType } from "./secrets.ts";
import type { Values } from "./values.ts";

/** Every key of a repository Secret, and how it is read. */
const FIELDS = {
  name: word,
  project: word,
  type: (values, key) => (values.text(key) ? values.choice(key, ["git", "helm", "oci"]) : undefined),
  username: verbatim,
  password: verbatim,
  bearerToken: word,
  sshPrivateKey: verbatim,
  tlsClientCertData: verbatim,
  tlsClientCertKey: verbatim,
  githubAppID: whole,
  githubAppInstallationID: whole,
  githubAppPrivateKey: verbatim,
  githubAppEnterpriseBaseUrl: word,
  gcpServiceAccountKey: verbatim,
  azureServicePrincipalClientId: azureId,
  azureServicePrincipalClientSecret: verbatim,
  azureServicePrincipalTenantId: azureId,
  azureActiveDirectoryEndpoint: word,
  useAzureWorkloadIdentity: flag,
  forceHttpBasicAuth: flag,
  proxy: word,
  noProxy: word,
  insecure: flag,
  insecureIgnoreHostKey: flag,
  enableLfs: flag,
  enableOCI: flag,
  insecureOCIForceHttp: flag,
  depth: whole,
  webhookManifestCacheWarmDisabled: flag,
} satisfies Record<string, (values: Values, key: string) => unknown>;

type Key = keyof typeof FIELDS;

/** How to reach one repository. A key that its Secrets lack, or leave empty, is absent. */
export type RepositoryAccess = { url: string } & { [K in Key]?: NonNullable<ReturnType<(typeof FIELDS)[K]>> };

const KEYS = Object.keys(FIELDS) as Key[];

/** A repository that has any of these takes nothing from a template. */
const CREDENTIALS: Key[] = [
  "username",
  "password",
  "bearerToken",
  "sshPrivateKey",
  "tlsClientCertData",
  "githubAppPrivateKey",
  "gcpServiceAccountKey",
  "azureServicePrincipalClientSecret",
  "useAzureWorkloadIdentity",
];

/** These could lead a template's credentials to someone else, so a project's own repository cannot add one to it. */
const DIVERTING: Key[] = [
  "proxy",
  "insecure",
  "insecureIgnoreHostKey",
  "insecureOCIForceHttp",
  "githubAppEnterpriseBaseUrl",
  "azureActiveDirectoryEndpoint",
];

/** What a template cannot say. */
const NOT_INHERITED: Key[] = [
  "name",
  "project",
  "insecure",
  "insecureIgnoreHostKey",
  "enableLfs",
  "depth",
  "webhookManifestCacheWarmDisabled",
];

const INHERITED = KEYS.filter((key) => !NOT_INHERITED.includes(key));

/** The keys, beside `url`, of each type of Secret. */
export const REPOSITORY_KEYS = { repository: KEYS, "repo-creds": INHERITED };

/** What one repository Secret or template says by itself. */
export function repositoryIn(values: Values): RepositoryAccess {
  return { url: urlOf(values), ...fieldsIn(values, KEYS) };
}

/** Repository Secrets and credential templates. One is read when it is needed, so a bad one fails only its users. */
export class RepositoryList {
  readonly #byAddress: Map<string, Values[]>;
  readonly #byProject: Map<string | undefined, Values[]>;
  readonly #templates: { prefix: string; values: Values }[];

  constructor(secrets: KubeObject[]) {
    const ofType = (type: "repository" | "repo-creds"): Values[] =>
      secretsOfType(secrets, type).flatMap(({ values }) => (urlOf(values) ? [values] : []));
    const repositories = ofType("repository");
    this.#byAddress = groupBy(repositories, (values) => normalAddress(urlOf(values)));
    this.#byProject = groupBy(repositories, (values) => values.text("project"));
    this.#templates = ofType("repo-creds")
      .map((values) => ({ prefix: normalAddress(urlOf(values)), values }))
      .sort((a, b) => b.prefix.length - a.prefix.length);
  }

  /** The addresses of the repositories that are scoped to a project. */
  scopedTo(project: string): string[] {
    return (this.#byProject.get(project) ?? []).map(urlOf);
  }

  /** What the Secrets say about a repository to one project, or undefined if they say nothing. */
  accessFor(url: string, project: string): RepositoryAccess | undefined {
    const secret = this.#secretAt(url, project);
    if (secret) return this.completed({ ...repositoryIn(secret), url });
    return this.templateFor({ url }) && this.completed({ url });
  }

  #secretAt(url: string, project: string): Values | undefined {
    const all = this.#byAddress.get(normalAddress(url)) ?? [];
    const ownedBy = (owner: string | undefined): Values | undefined =>
      all.find((values) => values.text("project") === owner);
    return ownedBy(project) ?? ownedBy(undefined);
  }

  /** As `accessFor`, but a remote base or a chart dependency must not borrow credentials that the project may not use. */
  accessWithin(project: Project, url: string): RepositoryAccess | undefined {
    const name = project.metadata.name ?? "";
    const permitted = this.#addressesFor(url).filter(
      (address) => !forbidsRepository(project, address, this.scopedTo(name)),
    );
    // A repository's own Secret comes before any template.
    for (const address of [...permitted.filter((each) => this.#secretAt(each, name)), ...permitted]) {
      const access = this.accessFor(address, name);
      if (access) return access;
    }
  }

  /** Where the Secret may be. `@NAME` is a repository's name. In a registry, any folder on the way may have it. */
  #addressesFor(url: string): string[] {
    const name = aliasIn(url);
    if (name)
      return [...this.#byAddress.values()].flat().flatMap((each) => (each.text("name") === name ? urlOf(each) : []));
    if (!isOci(url)) return [url, url.endsWith("/") ? url.slice(0, -1) : `${url}/`];
    const names = url.slice("oci://".length).split("/");
    const folders = names.map((_, i) => names.slice(0, names.length - i).join("/"));
    return folders.flatMap((folder) => [`oci://${folder}`, folder]);
  }

  /** A repository with what it inherits. */
  completed(own: RepositoryAccess): RepositoryAccess {
    return { ...this.templateFor(own), ...own };
  }

  /** The template that a repository inherits from. One with credentials of its own has none. */
  templateFor(own: RepositoryAccess): RepositoryAccess | undefined {
    if (CREDENTIALS.some((key) => own[key])) return undefined;
    const address = normalAddress(own.url);
    const covers = (prefix: string): boolean => (isRoundabout(own.url) ? address === prefix : isUnder(address, prefix));
    const values = this.#templates.find(({ prefix }) => covers(prefix))?.values;
    const template = values && { url: urlOf(values), ...fieldsIn(values, INHERITED) };
    return own.project && DIVERTING.some((key) => own[key] && own[key] !== template?.[key]) ? undefined : template;
  }
}

/** A prefix that ends in a host's name covers that host alone: `github.com` is not `github.com.example.org`. */
function isUnder(address: string, prefix: string): boolean {
  const endsInHost = /^([a-z+]+:\/\/)?[^/]+$/.test(prefix);
  return address.startsWith(prefix) && (!endsInHost || /^(:\d+)?(\/|$)/.test(address.slice(prefix.length)));
}

function fieldsIn(values: Values, keys: Key[]): Omit<RepositoryAccess, "url"> {
  const entries = keys.map((key) => [key, FIELDS[key](values, key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function urlOf(values: Values): string {
  return values.text("url") ?? "";
}

function word(values: Values, key: string): string | undefined {
  return values.text(key);
}

/** Argo CD writes these keys with a final `ID` in a template. */
function azureId(values: Values, key: string): string | undefined {
  return values.text(key) ?? values.text(key.replace(/Id$/, "ID"));
}

/** Not trimmed: a password may end in a space, and ssh refuses a key without its last line break. */
function verbatim(values: Values, key: string): string | undefined {
  return values.data[key] || undefined;
}

function flag(values: Values, key: string): boolean | undefined {
  return values.flag(key);
}

function whole(values: Values, key: string): number | undefined {
  return values.whole(key);
}
