import { spawn } from "node:child_process";
import { join } from "node:path";
import { inject } from "vitest";
import { settingOf } from "../../src/base/programs/index.ts";

export type Options = { input?: string | Buffer; cwd?: string; env?: Record<string, string | undefined> };

/** What every command runs with: the run's sandbox, programs and cache, and nothing of the user's own. */
export function environment() {
  const programs = Object.entries(inject("programs")).map(([name, path]) => [settingOf(name), path]);
  return {
    PATH: process.env.PATH,
    HOME: inject("scratch"),
    BOWLINE_CACHE: join(inject("scratch"), "cache"),
    KUBECONFIG: inject("kubeconfig"),
    ...Object.fromEntries(programs),
  };
}

/** Starts a program. Await it for `{ stdout, stderr, exitCode }`; meanwhile `output` grows and `child` takes signals. */
export function start(path: string, args: string[], { input, cwd = inject("scratch"), env }: Options = {}) {
  const child = spawn(path, args, { cwd, env: { ...environment(), ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (exitCode) => resolve({ ...output, exitCode }));
  });
  return Object.assign(ended, { child, output });
}

/** A command line: a list of words, or a text that is split at its spaces. */
export const words = (line: string | string[]) => (Array.isArray(line) ? line : line.split(" ").filter(Boolean));

// Most commands end before optimized code would pay for its making.
export const bowline = (line: string | string[], options?: Options) =>
  start(process.execPath, ["--no-opt", inject("cli"), ...words(line)], options);

/** Returns what kubectl prints, and throws if it fails. */
export async function kubectl(line: string | string[], options?: Options) {
  const env = { GOGC: "off", GOMAXPROCS: "1", ...options?.env };
  const { stdout, stderr, exitCode } = await start(inject("programs").kubectl, words(line), { ...options, env });
  if (exitCode !== 0) throw new Error(`kubectl ${words(line).join(" ")}: ${stderr}`);
  return stdout;
}
