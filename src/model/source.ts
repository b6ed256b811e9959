import * as z from "zod";
import { limits, pastLimit } from "../base/limits.ts";
import { flag, freeForm, intOrString, list, optionalObject, stringMap, text } from "./fields.ts";

const jsonnetVariable = z.object({ name: z.string(), value: z.string(), code: flag });

const directory = optionalObject({
  recurse: flag,
  include: text,
  exclude: text,
  jsonnet: optionalObject({ extVars: list(jsonnetVariable), tlas: list(jsonnetVariable), libs: list(z.string()) }),
});

const helm = optionalObject({
  releaseName: text,
  namespace: text,
  valueFiles: list(z.string()),
  ignoreMissingValueFiles: flag,
  values: text,
  valuesObject: freeForm.optional(),
  parameters: list(z.object({ name: text, value: text, forceString: flag })),
  fileParameters: list(z.object({ name: text, path: text })),
  passCredentials: flag,
  skipCrds: flag,
  skipSchemaValidation: flag,
  skipTests: flag,
  kubeVersion: text,
  apiVersions: list(z.string()),
  version: text,
});

const kustomizePatch = z.object({
  patch: text,
  path: text,
  options: z.record(z.string(), z.boolean()).optional(),
  target: optionalObject({
    group: text,
    version: text,
    kind: text,
    name: text,
    namespace: text,
    labelSelector: text,
    annotationSelector: text,
  }),
});

const kustomize = optionalObject({
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  images: list(z.string()),
  replicas: list(z.object({ name: z.string(), count: intOrString })),
  commonLabels: stringMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: stringMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  patches: list(kustomizePatch),
  components: list(z.string()),
  ignoreMissingComponents: flag,
  kubeVersion: text,
  apiVersions: list(z.string()),
  version: text,
});

const plugin = optionalObject({
  name: text,
  env: list(z.object({ name: z.string(), value: z.string() })),
  parameters: list(z.object({ name: text, string: text, array: list(z.string()), map: stringMap })),
});

/** How each tool is to read a source. */
export const toolOptions = { directory, helm, kustomize, plugin };

export const sourceSchema = z.object({
  repoURL: z
    .string()
    .refine(({ length }) => length <= limits.addressBytes.value, pastLimit("addressBytes", "too long").message),
  targetRevision: text,
  tagPrefix: text,
  path: text,
  chart: text,
  name: text,
  ref: text,
  ...toolOptions,
});

export type Source = z.infer<typeof sourceSchema>;
