import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { cacheFolder } from "../../base/cache.ts";
import { digest } from "../../base/digest.ts";
import { Failure } from "../../base/errors.ts";
import type { SignaturePolicy } from "../../model/index.ts";
import type { Credentials } from "../credentials.ts";
import { type Downloads, type Freshness, type NetworkOptions, notCached } from "../downloads.ts";
import { Latest } from "../latest.ts";
import type { FolderNode } from "../nodes.ts";
import { Verifier } from "../signatures/verifier.ts";
import { type OpenSubmodule, type Snapshot, Tree } from "../tree.ts";
import { checkAddress, isLocal, shownUrl } from "../urls.ts";
import { type GitObject, ObjectReader } from "./batch.ts";
import { type CommitFacts, Commits, readCommit } from "./commits.ts";
import { Git, type GitConfiguration } from "./git.ts";
import { fetchLargeFile, withLargeFiles } from "./lfs.ts";
import { PRIVATE, removeUnused, replaceFolder } from "./mirror-folders.ts";
import { isCommitId, parseRefs, parseUnpeeled, type Refs, resolveTarget, type Target, unknownTarget } from "./refs.ts";
import { Remote } from "./remote.ts";

/** A demand for signatures. `follows` is the source's own revision, where the target is only what that came to. */
export type Signing = { policy: SignaturePolicy; follows?: string };

const NO_SUCH_COMMIT = /not our ref|unadvertised object|find remote ref|bad object|not valid|not found/i;

type Listing = { refs: Refs; text: string };

/** A remote repository, read through a bare copy in the cache. Other credentials have another copy. */
export class Mirror {
  readonly #remote: Remote;
  readonly #options: NetworkOptions & { git: GitConfiguration };
  readonly #folder: string;
  readonly #git: Git;
  readonly #objects: ObjectReader;
  readonly #commits: Commits;
  readonly #verifier: Verifier;
  readonly #refs = new Latest(() => this.#list());
  readonly #fetches = new Latest(() => this.#inTurn(() => this.#fetch()));
  readonly #rebuilds = new Latest(() => this.#inTurn(() => this.#rebuild()));
  readonly #inTurn = pLimit(1);
  /** Commits that were asked for and that no branch or tag leads to, such as a pull request's. */
  readonly #strays = new Set<string>();

