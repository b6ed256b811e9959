import { KubeClient, loadKubeconfig } from "../kube/index.ts";
import type { ConnectionOptions } from "./options.ts";

/** Lends a client for the kubeconfig's cluster, with the namespace of its context. */
export async function withClient<T>(
  options: ConnectionOptions,
  use: (client: KubeClient, namespace: string | undefined) => Promise<T>,
): Promise<T> {
  const { connection, namespace } = loadKubeconfig(options);
  const client = KubeClient.connect(connection);
  return use(client, namespace).finally(() => client.close());
}
