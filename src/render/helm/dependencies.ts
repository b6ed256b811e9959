import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../../base/digest.ts";
import { Failure } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { checkLimit } from "../../base/limits.ts";
import { childPath, joinPath } from "../../base/paths.ts";
import { type FileNode, fileOf, highestIn, Memo, type Tree } from "../../sources/index.ts";
import { listAt, readMap, textAt } from "../documents.ts";
import { toolFailure } from "../errors.ts";
import { Inputs, MAIN, type Made, placeOf } from "../inputs.ts";
import type { Job } from "../job.ts";
import { addChart } from "./charts.ts";
import { causeOf } from "./messages.ts";

type Dependency = { name: string; version: string; repository: string; origin: string };

const packaged = new Memo<Buffer>(8 * 1024 ** 2, (bytes) => bytes.length);

/** Does what `helm dependency build` would, and like Argo CD only if one of the chart's dependencies is not in it. */
export async function addDependencies(job: Job, inputs: Inputs): Promise<void> {
  const wanted = await dependenciesIn(job, ["requirements.yaml", "Chart.yaml"]);
  if (wanted.length === 0) return;
  const charts = await vendoredIn(job.tree, childPath(job.folder, "charts"));
  if (wanted.every(({ name }) => charts.vendored.some((chart) => chart.name === name))) return;

  const placeInCharts = (file: string): string => placeOf({ at: MAIN }, childPath(charts.path, file));
  for (const { name, file } of charts.vendored) {
    const kept = !file.endsWith(".tgz") || wanted.some((each) => each.name === name && !each.repository);
    if (!kept) inputs.leaveOut(placeInCharts(file));
  }
  const locked = await dependenciesIn(job, ["Chart.lock", "requirements.lock"]);
  const needed = wanted.filter(({ repository }) => repository).map((each) => asLocked(each, locked));
  for (const { name, version, archive } of await Promise.all(needed.map((each) => archiveOf(job, inputs, each)))) {
    inputs.put(placeInCharts(`${name}-${version}.tgz`.replace(/^[._]|[/\0]/g, "-")), archive);
  }
}

async function mapIn(tree: Tree, path: string): Promise<JsonObject | undefined> {
  const { node } = await tree.find(path);
  return node?.type === "file" ? readMap(node, path) : undefined;
}

/** The dependencies in the first of these files that has any. */
async function dependenciesIn({ tree, folder }: Job, names: string[]): Promise<Dependency[]> {
  for (const origin of names.map((name) => childPath(folder, name))) {
    const dependencies = listAt(await mapIn(tree, origin), "dependencies").map((each) => ({
      name: textAt(each, "name"),
      version: textAt(each, "version") || "*",
      repository: textAt(each, "repository").replace(/\/$/, ""),
      origin,
    }));
    if (dependencies.length > 0) return dependencies;
  }
  return [];
}

async function vendoredIn(
  tree: Tree,
  folder: string,
): Promise<{ path: string; vendored: { name: string; file: string }[] }> {
  const { node, path } = await tree.find(folder);
  if (node?.type === "file") throw new Failure("invalid", `${folder} is not a folder`);
  const vendored: { name: string; file: string }[] = [];
  for (const file of node?.type === "folder" ? (await node.entries()).keys() : []) {
    const name = file.endsWith(".tgz")
      ? file.replace(/(-v?\d+\.\d.*)?\.tgz$/, "")
      : textAt(await mapIn(tree, `${childPath(path, file)}/Chart.yaml`), "name");
    if (name) vendored.push({ name, file });
  }
  return { path, vendored };
}

function asLocked(wanted: Dependency, locked: Dependency[]): Dependency {
  const [first] = locked;
  if (!first) return wanted;
  const fits = ({ name, repository, version }: Dependency): boolean =>
    name === wanted.name &&
    repository === wanted.repository &&
    (version === wanted.version || highestIn(wanted.version, [version]) !== undefined);
  const entry = locked.find(fits);
  if (entry) return { ...wanted, version: entry.version };
  const cause = `${first.origin} has no ${wanted.name} ${wanted.version}, which ${wanted.origin} asks for`;
  throw new Failure("invalid", `${cause}; run "helm dependency update"`);
}

type Archive = { name: string; version: string; archive: FileNode | Made };

async function archiveOf(job: Job, inputs: Inputs, dependency: Dependency): Promise<Archive> {
  const { name, version, repository } = dependency;
  checkLimit("addressBytes", repository.length, dependency.origin);
  if (repository.startsWith("file://")) return localArchive(job, dependency);
  return { name, ...(await addChart(job, inputs, repository, { name, version })) };
}

/** Helm does the packing, since a chart's `.helmignore` counts only then. */
async function localArchive(job: Job, { name, version, repository, origin }: Dependency): Promise<Archive> {
  const inputs = new Inputs();
  const mount = { tree: job.tree, at: MAIN };
  const { path } = await inputs.add(mount, joinPath(job.folder, repository.slice("file://".length), origin));
  const chart = await mapIn(job.tree, childPath(path, "Chart.yaml"));
  if (!chart) throw new Failure("invalid", `${origin}: there is no chart at ${repository}`);
  const dependencies = [{ name, version, repository: `file://../${placeOf(mount, path)}` }];
  inputs.put(
    "parent/Chart.yaml",
    fileOf(stringifyJson({ apiVersion: "v2", name: "parent", version: "0.0.0", dependencies })),
  );
  const program = await job.tools.find(job.settings.helm);
  const id = digest([program.version, inputs.digest()]);

  const args = ["dependency", "update", "--skip-refresh", "."];
  const pack = (): Promise<Buffer> =>
    job.tools.run({ program, args, inputs, cwd: "parent" }, async ({ exitCode, stderr }, folder) => {
      if (exitCode !== 0) throw await toolFailure(origin, causeOf(stderr), inputs, null);
      const [file = ""] = await readdir(join(folder, "parent/charts"));
      return readFile(join(folder, "parent/charts", file));
    });
  return { name, version: textAt(chart, "version"), archive: { type: "made", id, make: () => packaged.get(id, pack) } };
}
