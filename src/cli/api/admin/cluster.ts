import type { KubeClient } from "../../../kube/index.ts";
import { withClient } from "../../connection.ts";
import { Misuse, text, type ValuesOf } from "../command.ts";
import type { Globals } from "../globals.ts";

export const CLUSTER = {
  kubeconfig: text("the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)"),
  context: text("its context"),
  server: text("not implemented: choose the cluster with --context"),
  namespace: text("the control plane's namespace (default: the context's, or argocd)", { short: "n" }),
};

export async function withCluster<T>(
  { flags, globals }: { flags: ValuesOf<typeof CLUSTER>; globals: Globals },
  use: (client: KubeClient, namespace: string) => Promise<T>,
): Promise<T> {
  if (flags.server) throw new Misuse("--server is not implemented here; choose the cluster with --context");
  const context = flags.context || globals["kube-context"] || undefined;
  const options = { kubeconfig: flags.kubeconfig || undefined, context };
  return withClient(options, (client, usual) => use(client, flags.namespace || usual || "argocd"));
}
