import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const CLI = join(import.meta.dirname, "../bin/bowline.js");
const PROBE = join(import.meta.dirname, "probe.mjs");

/** One `bowline serve`, which is started again whenever it ends. */
export class Replica {
  /** How it has ended when nobody killed it. */
  crashes = [];
  #isStopped = false;

  constructor({ name, port, env, paths }) {
    this.url = `http://127.0.0.1:${port}`;
    this.log = join(paths.logs, `${name}.log`);
    this.args = ["serve", "--namespace=argocd", `--listen=127.0.0.1:${port}`, "--plaintext", `--identity=${name}`];
    this.env = { ...env, BOWLINE_CACHE: join(paths.cache, name) };
    this.output = openSync(this.log, "a");
    this.#start();
  }

  #start() {
    const stdio = ["ignore", this.output, this.output, "ipc"];
    const args = ["--expose-gc", `--import=${PROBE}`, CLI, ...this.args];
    this.process = spawn(process.execPath, args, { env: this.env, stdio }).on("exit", (code, signal) => {
      if (signal !== "SIGKILL") this.crashes.push(readFileSync(this.log, "utf8").slice(-600) || code);
      if (!this.#isStopped) this.#start();
    });
  }

  async kill() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
  }

  stop() {
    this.#isStopped = true;
    return this.kill();
  }

  /** Returns at once, so that other things go on meanwhile. */
  freeze(milliseconds) {
    const frozen = this.process;
    frozen.kill("SIGSTOP");
    void pause(milliseconds).then(() => frozen.kill("SIGCONT"));
  }

  async usage() {
    const { pid } = this.process;
    this.process.send("usage");
    const [{ bytes }] = await once(this.process, "message");
    return {
      "MiB in use": bytes / 2 ** 20,
      "MiB resident": readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1024,
      descriptors: readdirSync(`/proc/${pid}/fd`).length,
      children: readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).length,
    };
  }
}
