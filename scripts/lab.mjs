// What the conformance scenarios and the benchmark need before a lab can start.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { tsImport } from "tsx/esm/api";

const PROGRAMS = ["git", "helm", "helm3", "kustomize", "kubectl", "etcd", "kube-apiserver", "kube-controller-manager"];
const SYSTEM_PACKAGES = { jq: "jq", curl: "curl", openssl: "openssl", ip: "iproute2", unshare: "util-linux" };

const root = join(import.meta.dirname, "..");

export const LAB = join(root, "conformance/lab");

export const isOnPath = (name) => spawnSync("sh", ["-c", `command -v ${name}`]).status === 0;

export function stop(message) {
  console.error(`lab: ${message}`);
  process.exit(2);
}

function checkSystem() {
  if (process.platform !== "linux") stop("the lab needs Linux, for its network and process namespaces");
  const missing = Object.entries(SYSTEM_PACKAGES)
    .filter(([name]) => !isOnPath(name))
    .map(([name, from]) => `${name} (package ${from})`);
  if (missing.length > 0) stop(`not on PATH: ${missing.join(", ")}`);
}

/** Fills a folder for PATH. It gets a build of its own, so that a rebuild of dist/ cannot disturb a run. */
async function installCommands(folder) {
  const { findProgram } = await tsImport("../src/base/programs/index.ts", import.meta.url);
  for (const name of PROGRAMS) {
    const found = findProgram(name, { download: true, onProgress: console.error });
    symlinkSync((await found.catch(({ message }) => stop(message))).path, join(folder, name));
  }
  execFileSync(process.execPath, ["scripts/build.mjs", join(folder, "dist")], { cwd: root, stdio: "inherit" });
  cpSync(join(root, "bin"), join(folder, "bin"), { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  symlinkSync("bin/bowline.js", join(folder, "bowline"));
}

/** A folder that goes when this process ends, and the environment in which a lab finds this checkout's bowline. */
export async function prepareLab() {
  checkSystem();
  const work = mkdtempSync(join(tmpdir(), "conformance-"));
  onExit(() => rmSync(work, { recursive: true, force: true, maxRetries: 3 }));
  const commands = join(work, "commands");
  mkdirSync(commands);
  await installCommands(commands);
  return {
    work,
    env: {
      ...process.env,
      // A lab talks only to loopback, and to read a bundle of certificates doubles the time in which the CLI starts.
      NODE_EXTRA_CA_CERTS: undefined,
      PATH: `${commands}:${process.env.PATH}`,
      BOWLINE_HELM3: join(commands, "helm3"),
      TMPDIR: work,
    },
  };
}