  constructor(
    private readonly credentials: Credentials,
    downloads: Downloads,
    openSubmodule: OpenSubmodule,
  ) {
    const { url } = credentials;
    const options = { ...downloads.options, git: credentials.trusted ? "isolated" : "user" } as const;
    checkAddress(url);
    // A path could lead to another project's copy, by more ways than can be checked: links, /proc, Git's alternates.
    if (options.git === "isolated" && isLocal(url)) {
      throw new Failure(
        "refused",
        `${shownUrl(url)}: a server reads no repository from its own disk; serve it over HTTP or SSH`,
      );
    }
    this.#remote = new Remote(credentials);
    this.#options = options;
    const name = digest([url, options.git, credentials.id]).slice(0, 32);
    this.#folder = cacheFolder("git-v1", credentials.id ? name + PRIVATE : name);
    this.#git = new Git({ bare: this.#folder }, options.git);
    this.#objects = new ObjectReader(this.#git);
    const read = (id: string): Promise<Buffer> => this.#read(id);
    const whole = (root: FolderNode): FolderNode =>
      withLargeFiles(root, name, (pointer) => fetchLargeFile(pointer, { root, credentials, downloads }));
    this.#commits = new Commits(
      read,
      (root) => new Tree(credentials.access.enableLfs ? whole(root) : root, openSubmodule),
    );
    this.#verifier = new Verifier({ git: this.#git, shown: this.#remote.shown, read });
  }

  async snapshot(target: Target, freshness: Freshness, signing?: Signing): Promise<Snapshot> {
    const snapshot = await this.#snapshot(target, freshness);
    if (!signing) return snapshot;
    const { revision: commit } = snapshot;
    const named = isCommitId(target.revision) ? (signing.follows ?? target.revision) : target.revision;
    const tag = await this.#annotatedTag({ ...target, revision: named }, commit, freshness);
    await this.#verifier.verify({ commit, tag }, signing.policy, this.credentials.trusted?.().gpgKeys ?? "");
    return snapshot;
  }

  /** The annotated tag that a target names, if that leads to `commit`. */
  async #annotatedTag(target: Target, commit: string, { resolvedSince }: Freshness): Promise<string | undefined> {
    if (isCommitId(target.revision)) return undefined;
    const id = resolveTarget(parseUnpeeled((await this.#refs.since(resolvedSince)).text), target, this.#remote.shown);
    if (!id || !isCommitId(id) || id === commit) return undefined;
    return (await this.#objects.read(`${id}^{commit}`))?.id === commit ? id : undefined;
  }

  async #snapshot(target: Target, { resolvedSince }: Freshness): Promise<Snapshot> {
    const resolve = ({ refs }: Pick<Listing, "refs">): string => {
      const name = resolveTarget(refs, target, this.#remote.shown);
      if (name === undefined) throw unknownTarget(target, this.#remote.shown);
      return name;
    };
    const name = isCommitId(target.revision)
      ? resolve({ refs: new Map() })
      : await this.#refs.search(resolvedSince, resolve);
    return this.#commits.snapshot(name, async () => {
      const commit = await this.#commit(name);
      if (!commit) throw unknownTarget(target, this.#remote.shown);
      await this.#markUsed();
      return commit;
    });
  }

  /** The remote's refs as they are now. Nothing is fetched. */
  async refs(): Promise<Refs> {
    return parseRefs(await this.#remote.list(this.#options.git));
  }

  async facts(revision: string): Promise<CommitFacts> {
    const { revision: id } = await this.snapshot({ revision }, {});
    const refs = [...(await this.#refs.since(undefined)).refs];
    const tags = refs.flatMap(([name, commit]) => (commit === id && /^refs\/tags\/(.+)/.exec(name)?.[1]) || []);
    return { ...readCommit(await this.#read(id)), tags };
  }

  close(): Promise<void> {
    return this.#objects.close();
  }

  /** The remote's refs, or offline those last seen. They are recorded only once their commits are here. */
  async #list(): Promise<Listing> {
    const record = join(this.#folder, "last-seen");
    const recorded = await readFile(record, "utf8").catch(() => undefined);
    if (this.#options.offline) {
      if (recorded === undefined) throw notCached(this.#remote.shown);
      return { refs: parseRefs(recorded), text: recorded };
    }
    const listing = await this.#remote.list(this.#options.git);
    await this.#markUsed();
    if (listing !== recorded) {
      await this.#fetches.since(Date.now());
      // A record that was cut short could resolve a range to an older tag.
      const draft = `${record}.${randomUUID()}`;
      await writeFile(draft, listing)
        .then(() => rename(draft, record))
        .catch(() => {});
    }
    return { refs: parseRefs(listing), text: listing };
  }

  #markUsed(): Promise<void> {
    return utimes(this.#folder, new Date(), new Date()).catch(() => {});
  }

  async #commit(name: string): Promise<GitObject | undefined> {
    const find = (): Promise<GitObject | undefined> => this.#objects.read(`${name}^{commit}`);
    const present = await find();
    if (present) return present;
    if (this.#options.offline) throw notCached(`commit ${name} of ${this.#remote.shown}`);
    // A listing comes first, as it gives up on a dead server much sooner than a fetch may.
    const asked = Date.now();
    await this.#refs.since(asked);
    await this.#fetches.since(asked);
    const fetched = await find();
    if (fetched || !isCommitId(name)) return fetched;
    const failure = await this.#inTurn(() => this.#remote.fetch(this.#git, [name]));
    if (failure && NO_SUCH_COMMIT.test(failure.message)) return undefined;
    if (failure) throw failure;
    this.#strays.add(name);
    return find();
  }

  async #read(id: string): Promise<Buffer> {
    const began = Date.now();
    let object = await this.#objects.read(id);
    if (!object && !this.#options.offline) {
      await this.#rebuilds.since(began);
      object = await this.#objects.read(id);
    }
    if (object) return object.bytes;
    // No branch leads to its commit any more. Asked for anew, that is fetched by its id.
    this.#commits.forget();
    throw new Failure("unavailable", `object ${id} of ${this.#remote.shown} is missing from the cache`);
  }

  async #fetch(): Promise<void> {
    if (!existsSync(this.#folder)) return this.#rebuild();
    const failure = await this.#remote.fetch(this.#git);
    // Whether the copy is damaged or the server is down, a fresh fetch tells, and replaces the copy only if it works.
    if (failure) await this.#rebuild();
  }

  async #rebuild(): Promise<void> {
    this.#options.onProgress?.(`fetching ${this.#remote.shown}`);
    const fill = async (scratch: string): Promise<void> => {
      const git = new Git({ bare: scratch }, this.#options.git);
      await git.output(this.#remote.shown, ["init", "--quiet", "--bare", "--template="]);
      const failure = await this.#remote.fetch(git);
      if (failure) throw failure;
      if (this.#strays.size > 0) await this.#remote.fetch(git, [...this.#strays]);
      await rename(join(this.#folder, "last-seen"), join(scratch, "last-seen")).catch(() => {});
    };
    await replaceFolder(this.#folder, fill);
    await this.#objects.close();
    await removeUnused(dirname(this.#folder));
  }
}
