import { Failure } from "../../base/errors.ts";
import { type Json, stringifyJson } from "../../base/json.ts";
import { readJson } from "../../base/json-extent.ts";
import { readManifests } from "../../base/manifests/index.ts";
import { childPath, joinPath } from "../../base/paths.ts";
import { type FileNode, fileOf } from "../../sources/index.ts";
import type { Output } from "../cache.ts";
import { toolFailure } from "../errors.ts";
import type { Job } from "../job.ts";
import { Closure } from "./closure.ts";

type Variable = { name: string; value: string; code?: boolean };

/** The object, or the list of objects, that a Jsonnet file makes. */
export async function evaluateJsonnet(job: Job, path: string, file: FileNode): Promise<Output> {
  const { extVars = [], tlas = [], libs = [] } = job.source.directory?.jsonnet ?? {};
  const folders = libs.map((lib) => joinPath("", lib.replace(/^\/+/, ""), "directory.jsonnet.libs"));
  const closure = new Closure(job.tree, [job.folder, ...folders]);
  const args = [
    ...(await addVariables(job, closure, "ext", extVars)),
    ...(await addVariables(job, closure, "tla", tlas)),
    await closure.addCode(path, file),
  ];
  const { inputs } = closure;
  const program = await job.tools.find("jsonnet");
  return job.cache.rendered(
    ["jsonnet", program.path, program.version, inputs.digest(), args],
    job.freshness,
    async () => {
      const { stdout, stderr, exitCode } = await job.tools.run(
        { program, args, inputs, cwd: "" },
        async (result) => result,
      );
      if (exitCode !== 0) throw await toolFailure(path, causeOf(stderr), inputs, [...extVars, ...tlas]);
      const manifests = objectsIn(readJson(stdout.toString(), `the output of ${path}`)).flatMap(
        (object, i) => readManifests(stringifyJson(object), `${path}, object ${i + 1}`, { others: "refuse" }).manifests,
      );
      return { manifests: manifests.map(({ object }) => ({ object, origin: path })), warnings: [] };
    },
  );
}

/** The values go in files, as one may be long or secret, and code may import. */
async function addVariables(job: Job, closure: Closure, kind: "ext" | "tla", variables: Variable[]): Promise<string[]> {
  const args: string[] = [];
  for (const [i, { name, value, code }] of variables.entries()) {
    if (!/^[^-=\0][^=\0]*$/.test(name))
      throw new Failure("invalid", `directory.jsonnet: ${JSON.stringify(name)} is not a variable's name`);
    const [place, file] = [`variables/${kind}-${i}`, fileOf(job.expand(value))];
    if (code) await closure.addCode(childPath(job.folder, `<${encodeURIComponent(name)}>`), file, place);
    else closure.inputs.put(place, file);
    args.push(`--${kind}-${code ? "code" : "str"}-file`, `${name}=${place}`);
  }
  return args;
}

function objectsIn(value: Json): Json[] {
  return Array.isArray(value) ? value : [value];
}

/** The complaint and its place. The lines of code that some versions quote are left out. */
function causeOf(stderr: string): string {
  const [first = "", ...trace] = stderr.replaceAll("repo/", "").split("\n");
  const place = trace.map((line) => /^\t(\S+:[\d(][\d():-]*)/.exec(line)?.[1]).find(Boolean);
  return first.replace(/^(RUNTIME|STATIC) ERROR: /, "") + (place ? ` (at ${place})` : "");
}
