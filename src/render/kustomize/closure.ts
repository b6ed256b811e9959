import { posix } from "node:path";
import { digest } from "../../base/digest.ts";
import { Failure } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { checkLimit } from "../../base/limits.ts";
import { childPath, joinPath, leavesRoot } from "../../base/paths.ts";
import { decodeText } from "../../base/text.ts";
import { parseDocument, splitDocuments } from "../../base/yaml/index.ts";
import { type FileNode, fileOf, Memo, shownUrl, type Tree } from "../../sources/index.ts";
import { listAt, mapAt, readMap, textAt } from "../documents.ts";
import { Inputs, type Mount, placeOf } from "../inputs.ts";
import type { Job } from "../job.ts";
import { addCharts, type Site } from "./charts.ts";
import { BUILT_IN_PLUGIN, KUSTOMIZATION, KUSTOMIZATION_NAMES, mapReferences, type Role, respelled } from "./fields.ts";
import { needKustomizePlugin } from "./program.ts";
import { isHttp, namesFile, type RemoteBase, remoteBaseOf } from "./remotes.ts";

const MERGING = ["patches", "patchesStrategicMerge", "openapi"];

const LISTING = ["apiVersion", "kind", "metadata", "resources", "bases"];

const pluginConfigs = new Memo<Json[]>(2_000, (configs) => configs.length);

/**
 * Everything that a kustomization reads, found without running Kustomize. What is remote is fetched, and the
 * kustomization is rewritten to name the local copy, so that Kustomize needs no network.
 */
export class Closure {
  readonly inputs = new Inputs();
  readonly mounts = new Map<string, Mount>();
  /** The files that Kustomize will read as manifests, by their paths in messages. */
  readonly resources = new Map<string, FileNode>();
  usesHelm = false;
  mergesPatches = false;
  /** Whether Kustomize could come by a path that is not seen here, such as one patched into a plugin's configuration. */
  hidesPaths = false;
  /** Whether the build names a schema of its own, or would see that its kustomization has been given one. */
  seesSchema = false;
  /** The kustomization that is built, as Kustomize will find it. */
  top: { place: string; file: FileNode } | undefined;
  readonly #job: Job;
  readonly #visited = new Set<string>();

  constructor(job: Job) {
    this.#job = job;
  }

