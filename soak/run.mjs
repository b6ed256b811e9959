// npm run soak [-- --faults N --seed N --apps N --replicas N]
// docs/soak.md says what it does and what it checks.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { disagreements, leaks, misdeeds } from "./checks.mjs";
import { CHANGES, FAULTS, KILL } from "./faults.mjs";
import { seeded } from "./random.mjs";
import { setStage } from "./stage.mjs";
import { growth, usageOf } from "./usage.mjs";

const FAULTS_IN_A_ROUND = 100;
const PATIENCE_MILLISECONDS = 150_000;

const text = (usual) => ({ type: "string", default: usual });
const { values } = parseArgs({
  options: { faults: text("1000"), seed: text("1"), apps: text("9"), replicas: text("1") },
});
const random = seeded(Number(values.seed));
const folder = mkdtempSync(join(tmpdir(), "soak-"));
const stage = await setStage(folder, { apps: Number(values.apps), replicas: Number(values.replicas), random });
const done = {};
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

async function act(table) {
  const name = random.weighted(table);
  done[name] = (done[name] ?? 0) + 1;
  await table[name][1](stage);
}

function conclude(faults) {
  if (faults.length === 0) return;
  console.error(`${[...new Set(faults)].slice(0, 30).join("\n")}\nthe logs are in ${folder}`);
  process.exit(1);
}

/** What a check still finds when patience has run out. */
async function lasting(check) {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await pause(300)) {
    const found = await check();
    if (found.length === 0 || Date.now() > deadline) return found;
  }
}

async function settle() {
  const began = Date.now();
  conclude(await lasting(() => disagreements(stage)));
  const seconds = (Date.now() - began) / 1000;
  const { faults, tally } = await misdeeds(stage);
  conclude([...faults, ...(await leaks(stage)), ...stage.replicas.flatMap(({ crashes }) => crashes)]);
  conclude(tally.hooks > 0 ? [] : ["the audit log shows no hook, so it proves nothing"]);
  return { seconds, ...tally };
}

await settle();
// Only a process that lives on can show a leak, so the second half has no kill. Its level is taken once it has warmed up.
const total = Number(values.faults);
const [lastKill, warm] = [Math.ceil(total * 0.5), Math.ceil(total * 0.7)];
const { [KILL]: _, ...others } = FAULTS;
let before;
let after;
for (let count = 1; count <= total; count++) {
  await act(CHANGES);
  await act(count > lastKill ? others : FAULTS);
  // With no lull, bowline would mostly be backing off, and few faults would meet a sync.
  await pause(random.below(count % 5 ? 300 : 4000));
  if (count % FAULTS_IN_A_ROUND > 0 && count !== warm && count !== total) continue;
  await CHANGES.mend[1](stage);
  const { seconds, prunes, hooks } = await settle();
  console.log(`${count} faults: true again after ${seconds.toFixed(1)} s; ${prunes} prunes and ${hooks} hooks so far`);
  conclude(count < FAULTS_IN_A_ROUND || prunes > 0 ? [] : ["the audit log shows no prune, so it proves nothing"]);
  if (count === warm) before = await usageOf(stage);
}
const returned = async () => {
  after = await usageOf(stage);
  return growth(before, after);
};
const grown = await lasting(returned);
console.table({ before, after });
conclude(grown);
console.log(
  Object.entries(done)
    .sort()
    .map(([name, times]) => `${name}: ${times}`)
    .join("; "),
);
await stage.cluster.stop();
await Promise.all(stage.replicas.map((replica) => replica.stop()));
execFileSync("umount", ["--lazy", stage.paths.cache]);
rmSync(folder, { recursive: true });
process.exit(0);
