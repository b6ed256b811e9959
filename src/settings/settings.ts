import * as z from "zod";
import { httpUrl } from "../base/download.ts";
import { type GroupKind, isCrd, type KubeObject, refOf } from "../base/objects/index.ts";
import { withoutFinalSlash } from "../base/repository.ts";
import { type BrakeRules, type IgnoreRule, labelSelectorSchema, type PruneLimit, parseLimit } from "../model/index.ts";
import { Customizations } from "./customizations.ts";
import { kindFilter } from "./kinds.ts";
import { Values } from "./values.ts";

export const SETTINGS_NAME = "argocd-cm";

const compareOptions = z.object({
  ignoreAggregatedRoles: z.boolean().optional(),
  // A bare `off` reads as false.
  ignoreResourceStatusField: z.union([z.enum(["all", "crd", "none", "off", "false", ""]), z.literal(false)]).optional(),
  ignoreDifferencesOnResourceUpdates: z.boolean().optional(),
});

const globalProjects = z.array(z.object({ projectName: z.string(), labelSelector: labelSelectorSchema.default({}) }));

/** `argocd-cm` as typed values. Each getter throws a Failure that names its key if that is malformed. */
export class Settings {
  readonly values: Values;
  readonly customizations: Customizations;

  constructor(data: Record<string, string> = {}) {
    this.values = new Values(SETTINGS_NAME, data);
    this.customizations = new Customizations(this.values);
  }

  get tracking() {
    return {
      method: this.values.choice("application.resourceTrackingMethod", ["annotation", "annotation+label", "label"]),
      labelKey: this.values.text("application.instanceLabelKey") ?? "app.kubernetes.io/instance",
      installationId: this.values.text("installationID"),
    };
  }

  /** The projects that others inherit from, each with a selector for the labels of those others. */
  get globalProjects(): z.infer<typeof globalProjects> {
    return this.values.yaml("globalProjects", globalProjects) ?? [];
  }

  /** Whether a kind with no health rule is judged by its standard conditions. */
  get readsConditions(): boolean {
    return this.values.flag("bowline.health.conditions") ?? false;
  }

  /** For the Applications that do not say. */
  get pruneBrake(): BrakeRules {
    return { limit: this.#limit("bowline.prune.limit"), protectsData: this.values.flag("bowline.prune.protectData") };
  }

  /** For the ApplicationSets that do not say. */
  get setBrake(): BrakeRules {
    return { limit: this.#limit("bowline.applicationset.prune.limit") };
  }

  #limit(key: string): PruneLimit | undefined {
    const text = this.values.text(key);
    return text === undefined ? undefined : parseLimit(text, this.values.place(key));
  }

  kindFilter(server: string): (kind: GroupKind) => boolean {
    return kindFilter(this.values, server);
  }

  /** The changes to live objects that call for no new comparison. */
  ignoredUpdates(kind: GroupKind): IgnoreRule[] {
    if (this.values.flag("resource.ignoreResourceUpdatesEnabled") === false) return [];
    const { ignoreDifferencesOnResourceUpdates = true } =
      this.values.yaml("resource.compareoptions", compareOptions) ?? {};
    const differences = ignoreDifferencesOnResourceUpdates
      ? this.customizations.ignoreRules(kind, "ignoreDifferences")
      : [];
    return [...this.customizations.ignoreRules(kind, "ignoreResourceUpdates"), ...differences];
  }

  /** The addresses at which browsers reach the installation, without a final slash. `url` comes first. */
  get urls(): string[] {
    const all = [this.values.text("url"), ...(this.values.yaml("additionalUrls", z.array(z.string())) ?? [])];
    return all.flatMap((url) => httpUrl(url ?? "")?.href ?? []).map(withoutFinalSlash);
  }

  /** The kinds whose `status` is no difference. */
  get ignoredStatus(): "all" | "crd" | "none" {
    const { ignoreResourceStatusField: status } = this.values.yaml("resource.compareoptions", compareOptions) ?? {};
    if (status === "crd") return status;
    return status === undefined || status === "" || status === "all" ? "all" : "none";
  }

  /** The differences that count for no Application. */
  ignoreRules(object: KubeObject): IgnoreRule[] {
    const { group, kind } = refOf(object);
    const { ignoreAggregatedRoles } = this.values.yaml("resource.compareoptions", compareOptions) ?? {};
    const ignoresStatus = { all: true, crd: isCrd({ group, kind }), none: false }[this.ignoredStatus];
    const jsonPointers = [
      ...(ignoresStatus ? ["/status"] : []),
      ...(ignoreAggregatedRoles && kind === "ClusterRole" && object.aggregationRule ? ["/rules"] : []),
    ];
    return [{ group, kind, jsonPointers }, ...this.customizations.ignoreRules({ group, kind }, "ignoreDifferences")];
  }
}
