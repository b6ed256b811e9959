import { readdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

const SAMPLES = 8;

/** What may be added to each. The allocator keeps some of what it has grown to, and compiled code is on the heap. */
const SLACK = {
  "MiB in use": (level) => level / 6,
  "MiB resident": (level) => level / 3,
  descriptors: (level) => level / 10,
  children: () => 0,
};

/** What the replicas hold together. They poll all the time, so each figure is the least of some samples. */
export async function usageOf({ replicas, paths }) {
  const least = {};
  for (let i = 0; i < SAMPLES; i++, await pause(400)) {
    const all = await Promise.all(replicas.map((replica) => replica.usage()));
    const sums = Object.keys(SLACK).map((key) => [key, all.reduce((sum, each) => sum + each[key], 0)]);
    for (const [key, amount] of [...sums, ["temporary files", readdirSync(paths.tmp).length]])
      least[key] = Math.min(least[key] ?? amount, amount);
  }
  return Object.fromEntries(Object.entries(least).map(([key, amount]) => [key, Number(amount.toFixed(1))]));
}

/** What has not returned to its level. That of temporary files is none. */
export function growth(before, after) {
  return Object.keys(after)
    .filter((key) => after[key] > (SLACK[key] ? before[key] + SLACK[key](before[key]) : 0))
    .map((key) => `${key}: ${before[key]} before, ${after[key]} after`);
}
