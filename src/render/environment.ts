import { type Application, instanceName, type Source } from "../model/index.ts";
import type { Capabilities } from "./capabilities.ts";
import type { Job } from "./job.ts";

type Build = {
  application: Application;
  controlPlaneNamespace: string;
  capabilities: Capabilities;
  source: Source;
  revision: string;
};

// As in a shell, a digit or a symbol after the dollar is a whole name.
const VARIABLE = /\$(?:\{([^}]{0,200})\}|([\d*#$@!?-]|\w+))/g;

/** Argo CD's build environment. In a text, `$NAME` and `${NAME}` stand for its variables, an unknown one for nothing, and `$$` for a dollar. */
export function buildEnvironment(build: Build): Pick<Job, "variables" | "expand"> {
  const lookUp = (name: string): string => (name === "$" ? name : (variables(build).get(name) ?? ""));
  return {
    variables: () => Object.fromEntries(variables(build)),
    expand: (text) => text.replace(VARIABLE, (_, braced, bare) => lookUp(braced ?? bare)),
  };
}

function variables({ application, controlPlaneNamespace, capabilities, source, revision }: Build): Map<string, string> {
  return new Map([
    ["ARGOCD_APP_NAME", instanceName(application, controlPlaneNamespace)],
    ["ARGOCD_APP_NAMESPACE", application.spec.destination.namespace ?? ""],
    ["ARGOCD_APP_PROJECT_NAME", application.spec.project || "default"],
    ["ARGOCD_APP_REVISION", revision],
    ["ARGOCD_APP_REVISION_SHORT", revision.slice(0, 7)],
    ["ARGOCD_APP_REVISION_SHORT_8", revision.slice(0, 8)],
    ["ARGOCD_APP_SOURCE_PATH", source.path ?? ""],
    ["ARGOCD_APP_SOURCE_REPO_URL", source.repoURL],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", source.targetRevision ?? ""],
    ["KUBE_VERSION", capabilities.kubeVersion.replace(/^v|[+-].*/g, "")],
    ["KUBE_API_VERSIONS", capabilities.apiVersions.join(",")],
  ]);
}
