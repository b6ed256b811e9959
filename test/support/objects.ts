import { stringifyYaml } from "../../src/base/yaml/index.ts";

/** Objects as the text of a manifest file. */
export const yaml = (...objects) => objects.map((each) => `---\n${stringifyYaml(each)}`).join("");

export const object = (apiVersion, kind, name, rest = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const annotated = (base, annotations) => ({
  ...base,
  metadata: { ...base.metadata, annotations: { ...base.metadata.annotations, ...annotations } },
});

/** Adds annotations under `argocd.argoproj.io/`. */
export const argo = (base, annotations) =>
  annotated(
    base,
    Object.fromEntries(Object.entries(annotations).map(([name, value]) => [`argocd.argoproj.io/${name}`, `${value}`])),
  );

export const configMap = (name, data = { v: "1" }) => object("v1", "ConfigMap", name, { data });

export const secret = (name, stringData) => object("v1", "Secret", name, { stringData });

export const service = (name, spec = {}) =>
  object("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ name: "http", port: 80 }], ...spec } });

/** `simulate` is the sandbox's `fail` or `hang`. */
function podTemplate(name, { container, pod, simulate }) {
  return {
    metadata: { labels: { app: name }, ...(simulate && { annotations: { "bowline/simulate": simulate } }) },
    spec: { containers: [{ name: "main", image: "example/app:1", ...container }], ...pod },
  };
}

export const workload = (kind, name, { spec, ...template } = {}) =>
  object("apps/v1", kind, name, {
    spec: { selector: { matchLabels: { app: name } }, template: podTemplate(name, template), ...spec },
  });

export const deployment = (name, options) => workload("Deployment", name, options);

export const job = (name, { spec, ...template } = {}) =>
  object("batch/v1", "Job", name, {
    spec: { backoffLimit: 0, template: podTemplate(name, { ...template, pod: { restartPolicy: "Never" } }), ...spec },
  });

/** A CRD for the kind Widget. Each test gives a group of its own. */
export const widgetCrd = (group, spec = { type: "object", "x-kubernetes-preserve-unknown-fields": true }) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `widgets.${group}`, {
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
        },
      ],
    },
  });

export const widget = (group, name, spec = { size: 1 }) => object(`${group}/v1`, "Widget", name, { spec });

/** An admission policy that refuses one operation on a core resource in a namespace. */
export function denial(namespace: string, operation: string, resource: string, messageExpression = "'denied'") {
  const api = "admissionregistration.k8s.io/v1";
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: [operation], resources: [resource] };
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": namespace } };
  const validations = [{ expression: "false", reason: "Forbidden", messageExpression }];
  return [
    object(api, "ValidatingAdmissionPolicy", namespace, {
      spec: { matchConstraints: { resourceRules: [rule], namespaceSelector }, validations },
    }),
    object(api, "ValidatingAdmissionPolicyBinding", namespace, {
      spec: { policyName: namespace, validationActions: ["Deny"] },
    }),
  ];
}
