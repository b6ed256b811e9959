import * as z from "zod";
import { type GroupKind, kindKey } from "../base/objects/index.ts";
import { serverAddress, withoutFinalSlash } from "../base/repository.ts";
import { metadata } from "./fields.ts";
import { operationSchema } from "./operation.ts";
import { type ApplicationSpec, type Destination, specSchema } from "./spec.ts";
import { statusSchema } from "./status.ts";

export const applicationSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata,
  spec: specSchema,
  operation: operationSchema.optional(),
  status: statusSchema.optional(),
});

export type Application = z.infer<typeof applicationSchema>;

export function isApplication(kind: GroupKind): boolean {
  return kindKey(kind) === "argoproj.io/Application";
}

/** Whether a kind is one of Argo CD's own three. */
export function isControlKind({ group, kind }: GroupKind): boolean {
  return group === "argoproj.io" && ["Application", "ApplicationSet", "AppProject"].includes(kind);
}

/** The address and the name that stand for the cluster in which the control plane runs. */
export const IN_CLUSTER = { server: "https://kubernetes.default.svc", name: "in-cluster" };

export function isInCluster({ server, name }: Destination): boolean {
  return server ? sameServer(server, IN_CLUSTER.server) : name === IN_CLUSTER.name;
}

export function sameServer(a: string, b: string): boolean {
  const plain = (server: string): string => withoutFinalSlash(serverAddress(server).toLowerCase()).replace(/:443$/, "");
  return plain(a) === plain(b);
}

/** The parts of a spec that bowline does not act on. */
export function unimplementedIn({ sourceHydrator }: ApplicationSpec): string[] {
  return sourceHydrator ? ["spec.sourceHydrator: hydrating is not implemented; the sync branch is read as it is"] : [];
}

/** The name that tracking marks and `ARGOCD_APP_NAME` hold: `name`, or `namespace_name` outside the control plane's. */
export function instanceName({ metadata }: Pick<Application, "metadata">, controlPlaneNamespace: string): string {
  const { name, namespace } = metadata;
  return !namespace || namespace === controlPlaneNamespace ? name : `${namespace}_${name}`;
}

/** The `namespace/name` of the Application that has an instance name. */
export function keyOfInstance(instance: string, controlPlaneNamespace: string): string {
  return instance.includes("_") ? instance.replace("_", "/") : `${controlPlaneNamespace}/${instance}`;
}