  /** Takes the kustomization in a folder, as `edit` changes it, and all that it refers to. */
  async addKustomization(
    { mount, folder, host }: Pick<Site, "mount" | "folder" | "host">,
    edit = async (kustomization: JsonObject): Promise<JsonObject> => kustomization,
  ): Promise<void> {
    const visit = `${placeOf(mount, folder)}\0${host ? placeOf(host.mount, host.folder) : ""}`;
    if (this.#visited.has(visit)) return;
    checkLimit("kustomizations", this.#visited.add(visit).size, this.#job.subject);
    this.mounts.set(mount.at, mount);
    const { origin, file } = await this.#kustomizationIn(mount, folder);
    const site = { mount, folder, origin, host };
    const original = await readMap(file, origin);
    if (host && Object.keys(original).some((key) => !LISTING.includes(key))) this.hidesPaths = true;
    const rewritten = await mapReferences(await edit(original), KUSTOMIZATION, (...found) => this.#add(site, ...found));
    if (await addCharts(this.#job, this.inputs, site, rewritten as JsonObject)) this.usesHelm = true;
    const final = {
      place: placeOf(mount, origin),
      file: rewritten === original ? file : fileOf(stringifyJson(rewritten)),
    };
    if (rewritten !== original) this.inputs.put(final.place, final.file);
    const { patches, patchesStrategicMerge, openapi } = respelled(rewritten as JsonObject, MERGING);
    if (patches || patchesStrategicMerge) this.mergesPatches = true;
    if (openapi !== undefined) this.seesSchema = true;
    // Its bases have finished before it.
    this.top = final;
  }

  async #kustomizationIn(mount: Mount, folder: string): Promise<{ origin: string; file: FileNode }> {
    const found: { origin: string; file: FileNode }[] = [];
    for (const origin of KUSTOMIZATION_NAMES.map((name) => childPath(folder, name))) {
      const { node } = await this.inputs.add(mount, origin);
      if (node?.type === "file") found.push({ origin, file: node });
    }
    const [only, another] = found;
    if (only && !another) return only;
    throw new Failure("invalid", `${folder || "."} has ${only ? "more than one" : "no"} kustomization.yaml`);
  }

  /** Takes what a reference names, and returns what the kustomization is to say in its place. */
  async #add(site: Site, reference: string, role: Role): Promise<string> {
    if (role === "keyed file") {
      const key = /^[^=/]*=/.exec(reference)?.[0] ?? "";
      return key + (await this.#add(site, reference.slice(key.length), "file"));
    }
    const inline = (role === "patch" || role === "plugin") && /\n|: |^\{/.test(reference);
    if (inline && role === "plugin") await this.#addPlugins(site, site.origin, configsIn(reference, site.origin));
    // What Kustomize cannot read as YAML, it takes for a path.
    if (inline && leavesRoot(site.folder, reference)) this.hidesPaths = true;
    if (inline) return reference;
    checkLimit("addressBytes", reference.length, site.origin);
    if (role === "file" || role === "patch") {
      return isHttp(reference) ? this.#addDownload(site, reference) : this.#addLocal(site, reference, role);
    }
    const inner = role === "plugin" ? { ...site, host: site } : site;
    if (namesFile(reference)) return this.#addDownload(inner, reference);
    const base = remoteBaseOf(reference);
    if (!base) return isHttp(reference) ? this.#addDownload(inner, reference) : this.#addLocal(inner, reference, role);
    return this.#addRemoteBase(inner, base).catch((error: unknown) => {
      // An address such as https://example.com/install/latest may be a repository's or a file's.
      if (!isHttp(reference) || !(error instanceof Failure) || error.kind !== "unavailable") throw error;
      if (/\.git\b|[^:]\/\/|\/_git\/|^https:\/\/github\.com\//.test(reference)) throw error;
      return this.#addDownload(inner, reference).catch(() => Promise.reject(error));
    });
  }

  async #addLocal(site: Site, reference: string, role: Role): Promise<string> {
    const { mount, origin, host } = site;
    const joined = joinPath(site.folder, reference, origin);
    const { node, path } = await this.inputs.reach(mount, joined);
    const isManifest = role === "resource" || role === "plugin";
    if (node?.type === "folder" && isManifest) await this.addKustomization({ mount, folder: path, host });
    else if (node?.type === "file") {
      await this.inputs.add(mount, path);
      if (KUSTOMIZATION_NAMES.includes(posix.basename(path))) this.seesSchema = true;
      if (isManifest) await this.#noteResource(site, path, node);
    } else throw new Failure("invalid", `${origin}: ${reference} ${node ? "is not a file" : "does not exist"}`);
    return reference;
  }

  /** The copy goes beside the kustomization, which may read nothing above itself, and keeps the name that is its key. */
  async #addDownload(site: Site, url: string): Promise<string> {
    const file = await this.#job.repositories.file(url, this.#job.freshness);
    const copy = `.download-${file.id}/${posix.basename(shownUrl(url)).replace(/^\.*$|\0/g, "file")}`;
    this.inputs.put(placeOf(site.mount, childPath(site.folder, copy)), file);
    await this.#noteResource(site, shownUrl(url), file);
    return copy;
  }

  async #addRemoteBase(site: Site, { url, path, ref }: RemoteBase): Promise<string> {
    if (/^file:/i.test(url)) throw new Failure("refused", `${site.origin}: ${url} is outside the repository`);
    const at = `remote-${digest([url, ref]).slice(0, 16)}`;
    const mount = this.mounts.get(at) ?? { at, tree: await this.#fetchBase(url, ref) };
    const found = await this.inputs.reach(mount, joinPath("", path, site.origin));
    if (found.node?.type !== "folder") {
      throw new Failure("invalid", `${site.origin}: ${shownUrl(url)} has no folder ${path} at ${ref || "HEAD"}`);
    }
    await this.addKustomization({ mount, folder: found.path, host: site.host });
    return posix.relative(placeOf(site.mount, site.folder), placeOf(mount, found.path));
  }

  /** As in Argo CD, a base with no credentials of its own has the source's, though here only on the source's host. */
  async #fetchBase(url: string, revision: string): Promise<Tree> {
    const { repositories, freshness, source } = this.#job;
    const own = await repositories.credentials(source.repoURL, this.#job.access(source.repoURL));
    const access = this.#job.access(url) ?? own.lentTo(url);
    return (await repositories.snapshot(url, { revision }, { ...freshness, access })).tree;
  }

  async #noteResource({ host }: Site, path: string, file: FileNode): Promise<void> {
    if (!host) return void this.resources.set(path, file);
    const configs = await pluginConfigs.get(file.id, async () => configsIn(decodeText(await file.read()), path));
    await this.#addPlugins(host, path, configs);
  }

  /** A plugin's paths start at the kustomization that uses it, wherever its configuration is. */
  async #addPlugins(host: Site, origin: string, configs: Json[]): Promise<void> {
    for (const config of configs.filter(isObject)) {
      const kind = textAt(config, "kind");
      if (config.apiVersion !== "builtin") {
        await this.#addForeignPlugin(`${origin}: ${kind} is a Kustomize plugin`, config);
        continue;
      }
      if (kind === "HelmChartInflationGenerator")
        throw new Failure(
          "unsupported",
          `${origin}: bowline does not run the Kustomize plugin ${kind}; use helmCharts`,
        );
      await mapReferences(config, BUILT_IN_PLUGIN, async (reference, role) => {
        if ((await this.#add({ ...host, origin }, reference, role)) === reference) return reference;
        throw new Failure("unsupported", `${origin}: a URL in the configuration of a plugin is not fetched`);
      });
    }
  }

  async #addForeignPlugin(reason: string, config: JsonObject): Promise<void> {
    const marks = Object.values(mapAt(config.metadata, "annotations"));
    await needKustomizePlugin(this.#job, this.inputs, { reason, flag: "enable-alpha-plugins" });
    if (marks.some((text) => /\bexec"?:/.test(String(text))))
      await needKustomizePlugin(this.#job, this.inputs, { reason, flag: "enable-exec" });
  }
}

/** A configuration that is not read here must not reach Kustomize, which also takes the items out of any list. */
function configsIn(text: string, origin: string): Json[] {
  const reading = { place: (line: number): string => `${origin}:${line}`, values: 0 };
  const itemsOf = (config: Json): Json[] => {
    if (Array.isArray(config)) return config.flatMap(itemsOf);
    const items = textAt(config, "kind").endsWith("List") ? listAt(config, "items") : [];
    return items.length > 0 ? items.flatMap(itemsOf) : [config];
  };
  return splitDocuments(text, origin).flatMap((document) => itemsOf(parseDocument(document, reading).value));
}
