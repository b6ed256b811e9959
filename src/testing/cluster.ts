import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { Failure } from "../base/errors.ts";
import { type Connection, KubeClient, kubeconfigPaths, loadKubeconfig } from "../kube/index.ts";
import { authorityBeside, kubeconfigFor, type Sandbox, startSandbox } from "../sandbox/index.ts";
import type * as Api from "./api.ts";
import { makeLoopbackServer, makeUser } from "./certificates.ts";
import { TestClient } from "./client.ts";
import { crdsIn, installCrds, uninstallCrds } from "./crds.ts";
import { objectsIn } from "./manifests.ts";
import { existingKubeconfig, sandboxOptions } from "./options.ts";
import { syncRepository } from "./repository.ts";
import { Scratch } from "./scratch.ts";
import { installAdmission, installConversion } from "./webhooks.ts";

/** The key under which Vitest's set-up hands the cluster to its workers. */
export const PROVIDED = "bowlineCluster";

export const startCluster: typeof Api.startCluster = async (options = {}) => {
  const { crds = [], allowMissing } = options;
  // A missing file is told before anything starts.
  const definitions = await crdsIn(crds, { allowMissing });
  const existing = existingKubeconfig(options);
  const sandbox = existing
    ? undefined
    : await startSandbox({ ...sandboxOptions(options), authority: makeLoopbackServer });
  const kubeconfig = sandbox?.kubeconfig ?? (existing === true ? undefined : existing);
  const cluster = new TestCluster(
    loadKubeconfig({ kubeconfig }).connection,
    kubeconfig ?? kubeconfigPaths().filter(existsSync).join(delimiter),
    options.assets,
    sandbox,
  );
  try {
    await cluster.installCrds(definitions);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
};

export const clusterSetup: typeof Api.clusterSetup = (options) => async (project) => {
  const cluster = await startCluster(options);
  project.provide(PROVIDED as never, (existingKubeconfig(options ?? {}) ?? cluster.kubeconfig) as never);
  return () => cluster.stop();
};

class TestCluster extends TestClient implements Api.Cluster {
  readonly #crds = new Set<string>();
  /** What `stop` undoes, the last first. */
  readonly #undo: Undo[] = [];
  #certificate?: Promise<Api.WebhookCertificate>;
  #stopping?: Promise<void>;

  constructor(
    private readonly connection: Connection,
    kubeconfig: string,
    assets: string | undefined,
    private readonly sandbox?: Sandbox,
  ) {
    super({ kube: KubeClient.connect(connection), kubeconfig, assets, scratch: new Scratch() });
  }

  get server(): string {
    return this.connection.server;
  }

  async createNamespace(): Promise<Api.Namespace> {
    const name = `test-${randomBytes(6).toString("hex")}`;
    await this.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    return Object.assign(this.in(name), { name, [Symbol.asyncDispose]: () => this.delete("Namespace", name) });
  }

  async addUser(user: { name: string; groups?: string[] }): Promise<Api.Client> {
    const authority = await authorityBeside(this.kubeconfig);
    if (!authority)
      throw new Failure("unsupported", "users can be added only to a cluster that startCluster has started");
    const access = { server: this.server, ca: this.connection.ca ?? "", ...(await makeUser(user, authority)) };
    const kubeconfig = join(await this.session.scratch.newFolder(), "kubeconfig");
    await writeFile(kubeconfig, kubeconfigFor(access));
    const kube = KubeClient.connect(access);
    this.#undo.push(() => kube.close());
    return new TestClient({ ...this.session, kube, kubeconfig, discovery: undefined });
  }

  async installCrds(manifests: Api.Manifests, options?: { allowMissing?: boolean }): Promise<void> {
    const crds = await crdsIn(manifests, options);
    await installCrds(crds, this.session.kube);
    // The garbage collector looks for new kinds at its start, and then only twice a minute.
    if (crds.length > 0) await this.sandbox?.restartControllers();
    for (const { metadata } of crds) this.#crds.add(metadata.name ?? "");
    this.session.discovery = undefined;
  }

  async uninstallCrds(manifests: Api.Manifests, options?: { allowMissing?: boolean }): Promise<void> {
    await uninstallCrds(await crdsIn(manifests, options), this.session.kube);
    this.session.discovery = undefined;
  }

  webhookCertificate(): Promise<Api.WebhookCertificate> {
    this.#certificate ??= Promise.all([makeLoopbackServer(), this.session.scratch.newFolder()]).then(
      async ([{ cert, key }, folder]) => {
        await Promise.all([writeFile(join(folder, "tls.crt"), cert), writeFile(join(folder, "tls.key"), key)]);
        return { cert, key, folder };
      },
    );
    return this.#certificate;
  }

  installWebhooks(manifests: Api.Manifests, options: Api.WebhookOptions & { port: number }): Promise<Api.Webhooks> {
    return this.#installWebhooks(manifests, options, () => {});
  }

  async serveWebhooks(
    manifests: Api.Manifests,
    listener: RequestListener,
    options?: Api.WebhookOptions,
  ): Promise<Api.Webhooks> {
    const server = createServer(await this.webhookCertificate(), listener).listen(0, "127.0.0.1");
    await once(server, "listening");
    const close = (): void => server.close().closeAllConnections();
    this.#undo.push(async () => close());
    return this.#installWebhooks(manifests, { ...options, port: (server.address() as AddressInfo).port }, close);
  }

  async sync(options: Api.SyncOptions): Promise<Api.SyncedApplication[]> {
    return syncRepository(options, this.session);
  }

  async stopProgram(name: Api.Program): Promise<void> {
    await this.#own.stopProgram(name);
  }

  async startProgram(name: Api.Program): Promise<void> {
    await this.#own.startProgram(name);
  }

  stop(): Promise<void> {
    this.session.scratch.stop.abort(new Failure("refused", "the cluster has been stopped"));
    this.#stopping ??= undoAll(this.#undo).finally(() =>
      Promise.all([this.session.kube.close(), this.sandbox?.stop(), this.session.scratch.close()]),
    );
    return this.#stopping;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  get #own(): Sandbox {
    if (!this.sandbox)
      throw new Failure("unsupported", "this cluster's programs were started elsewhere; start one of your own");
    return this.sandbox;
  }

  async #installWebhooks(
    manifests: Api.Manifests,
    options: Api.WebhookOptions & { port: number },
    after: () => void,
  ): Promise<Api.Webhooks> {
    const [{ kube }, objects] = [this.session, await objectsIn(manifests)];
    const endpoint = { ...options, cert: (await this.webhookCertificate()).cert };
    const named = (await crdsIn(objects)).map(({ metadata }) => metadata.name ?? "");
    const changes: Undo[] = [];
    const onChange = (undo: Undo): void => void changes.push(undo);
    const uninstall = (): Promise<void> => undoAll(changes).finally(after);
    // In a cluster that lives on, a webhook without its server would refuse everything.
    if (!this.sandbox) this.#undo.push(uninstall);
    try {
      for (const name of new Set([...this.#crds, ...named])) await installConversion(name, endpoint, kube, onChange);
      await installAdmission(objects, endpoint, kube, onChange);
    } catch (error) {
      await uninstall().catch(() => {});
      throw error;
    }
    return { port: options.port, uninstall, [Symbol.asyncDispose]: uninstall };
  }
}

type Undo = () => Promise<unknown>;

/** The last first. One that fails keeps none of the others from running. */
async function undoAll(steps: Undo[]): Promise<void> {
  const outcomes: PromiseSettledResult<unknown>[] = [];
  for (const undo of steps.splice(0).reverse()) outcomes.push(...(await Promise.allSettled([undo()])));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
