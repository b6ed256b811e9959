import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Failure, messageOf } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { freePort } from "../base/ports.ts";
import { pause } from "../base/time.ts";
import { KubeClient } from "../kube/index.ts";
import { apiServerFlags, controllerManagerFlags, etcdFlags, files, withFlags } from "./flags.ts";
import { type Access, kubeconfigFor } from "./kubeconfig.ts";
import { type Daemon, failureOf, type Workspace } from "./workspace.ts";

export type ServerName = "etcd" | "kube-apiserver" | "kube-controller-manager";

export type Programs = { etcd: string; "kube-apiserver": string; "kube-controller-manager"?: string };

export type ControlPlaneOptions = {
  /** By default, all that work without real nodes. */
  controllers?: string[];
  /** Each replaces the flag of its name, and null takes that away. */
  flags?: Partial<Record<ServerName, Record<string, string | null>>>;
  /** Makes a certificate that the API server serves, in place of its own, and whose users it accepts. */
  authority?: () => Promise<{ cert: string; key: string }>;
  /** In milliseconds, for each program. */
  startWithin?: number;
};

const POLL_MILLISECONDS = 25;
const PORT_ATTEMPTS = 5;

export class ControlPlane {
  readonly access: Access = { server: "", ca: "", token: randomBytes(24).toString("hex") };
  /** Resolves, with the reason, if a program ends that was not told to. */
  readonly failed: Promise<Failure>;
  readonly #running = new Map<ServerName, Daemon>();
  #fail: (failure: Failure) => void = () => {};
  #port = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly programs: Programs,
    private readonly options: ControlPlaneOptions,
  ) {
    this.failed = new Promise((resolve) => {
      this.#fail = resolve;
    });
  }

  /** Starts the programs in turn, each once the one before it is ready. */
  async startAll(): Promise<void> {
    await Promise.all([this.start("etcd"), this.#writeCredentials()]);
    for (let attempt = 1; !this.#running.has("kube-apiserver"); attempt++) {
      this.#port = await freePort();
      this.access.server = `https://127.0.0.1:${this.#port}`;
      await this.start("kube-apiserver").catch((error) => {
        // Someone else may have taken the port first.
        if (attempt === PORT_ATTEMPTS || !messageOf(error).includes("address already in use")) throw error;
      });
    }
    await Promise.all(
      [files.kubeconfig, files.ownKubeconfig].map((file) => this.#write(file, kubeconfigFor(this.access))),
    );
    if (this.programs["kube-controller-manager"]) await this.start("kube-controller-manager");
  }

  async start(name: ServerName): Promise<void> {
    const path = this.programs[name];
    if (!path) throw new Failure("invalid", `this control plane has no ${name}`);
    if (this.#running.has(name)) return;
    if (name === "etcd") await rm(this.#path(files.etcdSocket), { force: true });
    const daemon = this.workspace.start(name, path, this.#flagsOf(name));
    await this.#await(daemon, () => this.#isReady(name, daemon)).catch(async (error) => {
      await daemon.stop();
      throw error;
    });
    this.#running.set(name, daemon);
    void daemon.ended.then((how) => this.#running.get(name) === daemon && this.#fail(failureOf(daemon, how)));
  }

  async stop(name: ServerName): Promise<void> {
    const daemon = this.#running.get(name);
    this.#running.delete(name);
    await daemon?.stop();
  }

  async restart(name: ServerName): Promise<void> {
    if (this.#running.has(name)) await this.stop(name).then(() => this.start(name));
  }

  async stopAll(): Promise<void> {
    for (const name of [...this.#running.keys()].reverse()) await this.stop(name);
  }

  #flagsOf(name: ServerName): string[] {
    const { controllers, authority, flags: given = {} } = this.options;
    const usual = {
      etcd: etcdFlags,
      "kube-apiserver": [
        ...apiServerFlags(this.#port),
        ...(authority ? [`--client-ca-file=${files.certificate}`] : []),
      ],
      "kube-controller-manager": controllerManagerFlags(controllers),
    }[name];
    return withFlags(usual, given[name] ?? {});
  }

  async #isReady(name: ServerName, daemon: Daemon): Promise<boolean> {
    const { access } = this;
    if (name === "etcd")
      return (
        existsSync(this.#path(files.etcdSocket)) && (!this.#running.has("kube-apiserver") || serves(access, "/readyz"))
      );
    if (name === "kube-controller-manager")
      return this.options.controllers
        ? daemon.hasPrinted("Starting")
        : serves(access, "/api/v1/namespaces/default/serviceaccounts/default");
    // The certificate is this server's alone, so the token can never go to another that has taken the port.
    access.ca = await readFile(this.#path(files.certificate), "utf8").catch(() => "");
    return access.ca !== "" && (await serves(access, "/readyz")) && serves(access, "/api/v1/namespaces/default");
  }

  /** Waits until `check` holds, and gives up as soon as the program, or one that it needs, has ended. */
  async #await(daemon: Daemon, check: () => Promise<boolean>): Promise<void> {
    const { startWithin = limits.sandboxStartSeconds.value * 1000 } = this.options;
    const deadline = performance.now() + startWithin;
    const ended = Promise.race([this.failed, daemon.ended.then((how) => failureOf(daemon, how))]);
    for (;;) {
      const outcome = await Promise.race([ended, check()]);
      if (outcome === true) return;
      if (outcome) throw outcome;
      if (performance.now() > deadline) throw failureOf(daemon, `is not ready after ${startWithin / 1000} s`);
      await pause(POLL_MILLISECONDS);
    }
  }

  async #writeCredentials(): Promise<void> {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    await this.#write(files.tokens, `${this.access.token},admin,admin,system:masters\n`);
    await this.#write(files.signingKey, privateKey.export({ type: "sec1", format: "pem" }));
    const authority = await this.options.authority?.();
    if (!authority) return;
    await mkdir(dirname(this.#path(files.certificate)));
    await Promise.all([this.#write(files.certificate, authority.cert), this.#write(files.key, authority.key)]);
  }

  #write(file: string, text: string | Buffer): Promise<void> {
    return writeFile(this.#path(file), text, { mode: 0o600 });
  }

  #path(file: string): string {
    return join(this.workspace.folder, file);
  }
}

async function serves(access: Access, path: string): Promise<boolean> {
  const client = KubeClient.connect(access);
  try {
    (await client.open({ path })).resume();
    return true;
  } catch {
    return false;
  } finally {
    await client.close();
  }
}
