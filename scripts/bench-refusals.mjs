// node scripts/bench-refusals.mjs
// Gives the built CLI inputs that are past the limits, under a cap on memory and CPU time, and prints what each refusal
// costs. Exits 1 if one does not name its limit. Needs Linux, for the cap.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { costOf } from "./cost.mjs";

const CAP = { mebibytes: 1024, seconds: 20 };

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Each of these writes its input to a file, and returns the command line that reads it. */
const manifest = (text) => (file) => {
  writeFileSync(file, text);
  return ["health", "-f", file];
};
const hugeFile = (file) => {
  const args = manifest("")(file);
  truncateSync(file, 8 * 2 ** 30);
  return args;
};
const lua = (script) => (file) => [
  ...manifest("{apiVersion: example.com/v1, kind: Widget}")(file),
  `--setting=resource.customizations.health.example.com_Widget=${script}`,
];
const set = (generator, text, rest) => (file) => {
  const metadata = { name: "a{{ .i }}", annotations: { text } };
  const template = { metadata, spec: { project: "default", destination: {} } };
  const spec = { goTemplate: true, generators: [generator], template, ...rest };
  const kind = { apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet" };
  writeFileSync(file, JSON.stringify({ ...kind, metadata: { name: "set" }, spec }));
  return ["render", `--root=${file}`];
};

/** A Helm repository on loopback whose one chart unpacks to 4 GiB. It has a thread, as this one waits for bowline. */
async function serveBomb() {
  const header = new Header({ path: "bomb/values.yaml", type: "File", size: 2 ** 32, mode: 0o644 });
  header.encode();
  const archive = Buffer.concat([gzipSync(header.block), ...Array(4096).fill(gzipSync(Buffer.alloc(2 ** 20)))]);
  const index = "entries: {bomb: [{version: 1.0.0, urls: [bomb.tgz]}]}";
  const program = `const { parentPort, workerData: { index, archive } } = require("node:worker_threads");
    const server = require("node:http").createServer(({ url }, answer) => answer.end(url.endsWith(".tgz") ? archive : index));
    server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));`;
  const worker = new Worker(program, { eval: true, workerData: { index, archive } });
  const [port] = await once(worker, "message");
  worker.unref();
  return `http://127.0.0.1:${port}`;
}
const chartFrom = (repoURL) => (file) => {
  const source = { repoURL, chart: "bomb", targetRevision: "1.0.0" };
  const spec = { project: "default", destination: { name: "in-cluster" }, source };
  writeFileSync(
    file,
    JSON.stringify({ apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "a" }, spec }),
  );
  return ["render", `--root=${file}`];
};

const list = (count, key = "i") => ({ list: { elements: times(count, (i) => ({ [key]: String(i) })) } });
const matrix = (...generators) => ({ matrix: { generators } });
const aliases = times(12, (i) => `l${i + 1}: &l${i + 1} [${times(10, () => `*l${i}`)}]`).join("\n");
const megabyte = { list: { elements: [{ big: "x".repeat(2 ** 20) }] } };

const CASES = [
  ["a file of 8 GiB", "fileBytes", hugeFile],
  ["YAML nested a million deep", "nesting", manifest("- ".repeat(1e6))],
  ["JSON nested a million deep", "nesting", manifest(`${'{"a":'.repeat(1e6)}1${"}".repeat(1e6)}`)],
  ["YAML of 20 million values", "yamlNodes", manifest(`a: [${"1,".repeat(2e7)}]`)],
  ["JSON of 20 million maps", "yamlNodes", manifest(`{"a": [${"{},".repeat(2e7)}{}]}`)],
  ["60 million blank lines", "fileLines", manifest("\n".repeat(6e7))],
  ["the same, as old Macs end lines", "fileLines", manifest("\r".repeat(6e7))],
  ["2.5 million documents", "yamlNodes", manifest("---\n".repeat(25e5))],
  ["aliases for 10^12 values", "yamlNodes", manifest(`l0: &l0 x\n${aliases}`)],
  ["a chart that unpacks to 4 GiB", "archiveBytes", chartFrom(await serveBomb())],
  ["a matrix of 10^9", "generatedParameters", set(matrix(list(1000), matrix(list(1000, "j"), list(1000, "k"))), "")],
  ["a template of 1 GB", "scriptResultBytes", set(list(1), '{{ repeat 1000000000 "x" }}')],
  [
    "an old-style template of 10 GiB",
    "scriptResultBytes",
    set(megabyte, "{{big}}".repeat(10_240), { goTemplate: false }),
  ],
  ["5,000 templates of 4 MB", "generatedBytes", set(list(5000), '{{ repeat 4000000 "x" }}')],
  [
    "a template that loops",
    "scriptSeconds",
    set(list(100), "{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}"),
  ],
  ["Lua that loops", "scriptSeconds", lua("while true do end")],
  ["Lua that doubles a string", "scriptBytes|scriptSeconds", lua('local s = "x" while true do s = s .. s end')],
];

const work = mkdtempSync(join(tmpdir(), "bench-refusals-"));
try {
  for (const [i, [name, limit, prepare]] of CASES.entries()) {
    const cwd = join(work, String(i));
    mkdirSync(cwd);
    const { stdout, stderr, cpu, mebibytes } = costOf(prepare(join(cwd, "input.yaml")), { cwd, cap: CAP });
    const named = new RegExp(`\\((${limit})\\)`).exec(stdout + stderr)?.[1];
    console.log(
      `${name}: ${named ?? `NOT ${limit}: ${stderr.slice(0, 300)}`}, ${cpu.toFixed(1)} s of CPU, ${mebibytes} MiB`,
    );
    if (!named) process.exitCode = 1;
  }
} finally {
  rmSync(work, { recursive: true });
}
