// Each entry is a weight and what to do.
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

const aWhile = ({ random }) => pause(50 + random.below(400));

function committed(change, options) {
  return ({ fleet }) => {
    change(fleet);
    fleet.commit(options);
  };
}

/** A hand edit may meet an API server that is not back yet, or an object that is not there yet. */
function byHand(edit) {
  return (stage) => {
    const name = stage.fleet.any();
    return edit(stage, stage.fleet.objects.get(name).kind, name).catch(() => {});
  };
}

export const CHANGES = {
  add: [4, committed((fleet) => fleet.add())],
  change: [4, committed((fleet) => fleet.change())],
  remove: [4, committed((fleet) => fleet.remove())],
  move: [4, committed((fleet) => fleet.move())],
  "force-push": [1, committed((fleet) => fleet.change(), { rewrite: true })],
  break: [1, committed((fleet) => fleet.broken.add(fleet.random.pick(fleet.names)))],
  mend: [2, committed((fleet) => fleet.broken.clear())],
  "edit by hand": [3, byHand(({ place }, kind, name) => place.patch(kind, name, { data: { v: "aGFuZA==" } }))],
  "delete by hand": [2, byHand(({ place }, kind, name) => place.delete(kind, name))],
  "copy by hand": [
    1,
    byHand(async ({ place, foreign, random }, kind, original) => {
      const name = `foreign-${random.below(1e9)}`;
      const { annotations, labels } = (await place.get(kind, original)).metadata;
      await place.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, annotations, labels } });
      foreign.add(name);
    }),
  ],
};

const ofProxy = (name) => ({
  [`${name} cuts`]: [5, (stage) => stage[name].cut()],
  [`${name} stalls`]: [4, (stage) => stage[name].misbehave("stall", aWhile(stage))],
  [`${name} loses answers`]: [4, (stage) => stage[name].misbehave("lose", aWhile(stage))],
  [`${name} answers 429`]: [4, (stage) => stage[name].misbehave(429, aWhile(stage))],
  [`${name} answers 500`]: [4, (stage) => stage[name].misbehave(500, aWhile(stage))],
});

export const KILL = "bowline is killed";

export const FAULTS = {
  ...ofProxy("git"),
  ...ofProxy("kube"),
  [KILL]: [
    4,
    ({ replicas, random }) =>
      random
        .pick(replicas)
        .kill()
        .then(() => pause(500 + random.below(2000))),
  ],
  // Past ten seconds, the others take over while it still believes that it is in the middle of its work.
  "bowline is frozen": [1, ({ replicas, random }) => random.pick(replicas).freeze(random.below(15_000))],
  "the API server restarts": [
    1,
    ({ cluster }) => cluster.stopProgram("kube-apiserver").then(() => cluster.startProgram("kube-apiserver")),
  ],
  "etcd is compacted": [3, compact],
  "the cache is deleted": [
    2,
    ({ paths }) =>
      whileItChanges(() =>
        readdirSync(paths.cache).map((name) => rmSync(join(paths.cache, name), { recursive: true, force: true })),
      ),
  ],
  "the cache is damaged": [3, damage],
  "the cache is full": [2, fill],
};

/** bowline adds and removes files meanwhile. */
function whileItChanges(work) {
  try {
    return work();
  } catch (error) {
    if (!["ENOENT", "ENOTEMPTY", "ENOSPC", "EACCES"].includes(error.code)) throw error;
  }
}

export function filesUnder(folder) {
  const entries = whileItChanges(() => readdirSync(folder, { recursive: true, withFileTypes: true }));
  return (
    entries
      ?.filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .sort() ?? filesUnder(folder)
  );
}

export function contentOf(path) {
  return whileItChanges(() => readFileSync(path)) ?? Buffer.alloc(0);
}

function damage({ paths, random }) {
  const files = filesUnder(paths.cache);
  for (let i = 0; i < 5 && files.length > 0; i++) {
    const path = random.pick(files);
    const bytes = contentOf(path);
    const at = random.below(bytes.length + 1);
    if (random.below(2) && at < bytes.length) bytes[at] ^= 1;
    whileItChanges(() =>
      writeFileSync(path, random.below(2) ? bytes : bytes.subarray(0, at), { flag: random.below(2) ? "r+" : "w" }),
    );
  }
}

async function fill(stage) {
  const path = join(stage.paths.cache, "ballast");
  whileItChanges(() => writeFileSync(path, Buffer.alloc(64 * 2 ** 20)));
  stage.fleet.change();
  stage.fleet.commit();
  await pause(1000 + stage.random.below(1500));
  rmSync(path, { force: true });
}

async function compact({ cluster }) {
  const socketPath = join(dirname(cluster.kubeconfig), "localhost:2379");
  const call = async (path, body) =>
    json((await once(request({ socketPath, path, method: "POST" }).end(JSON.stringify(body)), "response"))[0]);
  const { header } = await call("/v3/maintenance/status", {});
  const { message = "" } = await call("/v3/kv/compaction", { revision: header.revision, physical: true });
  if (message && !message.includes("has been compacted")) throw new Error(`etcd: ${message}`);
}
