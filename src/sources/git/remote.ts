import { unsafeRedirect } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { limits, pastLimit } from "../../base/limits.ts";
import type { RunResult } from "../../base/programs/index.ts";
import { redactUrls } from "../../base/redact.ts";
import { witnessed } from "../../base/telemetry.ts";
import type { Credentials } from "../credentials.ts";
import { hostOf } from "../urls.ts";
import { type Connection, withConnection } from "./connection.ts";
import { Git, type GitConfiguration, gitFailure } from "./git.ts";
import { movedTo } from "./redirects.ts";
import { sshCause } from "./ssh.ts";
import { inTurn } from "./turns.ts";

type Command = { args: (url: string) => string[]; limit: "listRefsSeconds" | "fetchSeconds" };

const BRANCHES_AND_TAGS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const FETCH = ["-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", "fetch", "--quiet", "--no-tags"];
/** For Git to see whether a mirror needs repacking takes two more processes. */
const TIDY_EVERY = 20;
const REDIRECTED = /returned error: 30[12378]\b/;
const LEFT_TLS = /Protocol "?http"? (is )?(not supported|disabled)/;

/** A repository's server, as one set of credentials sees it. Every Git command that needs the network is here. */
export class Remote {
  readonly shown: string;
  readonly #credentials: Credentials;
  #wasSilent = false;
  // With a random start, many short runs tidy as often as one long one.
  #fetches = Math.floor(Math.random() * TIDY_EVERY);

  constructor(credentials: Credentials) {
    this.shown = redactUrls(credentials.url);
    this.#credentials = credentials;
  }

  /** What `ls-remote` prints. It runs in no repository, as a damaged copy would fail it and so never be mended. */
  async list(configuration: GitConfiguration): Promise<string> {
    const git = new Git({ bare: "/dev/null" }, configuration);
    // For a list of everything, the newer protocol only costs one more request.
    const args = (url: string): string[] => ["-c", "protocol.version=0", "ls-remote", "--", url];
    const result = await this.#follow(git, { args, limit: "listRefsSeconds" });
    if (result.exitCode !== 0) throw this.#failure(result);
    return result.stdout.toString();
  }

  /** Fetches these commits, or else every branch and tag. Returns Git's refusal, if any; a silent server throws. */
  async fetch(into: Git, commits?: string[]): Promise<Failure | undefined> {
    const refspecs = commits?.map((id) => `+${id}:refs/strays/${id}`) ?? BRANCHES_AND_TAGS;
    const { depth } = this.#credentials.access;
    const tidies = this.#fetches++ % TIDY_EVERY === TIDY_EVERY - 1;
    const flags = [
      tidies ? "--auto-gc" : "--no-auto-gc",
      ...(commits ? [] : ["--prune"]),
      ...(depth ? [`--depth=${depth}`] : []),
    ];
    const args = (url: string): string[] => [...FETCH, ...flags, "--", url, ...refspecs];
    const result = await this.#follow(into, { args, limit: "fetchSeconds" });
    return result.exitCode === 0 ? undefined : this.#failure(result);
  }

  async #follow(git: Git, command: Command): Promise<RunResult> {
    let { url } = this.#credentials;
    for (let hops = 0; hops <= limits.redirects.value; hops++) {
      const result = await this.#run(git, command, url);
      if (!result.staysPut || !REDIRECTED.test(result.stderr)) return result;
      url = await movedTo(url, this.#credentials);
    }
    throw pastLimit("redirects", this.shown);
  }

  #run(git: Git, { args, limit }: Command, url: string): Promise<RunResult & Pick<Connection, "staysPut">> {
    const seconds = limits[limit].value;
    const attempt = async ({ options, staysPut, ...place }: Connection) => {
      const signal = AbortSignal.timeout(seconds * 1000);
      try {
        const result = await git.attempt([...options, ...args(url)], { ...place, signal, timeoutSeconds: seconds + 1 });
        return { ...result, staysPut };
      } catch (error) {
        throw signal.aborted ? new Failure("unavailable", pastLimit(limit, this.shown).message) : error;
      } finally {
        this.#wasSilent = signal.aborted;
      }
    };
    const server = { host: hostOf(url), wasSilent: this.#wasSilent };
    const attributes = { repo: this.shown, request: limit === "fetchSeconds" ? "fetch" : "ls-remote" } as const;
    return inTurn(server, () =>
      witnessed({ name: "git", attributes }, () => withConnection(url, this.#credentials, attempt)),
    );
  }

  #failure({ stderr }: RunResult): Failure {
    if (LEFT_TLS.test(stderr)) return unsafeRedirect(this.shown);
    const isRefused = this.#credentials.id && /could not read (Username|Password)|Authentication failed/.test(stderr);
    const cause = isRefused ? "the server refuses the credentials, or has no such repository" : sshCause(stderr);
    if (cause) return new Failure("unavailable", `${this.shown}: ${cause}`);
    return gitFailure(this.shown, this.#credentials.redact(stderr));
  }
}
