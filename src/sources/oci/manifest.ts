import * as z from "zod";
import { Failure } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import { read } from "../../model/index.ts";

export const CHART_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

/** Helm also reads the type that its early versions wrote. */
export const CHART_LAYERS = [CHART_LAYER, "application/tar+gzip"];

const USUAL_LAYERS = [
  "application/vnd.oci.image.layer.v1.tar+gzip",
  "application/vnd.oci.image.layer.v1.tar",
  CHART_LAYER,
];

/** An index is asked for only to be told from an artifact that is absent. */
export const MANIFEST_TYPES = [
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
].join(", ");

const layer = z.object({
  mediaType: z.string(),
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/, "must be a SHA-256"),
  size: z.number(),
});

const schema = z.object({
  layers: z.array(layer).optional(),
  manifests: z.array(z.object({ digest: z.string() })).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

export type OciManifest = z.infer<typeof schema>;

export function readManifest(bytes: Buffer, subject: string): OciManifest {
  return read(schema, parseYaml(decodeText(bytes), subject), subject).value;
}

/** The types of layer that an artifact may have, given those of the setting. */
export function allowedLayers(configured: string[]): string[] {
  return configured.length > 0 ? configured : USUAL_LAYERS;
}

/** The one layer that is an archive. Others, such as a chart's provenance, are passed over. */
export function contentLayerOf(
  { layers, manifests }: OciManifest,
  types: string[],
  subject: string,
): z.infer<typeof layer> {
  if (manifests) {
    const example = manifests[0] ? `, such as ${manifests[0].digest.slice(0, 71)}` : "";
    throw new Failure(
      "unsupported",
      `${subject} is an index or a manifest list; name one of its artifacts by digest${example}`,
    );
  }
  if (!layers) throw new Failure("unsupported", `${subject} is not an OCI manifest, nor one of Docker's schema 2`);
  const archives = layers.filter(({ mediaType }) => /tar([+.]gzip)?$/.test(mediaType));
  const [only] = archives;
  if (!only || archives.length > 1)
    throw new Failure("invalid", `${subject} has ${archives.length} layers that are archives, and must have one`);
  if (types.includes(only.mediaType)) return only;
  const advice = "allow it in reposerver.oci.layer.media.types";
  throw new Failure("refused", `${subject} has a layer of the type ${only.mediaType}; ${advice}`);
}
