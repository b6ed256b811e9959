// npm run lab -- bowline node scripts/bench-ui.mjs [APPLICATIONS] [RESOURCES]
// Times the list of Applications and a large graph in Chromium, from an empty cache. Exits 1 if a target is missed.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "./chromium.mjs";
import { api, declareFleet, publish } from "./lab-fleet.mjs";
import { median } from "./measure.mjs";

const { ARGOCD_SERVER, ARGOCD_AUTH_TOKEN, LAB_REPOS } = process.env;
const [applications = 10_000, resources = 2000] = process.argv.slice(2).map(Number);
const ROUNDS = 7;

function objectsOf(name) {
  const [metadata, labels] = [{ name }, { app: name }];
  const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "example/app:1" }] } };
  return [
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } },
    { apiVersion: "v1", kind: "Service", metadata, spec: { clusterIP: "None", selector: labels } },
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { name } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
  ];
}

async function syncLargeApplication() {
  const items = Array.from({ length: resources / 4 }, (_, i) => objectsOf(`part-${i}`)).flat();
  mkdirSync(join(LAB_REPOS, "large.git"));
  writeFileSync(join(LAB_REPOS, "large.git/all.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const spec = {
    project: "default",
    source: { repoURL: publish("large.git"), path: "." },
    destination: { name: "in-cluster", namespace: "large" },
    syncPolicy: { automated: {}, syncOptions: ["CreateNamespace=true"] },
  };
  await api("applications", JSON.stringify({ metadata: { name: "large" }, spec }));
  while (JSON.parse(await api("applications/large")).status?.sync?.status !== "Synced") await sleep(1000);
}

/** The milliseconds from the start of a navigation until `selector` is painted, and the kB of files that came till then. */
async function load(browser, path, selector, then) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addCookies([{ name: "argocd.token", value: ARGOCD_AUTH_TOKEN, url: `http://${ARGOCD_SERVER}` }]);
  const page = await context.newPage();
  // A new tab is a new process, whose start is not the page's doing.
  await sleep(1500);
  await page.goto(`http://${ARGOCD_SERVER}${path}`, { waitUntil: "commit" });
  const shown = await page.evaluate(untilPainted, selector);
  const kB = await page.evaluate(() => {
    const files = performance.getEntries().filter(({ name, transferSize }) => transferSize && !name.includes("/api/"));
    return files.reduce((sum, { transferSize }) => sum + transferSize, 0) / 1000;
  });
  const result = { shown, kB, ...(await then?.(page)) };
  await context.close();
  return result;
}

/** Runs in the page. */
async function untilPainted(selector) {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}

async function search(page) {
  const name = await page.locator("tbody a").nth(10).textContent();
  const start = await page.evaluate(() => performance.now());
  await page.getByRole("searchbox").fill(name);
  return { search: (await page.evaluate(untilPainted, `tbody tr:first-child a[title="${name}"]`)) - start };
}

async function medians(action) {
  const all = [];
  while (all.length < ROUNDS) all.push(await action());
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, Math.round(median(all.map((each) => each[key])))]));
}

await syncLargeApplication();
await declareFleet(applications - 1);
const browser = await launchChromium();
const list = await medians(() =>
  load(browser, "/applications", `table[aria-rowcount="${applications + 1}"] tbody a`, search),
);
const graph = await medians(() => load(browser, "/applications/argocd/large", ".graph button"));
await browser.close();
console.log(JSON.stringify({ applications, list, resources, graph }, null, 2));
process.exit(list.shown < 1000 && graph.shown < 2000 && list.kB < 250 ? 0 : 1);
