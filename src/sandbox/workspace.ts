import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { codeOf, Failure } from "../base/errors.ts";
import { pause } from "../base/time.ts";

// No handler runs on SIGKILL, but the kernel does close a dead process's pipes. So all clean-up, the orderly one too,
// is done by small shells that wait for a pipe to close, in sessions of their own where no signal for ours reaches them.

/** Becomes the program, beside a shell that kills their process group when standard input closes. */
const LEASH = `exec 4<&0
/bin/sh -c 'read -r _; kill -s KILL 0' <&4 >/dev/null 2>&1 &
exec "$@" </dev/null 4<&-`;

/** Every program holds this one's standard input open as well, so the folder goes when nothing can write to it. */
const SWEEP = `trap '' HUP INT TERM
read -r _
if [ -s "$COPY" ] && [ "$(cat "$COPY")" = "$(cat "$FOLDER/$ORIGINAL")" ]; then rm -f "$COPY"; fi
exec rm -rf "$FOLDER"`;

const TAIL = { characters: 16_384, lines: 10, width: 400 };

export type Daemon = {
  name: string;
  /** Resolves when the program has ended, with how: "exited with code 1". */
  ended: Promise<string>;
  lastLines(): string;
  hasPrinted(text: string): boolean;
  stop(): Promise<void>;
};

/** A private folder, and the programs that run in it. Neither outlives this process. */
export type Workspace = {
  folder: string;
  start(name: string, path: string, args: string[]): Daemon;
  close(): Promise<void>;
};

/** A file elsewhere that goes with the folder, provided that it still equals its original in there. */
export type Copy = { original: string; path: string };

export type WorkspaceOptions = {
  copy?: Copy;
  /** Gets what the programs print. */
  output?: { write(text: string): unknown };
  /** How many milliseconds a program has to end by SIGTERM. Without any, it is killed at once. */
  stopWithin?: number;
};

export async function openWorkspace({ copy, ...options }: WorkspaceOptions = {}): Promise<Workspace> {
  const folder = resolve(tmpdir(), `bowline-sandbox-${randomBytes(8).toString("hex")}`);
  const sweeper = spawn("/bin/sh", ["-c", SWEEP], {
    cwd: "/",
    env: {
      PATH: `/usr/bin:/bin:${process.env.PATH}`,
      FOLDER: folder,
      ORIGINAL: copy?.original,
      COPY: copy && resolve(copy.path),
    },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  await once(sweeper, "spawn");
  const swept = once(sweeper, "exit");
  const daemons: Daemon[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    sweeper.stdin.destroy();
    await swept;
  };
  await mkdir(folder, { mode: 0o700 }).catch(async (error: unknown) => {
    await close();
    throw new Failure("unavailable", `cannot write to ${tmpdir()} (${codeOf(error)}); set TMPDIR to another folder`);
  });
  const start = (name: string, path: string, args: string[]): Daemon => {
    const daemon = startDaemon(name, [path, ...args], folder, sweeper.stdin, options);
    daemons.push(daemon);
    return daemon;
  };
  return { folder, start, close };
}

function startDaemon(
  name: string,
  command: string[],
  folder: string,
  sweeperPipe: Writable,
  { output, stopWithin }: WorkspaceOptions,
): Daemon {
  const child = spawn("/bin/sh", ["-c", LEASH, name, ...command], {
    cwd: folder,
    // Before 3.5, etcd refuses to start on arm64 unless it is told to.
    env: {
      PATH: process.env.PATH,
      GOGC: process.env.GOGC,
      TMPDIR: folder,
      ...(process.arch === "arm64" && { ETCD_UNSUPPORTED_ARCH: "arm64" }),
    },
    stdio: ["pipe", "pipe", "pipe", sweeperPipe],
    detached: true,
  });
  let tail = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output?.write(text);
      tail = (tail + text).slice(-TAIL.characters);
    });
  }
  const ended = new Promise<string>((settle) => {
    child.on("error", (error) => settle(`could not be started (${codeOf(error)})`));
    child.on("close", (code, signal) => settle(signal ? `was killed by ${signal}` : `exited with code ${code}`));
  });
  return {
    name,
    ended,
    lastLines: () => {
      const lines = tail.split("\n").filter((line) => line.trim() !== "");
      return lines
        .slice(-TAIL.lines)
        .map((line) => `  ${line.slice(0, TAIL.width)}`)
        .join("\n");
    },
    hasPrinted: (text) => tail.includes(text),
    stop: async () => {
      const over = new AbortController();
      if (stopWithin && child.kill("SIGTERM"))
        await Promise.race([once(child, "exit"), pause(stopWithin, over.signal)]);
      over.abort();
      child.stdin?.destroy();
      await ended;
    },
  };
}

/** Says what happened to a program, with the end of its output. */
export function failureOf(daemon: Daemon, what: string): Failure {
  const lines = daemon.lastLines();
  return new Failure("unavailable", `${daemon.name} ${what}${lines && `; its last lines:\n${lines}`}`);
}
