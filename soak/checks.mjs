// Each check returns what is wrong, as lines.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import { contentOf, filesUnder } from "./faults.mjs";
import { CANARY, dataOf } from "./fleet.mjs";
import { CREDENTIALS } from "./stage.mjs";

/** The cluster equals the last commit, and every status says so. */
export async function disagreements({ fleet, place, home, foreign }) {
  const all = (await Promise.all(["ConfigMap", "Secret"].map((kind) => place.list(kind)))).flat();
  const live = new Map(all.map((object) => [object.metadata.name, object]));
  const wrong = [...fleet.objects].filter(([name, object]) => {
    const owner = live.get(name)?.metadata.annotations?.["argocd.argoproj.io/tracking-id"]?.split(":")[0];
    return owner !== object.application || !isDeepStrictEqual(live.get(name).data, dataOf(object));
  });
  const untrue = (await home.list("Application")).flatMap(({ metadata: { name }, operation, status = {} }) => {
    const listed = (status.resources ?? []).filter(({ hook }) => !hook).map((each) => each.name);
    const errors = (status.conditions ?? []).filter(({ type }) => type.endsWith("Error")).map(({ message }) => message);
    const says = [
      status.sync?.status,
      status.sync?.revision,
      status.health?.status,
      listed.sort(),
      errors,
      operation && status.operationState?.message,
    ];
    const truth = [
      "Synced",
      fleet.head,
      "Healthy",
      fleet
        .declaredBy(name)
        .map(([each]) => each)
        .sort(),
      [],
      undefined,
    ];
    return isDeepStrictEqual(says, truth) && !operation ? [] : `${name} says ${JSON.stringify(says)}`;
  });
  return [
    ...wrong.map(([name]) => `${name} is not as Git declares it`),
    ...[...fleet.removed.keys()].filter((name) => live.has(name)).map((name) => `${name} has not been pruned`),
    ...[...foreign].filter((name) => !live.has(name)).map((name) => `${name} is gone`),
    ...untrue,
  ];
}

/** What the API server's audit log says that bowline did. */
export async function misdeeds({ paths, fleet }) {
  const [events, found] = [[], []];
  for await (const line of createInterface(createReadStream(paths["audit.log"]))) {
    // The API server may have been killed in the middle of a line.
    if (
      !line.includes('"impersonatedUser"') ||
      line.lastIndexOf('{"kind":"Event","apiVersion":"audit') > 0 ||
      !line.endsWith("}")
    )
      continue;
    found.push(...leaksIn(line, "a status or an Event"));
    const {
      verb,
      objectRef,
      responseStatus,
      requestURI,
      requestReceivedTimestamp: at,
      responseObject,
    } = JSON.parse(line);
    if (responseStatus.code < 300 && !requestURI.includes("dryRun"))
      events.push({ at, verb, ...objectRef, code: responseStatus.code, state: responseObject?.status?.operationState });
  }
  events.sort((a, b) => a.at.localeCompare(b.at));
  const deletions = events.filter(({ verb, resource }) => verb === "delete" && !["leases", "pods"].includes(resource));
  const wrongful = deletions.filter(({ name, at }) => !(fleet.removed.get(name) <= Date.parse(at)));
  const { repeats, runs } = hookRuns(events);
  return {
    tally: { prunes: deletions.length, hooks: runs },
    faults: [
      ...found,
      ...wrongful.map(({ name, at }) => `${name} was deleted at ${at}, and had not left Git`),
      ...repeats,
    ],
  };
}

/** A retry is an operation of its own, and runs the hooks again. */
function hookRuns(events) {
  const [operations, repeats] = [new Map(), []];
  let runs = 0;
  for (const { resource, name, code, state, at } of events) {
    if (resource === "applications") {
      const id = state?.phase === "Running" ? `${state.startedAt} ${state.retryCount}` : undefined;
      if (operations.get(name)?.id !== id) operations.set(name, { id });
    }
    if (resource !== "pods" || code !== 201) continue;
    const operation = operations.get(name.replace("hook-", ""));
    if (!operation?.id || operation.hasRun)
      repeats.push(`${name} ran again at ${at}, in the operation ${operation?.id}`);
    if (operation) operation.hasRun = true;
    runs++;
  }
  return { repeats, runs };
}

const FORMS = [CANARY, btoa(CANARY), btoa(`git:${CREDENTIALS.git}`)];

function leaksIn(text, where) {
  return FORMS.some((form) => text.includes(form)) ? [`a secret is in ${where}`] : [];
}

export async function leaks({ paths, replicas, random, fleet, password }) {
  const api = `${random.pick(replicas).url}/api/v1`;
  const login = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ username: "admin", password }),
  };
  const { token } = await (await fetch(`${api}/session`, login)).json();
  const routes = ["", "/manifests", "/managed-resources", "/resource-tree", "/events"];
  const asked = [
    "applications",
    "repositories",
    "clusters",
    ...fleet.names.flatMap((name) => routes.map((route) => `applications/${name}${route}`)),
  ];
  const found = [paths.logs, paths.cache].flatMap(filesUnder).flatMap((path) => leaksIn(contentOf(path), path));
  for (const path of asked) {
    const answer = await fetch(`${api}/${path}`, { headers: { authorization: `Bearer ${token}` } });
    found.push(
      ...leaksIn(await answer.text(), `the answer to ${path}`),
      ...(answer.ok ? [] : [`${path} answers ${answer.status}`]),
    );
  }
  return found;
}
