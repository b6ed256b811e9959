// What one run of the built CLI costs.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BOWLINE = fileURLToPath(new URL("../bin/bowline.js", import.meta.url));
const REPORT_PEAK = `import { writeFileSync } from "node:fs";
process.on("exit", () => writeFileSync("peak", String(process.resourceUsage().maxRSS)));`;

/** The shell's command that caps memory, in MiB, and CPU seconds. */
export const capped = ({ mebibytes, seconds }) => `ulimit -d ${mebibytes * 1024} -t ${seconds};`;

/**
 * Runs bowline in `cwd`, with a cache there. `cpu` is seconds of user and system time, with those of its programs, and
 * `mebibytes` its own peak resident memory.
 */
export function costOf(args, { cwd, cap }) {
  const [peak, time] = ["peak", "time"].map((name) => join(cwd, name));
  rmSync(peak, { force: true });
  const script = `${cap ? capped(cap) : ""} TIMEFORMAT="%U %S"; { time "$@" 2>&3; } 3>&2 2>time`;
  const node = [process.execPath, `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`];
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, "bash", ...node, BOWLINE, ...args], {
    cwd,
    env: { ...process.env, BOWLINE_CACHE: join(cwd, "cache"), LC_ALL: "C" },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const [user, system] = readFileSync(time, "utf8").trim().split(/\s/).slice(-2).map(Number);
  const mebibytes = existsSync(peak) ? Math.round(Number(readFileSync(peak, "utf8")) / 1024) : Number.NaN;
  return { exitCode: status, stdout, stderr, cpu: user + system, mebibytes };
}
