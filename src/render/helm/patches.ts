import { Failure } from "../../base/errors.ts";
import { type Json, stringifyJson } from "../../base/json.ts";
import { type Manifest, readManifests } from "../../base/manifests/index.ts";
import { keyOf, withMetadata, without } from "../../base/objects/index.ts";
import { parseYaml, stringifyYaml } from "../../base/yaml/index.ts";
import { extension, extensionKey, read, sourceSchema } from "../../model/index.ts";
import { fileOf } from "../../sources/index.ts";
import { toolFailure } from "../errors.ts";
import { Inputs } from "../inputs.ts";
import type { Job } from "../job.ts";
import { addFile } from "./value-files.ts";

const SUBJECT = extensionKey("helm-patches");

/** Kustomize takes no object without a name, so a hook that has only a `generateName` is lent one. */
const LENT_NAME = /unnamed-by-chart-\d+$/;

export type Patches = { key: Json; apply(manifests: Manifest[], chart: Inputs): Promise<Manifest[]> };

/** The Application's Kustomize patches over its charts' output, if it has any. */
export async function patchesOf(job: Job): Promise<Patches | undefined> {
  const text = extension(job.application, "helm-patches");
  if (!text) return undefined;
  if (job.settings.disabled?.includes("kustomize"))
    throw new Failure("refused", `${SUBJECT} needs Kustomize, which kustomize.enable turns off`);
  const files = new Inputs();
  const patches: Json[] = [];
  for (const patch of parsed(text)) {
    const path = patch.path && (await addFile(job, files, patch.path, SUBJECT));
    if (typeof path === "object") throw new Failure("unsupported", `${SUBJECT}: no plugin is asked for a patch`);
    patches.push({ ...patch, path });
  }
  const kustomization = { resources: ["chart.yaml"], sortOptions: { order: "fifo" }, patches };
  files.put("kustomization.yaml", fileOf(stringifyJson(kustomization)));
  const program = await job.tools.find("kustomize");

  const apply = async (manifests: Manifest[], { isPrivate }: Inputs): Promise<Manifest[]> => {
    if (manifests.length === 0) return manifests;
    const named = manifests.map(({ object }, i) =>
      withMetadata(object, { name: object.metadata.name || `${object.metadata.generateName}unnamed-by-chart-${i}` }),
    );
    const inputs = Object.assign(files.copy(), { isPrivate });
    inputs.put("chart.yaml", fileOf(named.map((object) => stringifyYaml(object)).join("---\n")));
    const invocation = { program, args: ["build", "."], inputs, cwd: "" };
    const { stdout, stderr, exitCode } = await job.tools.run(invocation, async (result) => result);
    if (exitCode !== 0) throw await toolFailure(SUBJECT, stderr.replace(/^(.*?\n)??Error: /s, ""), inputs, patches);
    const origins = new Map(named.map((object, i) => [keyOf(object), manifests[i]?.origin]));
    return readManifests(stdout, `the output of ${SUBJECT}`, { others: "refuse" }).manifests.map(({ object }) => ({
      object: LENT_NAME.test(object.metadata.name ?? "") ? without(object, [["metadata", "name"]]) : object,
      origin: origins.get(keyOf(object)) ?? job.subject,
    }));
  };
  return { key: [program.version, files.digest()], apply };
}

function parsed(text: string): { path?: string }[] {
  const patches = parseYaml(text, SUBJECT);
  if (!Array.isArray(patches))
    throw new Failure("invalid", `${SUBJECT}: write a list, as under "patches" in a kustomization`);
  const { value, unknownFields } = read(sourceSchema.shape.kustomize.unwrap(), { patches }, SUBJECT);
  if (unknownFields[0]) throw new Failure("invalid", `${SUBJECT}: unknown field ${unknownFields[0]}`);
  return value.patches ?? [];
}
