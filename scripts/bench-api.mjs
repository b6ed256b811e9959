// npm run lab -- bowline node scripts/bench-api.mjs [APPLICATIONS] [STREAMS]
// Times the first page of the list of Applications, and syncs with and without open watch streams. Exits 1 if a target
// is missed.
import { fork } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { api, declareFleet, headers } from "./lab-fleet.mjs";
import { median, seconds } from "./measure.mjs";

const { ARGOCD_SERVER } = process.env;
const [size = 5000, streams = 200] = process.argv.slice(2).map(Number);
const [PAGE, ROUNDS, SINGLES, TOGETHER] = [100, 5, 15, 20];

/** In a process of its own: watches the whole fleet on each stream, as a page that lists it does, and counts what comes. */
async function readStreams() {
  const { resourceVersion } = JSON.parse(await api("applications?limit=1")).metadata;
  const url = `http://${ARGOCD_SERVER}/api/v1/stream/applications?resourceVersion=${resourceVersion}`;
  const open = async () => {
    const [response] = await once(get(url, { headers, agent: false }), "response");
    if (response.statusCode !== 200) throw new Error(`a stream was answered with ${response.statusCode}`);
    response.on("close", () => process.exit(1));
    return response.resume().socket;
  };
  const sockets = await Promise.all(Array.from({ length: streams }, open));
  process.on("message", () => process.send(Math.min(...sockets.map(({ bytesRead }) => bytesRead))));
  process.send("open");
}

/** The milliseconds that each of some runs takes, one straight after another. */
async function times(count, action) {
  const all = [];
  while (all.length < count) all.push(1000 * (await seconds(action)));
  return all;
}

async function measure() {
  const sync = await declareFleet(size);
  const page = median(await times(41, () => api(`applications?limit=${PAGE}`)));
  const whole = median(await times(3, () => api("applications")));

  const figures = { alone: { none: [], open: [] }, together: { none: [], open: [] } };
  const syncs = async (condition) => {
    await sleep(1000);
    figures.alone[condition].push(...(await times(SINGLES, sync)));
    figures.together[condition].push(...(await times(1, () => Promise.all(Array.from({ length: TOGETHER }, sync)))));
  };
  await times(SINGLES, sync);
  for (let round = 0; round < ROUNDS; round++) {
    await syncs("none");
    const reader = fork(fileURLToPath(import.meta.url), process.argv.slice(2));
    await once(reader, "message");
    await syncs("open");
    reader.send("count");
    const [least] = await once(reader, "message");
    if (least < SINGLES * 1000) throw new Error(`a stream carried only ${least} bytes`);
    reader.kill();
  }

  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  const compared = ({ none, open }) => ({ none: mean(none), open: mean(open), ratio: mean(open) / mean(none) });
  const result = { size, streams, page, whole, alone: compared(figures.alone), together: compared(figures.together) };
  console.log(
    JSON.stringify(result, (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value), 2),
  );
  process.exit(page < 50 && result.alone.ratio <= 1.2 ? 0 : 1);
}

await (process.send ? readStreams() : measure());
