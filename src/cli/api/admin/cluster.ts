import type { KubeClient } from "../../../kube/index.ts";
import { withClient } from "../../connection.ts";
import { text, type ValuesOf } from "../command.ts";

export const CLUSTER = {
  kubeconfig: text("the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)"),
  context: text("its context"),
  namespace: text("the control plane's namespace (default: the context's, or argocd)", { short: "n" }),
};

export async function withCluster<T>(
  flags: ValuesOf<typeof CLUSTER>,
  use: (client: KubeClient, namespace: string) => Promise<T>,
): Promise<T> {
  const options = { kubeconfig: flags.kubeconfig || undefined, context: flags.context || undefined };
  return withClient(options, (client, usual) => use(client, flags.namespace || usual || "argocd"));
}
