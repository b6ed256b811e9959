import { Failure } from "../base/errors.ts";
import { checkPattern } from "../base/regexp.ts";
import { withoutFinalSlash } from "../base/repository.ts";
import { commaList } from "../base/text.ts";
import type { Settings } from "./settings.ts";
import { Values } from "./values.ts";

export const PARAMS_NAME = "argocd-cmd-params-cm";

const SET_POLICIES = ["sync", "create-only", "create-update", "create-delete"] as const;

/** The `applicationsetcontroller.*` keys. Where a key restricts, a malformed value counts as the strictest one. */
type SetParams = {
  /** Patterns for the namespaces, beside the control plane's, whose ApplicationSets count. */
  namespaces: string[];
  policy: (typeof SET_POLICIES)[number];
  /** Whether a set's own `applicationsSync` goes before `policy`. */
  policyOverride: boolean;
  dryRun: boolean;
  progressiveSyncs: boolean;
  preserved: { labels: string[]; annotations: string[] };
  scmProviders: boolean;
  allowedScmProviders: string[];
  strictTokenRefs: boolean;
  newFileGlobbing: boolean;
  hiddenDirectories: boolean;
  requeueAfter: number;
  statusResources: number;
};

/** The `server.*` keys. A path is "" or like `/argo`. */
type ServerParams = {
  plaintext: boolean;
  /** Every caller may do everything. */
  open: boolean;
  rootPath: string;
  basePath: string;
  staticAssets: string;
  frameOptions: string;
  securityPolicy: string;
};

/**
 * How the controller is tuned: `argocd-cmd-params-cm`, and the poll interval of `argocd-cm`. All Applications depend on
 * these, so a malformed value gives way to its default, with a warning. Times are in milliseconds.
 */
export class Params {
  readonly values: Values;
  readonly warnings: string[] = [];
  /** Patterns for the namespaces, beside the control plane's, whose Applications count. */
  readonly applicationNamespaces: string[];
  readonly logLevel: string;
  /** How often sources are asked for news. An interval of 0 is never. */
  readonly polling: { interval: number; jitter: number };
  /** Whether `status.resources` holds each object's health. */
  readonly persistsHealth: boolean;
  /** 0 for none. */
  readonly syncTimeout: number;
  readonly waveDelay: number;
  /** How long a source may be out of reach before a status says so. */
  readonly sourceGrace: number;
  readonly selfHeal: { fixed: number; first: number; factor: number; most: number };
  readonly sets: SetParams;
  readonly server: ServerParams;

  constructor(data: Record<string, string>, { values: settings }: Settings) {
    const values = new Values(PARAMS_NAME, data);
    const seconds = (key: string, usual: number): number => this.#or(usual, () => values.whole(key)) * 1000;
    this.values = values;
    this.applicationNamespaces = commaList(values.text("application.namespaces"));
    for (const pattern of this.applicationNamespaces)
      this.#or(undefined, () => void checkPattern(pattern, values.place("application.namespaces")));
    this.logLevel = this.#or<string>("info", () =>
      values.choice("controller.log.level", ["info", "debug", "warn", "error"]),
    );
    this.polling = {
      interval: this.#or(120_000, () => settings.duration("timeout.reconciliation")),
      jitter: this.#or(60_000, () => settings.duration("timeout.reconciliation.jitter")),
    };
    this.persistsHealth = this.#or(false, () => values.flag("controller.resource.health.persist"));
    this.syncTimeout = seconds("controller.sync.timeout.seconds", 0);
    this.waveDelay = seconds("controller.sync.wave.delay.seconds", 0);
    this.sourceGrace = seconds("controller.repo.error.grace.period.seconds", 180);
    this.selfHeal = {
      fixed: seconds("controller.self.heal.timeout.seconds", 0),
      first: seconds("controller.self.heal.backoff.timeout.seconds", 2),
      factor: this.#or(3, () => values.whole("controller.self.heal.backoff.factor")),
      most: seconds("controller.self.heal.backoff.cap.seconds", 300),
    };
    this.sets = this.#setParams();
    this.server = this.#serverParams();
    const links = "reposerver.allow.oob.symlinks";
    if (this.#or(false, () => values.flag(links))) this.warnings.push(`${values.place(links)}: not implemented`);
  }

  /** The pause between one self-heal and the next, after `heals` of them in a row. */
  selfHealPause(heals: number): number {
    const { fixed, first, factor, most } = this.selfHeal;
    return fixed > 0 || heals === 0 ? fixed : Math.min(first * factor ** Math.min(heals - 1, 64), most);
  }

  #serverParams(): ServerParams {
    const { values } = this;
    const path = (key: string): string => withoutFinalSlash(values.text(key)?.replace(/^\/*/, "/") ?? "");
    return {
      plaintext: this.#or(false, () => values.flag("server.insecure")),
      open: this.#or(false, () => values.flag("server.disable.auth")),
      rootPath: path("server.rootpath"),
      basePath: path("server.basehref") || path("server.rootpath"),
      staticAssets: values.text("server.staticassets") ?? "/shared/app",
      frameOptions: values.data["server.x.frame.options"]?.trim() ?? "sameorigin",
      securityPolicy: values.data["server.content.security.policy"]?.trim() ?? "frame-ancestors 'self'",
    };
  }

  #setParams(): SetParams {
    const { values } = this;
    const key = (name: string): string => `applicationsetcontroller.${name}`;
    const names = (name: string): string[] => commaList(values.text(key(name)));
    const flag = (name: string, { usual, strict = usual }: { usual: boolean; strict?: boolean }): boolean =>
      this.#or(strict, () => values.flag(key(name)) ?? usual);
    const namespaces = names("namespaces");
    for (const pattern of namespaces)
      this.#or(undefined, () => void checkPattern(pattern, values.place(key("namespaces"))));
    const hasPolicy = values.text(key("policy")) !== undefined;
    return {
      namespaces,
      policy: this.#or<SetParams["policy"]>("create-only", () => values.choice(key("policy"), SET_POLICIES)),
      policyOverride: flag("enable.policy.override", { usual: !hasPolicy }),
      dryRun: flag("dryrun", { usual: false, strict: true }),
      progressiveSyncs: flag("enable.progressive.syncs", { usual: true }),
      preserved: { labels: names("global.preserved.labels"), annotations: names("global.preserved.annotations") },
      scmProviders: flag("enable.scm.providers", { usual: true, strict: false }),
      allowedScmProviders: names("allowed.scm.providers"),
      strictTokenRefs: flag("enable.tokenref.strict.mode", { usual: false, strict: true }),
      newFileGlobbing: flag("enable.new.git.file.globbing", { usual: false }),
      hiddenDirectories: this.#or(false, () => values.flag("reposerver.include.hidden.directories")),
      requeueAfter: this.#or(180_000, () => values.duration(key("requeue.after"))),
      statusResources: this.#or(5000, () => values.whole(key("status.max.resources.count"))),
    };
  }

  #or<T>(usual: T, read: () => T | undefined): T {
    try {
      return read() ?? usual;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.warnings.push(`${error.message}; it is passed over`);
      return usual;
    }
  }
}
