import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import pLimit from "p-limit";
import { Failure } from "../base/errors.ts";
import { MANIFEST_FILE, type Manifest, type ReadOptions, readManifests } from "../base/manifests/index.ts";
import { obtain } from "../base/maps.ts";
import { childPath, climbsOut, parentPath } from "../base/paths.ts";
import { decodeText } from "../base/text.ts";
import { isConfiguration, isRoot } from "../engine/index.ts";
import { currentTree, type FileNode, listAll, type Tree } from "../sources/index.ts";
import { readInputs } from "./inputs.ts";

const READS_AT_ONCE = 64;
const MAY_HOLD_ROOT = /argoproj\.io|argocd-c/;
const DECLARES_APPLICATION = /^[ \t]*"?kind"?\s*:\s*["']?Application(Set)?\b/m;

/**
 * The manifests to start from: those of some paths or, with none, those that a search of the checkout finds. For one
 * `side` of a comparison, paths inside the checkout are read at its revision, may be absent, and follow no link out.
 */
export async function readRoots(paths: string[], side?: { revision?: string }): Promise<Manifest[]> {
  if (paths.length > 0 && !side) return readInputs(paths, { inFolders: "skip" });
  const checkout = await currentTree(process.cwd(), side?.revision);
  if (!checkout) throw new Failure("invalid", "this is no Git checkout, so name the Applications' files with --root");
  try {
    if (paths.length === 0) return await search(checkout.tree);
    return (await Promise.all(paths.map((path) => readAt(path, checkout)))).flat();
  } finally {
    await checkout.close();
  }
}

async function readAt(path: string, { tree, top }: { tree: Tree; top: string }): Promise<Manifest[]> {
  if (path === "-") throw new Failure("invalid", "--root -: standard input has no revisions; name a file");
  const realTop = realpathSync(top);
  const inside = [resolve(path), physical(resolve(path))]
    .map((each) => relative(realTop, each))
    .find((each) => !climbsOut(each));
  if (inside === undefined) return readInputs([path], { inFolders: "skip" });
  const { node } = await tree.find(inside);
  if (node?.type !== "folder") return node ? manifestsOf(node, path, "chatter") : [];
  const names = [...(await node.entries()).keys()].filter((name) => MANIFEST_FILE.test(name));
  const read = async (name: string): Promise<Manifest[]> => {
    const { node: file } = await tree.find(childPath(inside, name));
    return !file || file.type === "folder" ? [] : manifestsOf(file, join(path, name), "skip");
  };
  return (await Promise.all(names.map(read))).flat();
}

const known = new Map<string, Promise<Manifest[]>>();

/** What `read` finds in a file, which is read once if both sides of a comparison have it alike. */
function once(file: FileNode, use: string, read: (bytes: Buffer) => Manifest[]): Promise<Manifest[]> {
  return obtain(known, `${file.id} ${use}`, () => file.read().then(read));
}

function manifestsOf(file: FileNode, path: string, others: ReadOptions["others"]): Promise<Manifest[]> {
  return once(file, `${others} ${path}`, (bytes) => readManifests(bytes, path, { others }).manifests);
}

/** A path with the links in its folders resolved, as far as those exist. */
function physical(path: string): string {
  try {
    return join(realpathSync(dirname(path)), basename(path));
  } catch {
    return join(physical(dirname(path)), basename(path));
  }
}

/** The Applications, ApplicationSets and configuration in a tree, but for what is part of a chart or hidden. */
async function search(tree: Tree): Promise<Manifest[]> {
  const all = await listAll(tree.root, "");
  const charts = all.filter(([path]) => basename(path) === "Chart.yaml").map(([path]) => parentPath(path));
  const partsOfCharts = new Set(
    charts.flatMap((chart) => ["templates", "charts", "crds"].map((part) => childPath(chart, part))),
  );
  const isPassedOver = (path: string): boolean =>
    path !== "" && (partsOfCharts.has(path) || basename(path).startsWith(".") || isPassedOver(parentPath(path)));
  const files = all.filter(
    (entry): entry is [string, FileNode] =>
      entry[1].type === "file" && MANIFEST_FILE.test(entry[0]) && !isPassedOver(entry[0]),
  );
  const found = await pLimit(READS_AT_ONCE).map(files, ([path, file]) =>
    once(file, path, (bytes) => rootsIn(bytes, path)),
  );
  return found.flat();
}

function rootsIn(bytes: Buffer, path: string): Manifest[] {
  const text = decodeText(bytes);
  if (!MAY_HOLD_ROOT.test(text)) return [];
  try {
    return readManifests(bytes, path, { others: "skip" }).manifests.filter(
      ({ object }) => isRoot(object) || isConfiguration(object),
    );
  } catch (error) {
    // Any other broken file is for the Application that reads it to report, if there is one.
    if (error instanceof Failure && !DECLARES_APPLICATION.test(text)) return [];
    throw error;
  }
}
