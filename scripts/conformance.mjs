// npm run conformance [-- FOLDER_OR_FILE...]
// Plays scenarios against this checkout's bowline, in LABS labs side by side. conformance/README.md has the rest.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { LAB, prepareLab, stop } from "./lab.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const scenarios = join(root, "conformance/scenarios");

/** The scenario files at a path. */
function scenariosAt(path) {
  if (path.endsWith(".sh")) return [path];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const child = join(path, entry.name);
    return entry.isDirectory() || child.endsWith(".sh") ? scenariosAt(child) : [];
  });
}

function chooseScenarios(names) {
  const locate = (name) =>
    [resolve(process.env.INIT_CWD ?? ".", name), join(scenarios, name)].find(existsSync) ??
    stop(`there is no folder or scenario ${name}`);
  const files = [...new Set((names.length > 0 ? names.map(locate) : [scenarios]).flatMap(scenariosAt))];
  return files.length > 0 ? files : stop(`there is no scenario in ${names.join(", ")}`);
}

/** Runs one lab until no scenario is left. Returns the names of those that passed and failed there, and its logs. */
async function playInLab(files, env) {
  const folder = mkdtempSync(join(env.TMPDIR, "lab-"));
  const child = spawn(join(LAB, "lab"), ["bowline", join(LAB, "play"), ...files], {
    env: { ...env, TMPDIR: folder, LAB_KEEP: "1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const names = { ok: [], FAIL: [] };
  createInterface(child.stdout).on("line", (line) => {
    const [, verdict, name] = /^(ok|FAIL) +([^\s:]+)/.exec(line) ?? [];
    if (verdict) names[verdict].push(name);
    if (!/^\d+ passed/.test(line)) console.log(line);
  });
  createInterface(child.stderr).on("line", (line) => line.startsWith("lab: kept") || console.error(line));
  await once(child, "close");
  return { passed: names.ok, failed: names.FAIL, logs: join(folder, readdirSync(folder)[0], "logs") };
}

function keepLogs(results) {
  const kept = mkdtempSync(join(tmpdir(), "conformance-logs-"));
  for (const [i, { passed, failed, logs }] of results.entries()) {
    if (!existsSync(logs) || (failed.length === 0 && passed.length > 0)) continue;
    const folder = join(kept, `lab-${i + 1}`);
    cpSync(logs, folder, { recursive: true });
    const engine = join(folder, "engine.log");
    console.log(existsSync(engine) ? `the engine's log: ${engine}` : `the lab's logs: ${folder}`);
    for (const name of new Set(failed)) console.log(`  ${name}: ${join(folder, `${name}.out`)}`);
  }
}

const labs = Number(process.env.LABS ?? 3);
if (!Number.isInteger(labs) || labs < 1) stop("LABS must be a whole number, 1 or more");
const files = chooseScenarios(process.argv.slice(2));

const { work, env: labEnv } = await prepareLab();
const claims = join(work, "claims");
mkdirSync(claims);
// The control plane then spends memory in place of CPU.
const env = { CLI: "bowline", GOGC: "400", ...labEnv, LAB_CLAIMS: claims };
const results = await Promise.all(Array.from({ length: Math.min(labs, files.length) }, () => playInLab(files, env)));

const failed = new Set(results.flatMap((result) => result.failed));
// A scenario that passes but leaves the engine dead is reported both ways, and counts as failed.
const passed = new Set(results.flatMap((result) => result.passed).filter((name) => !failed.has(name)));
const unplayed = files.length - passed.size - failed.size;
if (unplayed > 0) console.log(`FAIL  ${unplayed} not played: a lab ended early, or two scenarios have one name`);
if (passed.size < files.length) keepLogs(results);
console.log(`${passed.size} passed, ${files.length - passed.size} failed`);
process.exitCode = passed.size === files.length ? 0 : 1;
