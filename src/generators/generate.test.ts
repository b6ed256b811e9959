import { expect, test } from "vitest";
import { ClusterList, Params, Settings } from "../settings/index.ts";
import { generate } from "./index.ts";
import { flatten, slug } from "./parameters.ts";

const settings = new Settings({});
const secret = (name, data, labels = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, labels: { "argocd.argoproj.io/secret-type": "cluster", ...labels } },
  data: Object.fromEntries(Object.entries({ name, ...data }).map(([key, value]) => [key, btoa(String(value))])),
});
const edge = secret("edge", { server: "https://edge.example.com" }, { env: "prod" });
const list = (...elements) => ({ list: { elements } });

async function names(name, generators, { secrets = [edge], namespace = "argocd", spec = {}, ...inputs } = {}) {
  const template = { metadata: { name }, spec: { project: "default", destination: {} } };
  const set = { metadata: { name: "set", namespace }, spec: { goTemplate: true, generators, template, ...spec } };
  const { applications } = await generate(set, {
    clusters: new ClusterList(secrets, settings),
    params: new Params({}, settings),
    controlPlaneNamespace: "argocd",
    read: async () => undefined,
    ...inputs,
  });
  return applications.map(({ metadata }) => metadata.name);
}

test("the cluster with no Secret is yielded only where nothing is selected", async () => {
  expect(await names("{{.name}}", [{ clusters: {} }])).toEqual(["edge", "in-cluster"]);
  const selector = { matchExpressions: [{ key: "env", operator: "NotIn", values: ["dev"] }] };
  expect(await names("{{.name}}", [{ clusters: { selector } }])).toEqual(["edge"]);
});

test("a second Secret for a server does not take the first one's Applications away", async () => {
  const secrets = [secret("a-team", { server: "https://edge.example.com" }), edge];
  const generators = [{ clusters: { selector: { matchLabels: { env: "prod" } } } }];
  expect(await names("{{.name}}", generators, { secrets })).toEqual(["edge"]);
});

test("flatList gathers the clusters, each with its values", async () => {
  const generators = [{ clusters: { flatList: true, values: { tag: "{{.name}}." } } }];
  expect(await names("{{range .clusters}}{{.values.tag}}{{end}}", generators)).toEqual(["edge.in-cluster."]);
});

test("a malformed cluster Secret fails the sets that select it, and no others", async () => {
  const secrets = [edge, secret("bad", { server: "ftp://bad" })];
  await expect(names("{{.name}}", [{ clusters: {} }], { secrets })).rejects.toThrow("Secret bad");
  expect(await names("{{.name}}", [{ clusters: { selector: { matchLabels: { env: "prod" } } } }], { secrets })).toEqual(
    ["edge"],
  );
});

test("the values of a matrix's second generator draw on either generator", async () => {
  const second = { clusters: { values: { outer: "{{.app}}", own: "{{.name}}" } } };
  const generators = [{ matrix: { generators: [list({ app: "web" }), second] } }];
  expect(await names("{{.values.outer}}-{{.values.own}}", generators)).toEqual(["web-edge", "web-in-cluster"]);
});

test("a merge can stand in a matrix", async () => {
  const merge = {
    mergeKeys: ["k"],
    generators: [list({ k: "a", v: "1" }, { k: "b", v: "1" }), list({ k: "b", v: "2" })],
  };
  expect(await names("{{.x}}{{.k}}{{.v}}", [{ matrix: { generators: [list({ x: "x" }), { merge }] } }])).toEqual([
    "xa1",
    "xb2",
  ]);
});

test("a generator's template goes before the set's", async () => {
  const template = { metadata: { name: "own-{{.n}}" }, spec: { project: "", destination: {} } };
  expect(await names("{{.n}}", [{ list: { elements: [{ n: "a" }], template } }, list({ n: "b" })])).toEqual([
    "own-a",
    "b",
  ]);
});

test("a template error names the field, the generator and the parameters", async () => {
  const failing = names("{{.n}}", [list({ n: "a" }, { m: "b" })], {
    spec: { goTemplateOptions: ["missingkey=error"] },
  });
  await expect(failing).rejects.toThrow(/template\.metadata\.name.*generators\[0\]\.list.*\{"m":"b"\}/s);
});

test("a service's stand-in gets values and the selector", async () => {
  const generators = [{ pullRequest: { values: { v: "pr-{{.number}}" } }, selector: { matchLabels: { number: "2" } } }];
  const service = async () => [{ number: "1" }, { number: "2" }];
  expect(await names("{{.values.v}}", generators, { service })).toEqual(["pr-2"]);
});

test("a set in another namespace cannot name an API that is not listed", async () => {
  const gitea = { api: "https://git.example.com", owner: "o", repo: "r", tokenRef: { secretName: "s", key: "k" } };
  await expect(names("x", [{ pullRequest: { gitea } }], { namespace: "team" })).rejects.toThrow("not allowed");
});

test("a decision yields the registered clusters that it names", async () => {
  const inputs = {
    read: async () => ({ kind: "ConfigMap", data: { apiVersion: "x.io/v1", kind: "placements", matchKey: "id" } }),
    list: async () => [{ metadata: { name: "p" }, status: { clusters: [{ id: "edge" }, { id: "unknown" }] } }],
  };
  const generators = [{ clusterDecisionResource: { configMapRef: "c", name: "p" } }];
  expect(await names("{{.id}} {{.server}}", generators, inputs)).toEqual(["edge https://edge.example.com"]);
});

test("a matrix past the limit is refused", async () => {
  const many = list(...Array.from({ length: 300 }, (_, i) => ({ n: String(i) })));
  await expect(names("x", [{ matrix: { generators: [many, many] } }])).rejects.toThrow("generatedParameters");
});

test("flat parameters are printed as Go prints them", () => {
  expect(flatten({ a: [1.5, null], b: { c: 123456789012, d: true } })).toEqual({
    "a.0": "1.5",
    "a.1": "<nil>",
    "b.c": "1.23456789012e+11",
    "b.d": "true",
  });
});

test("a slug is cut between words", () => {
  expect(slug("Feat/Añadir_x.y")).toBe("feat-anadir-x-y");
  expect(slug(`${"a".repeat(45)}/${"b".repeat(10)}`)).toBe("a".repeat(45));
});

test("a directive in templatePatch is refused, not dropped", async () => {
  const spec = { templatePatch: "spec: {destination: {$patch: replace}}" };
  await expect(names("x", [list({ n: "a" })], { spec })).rejects.toThrow("$patch is not implemented");
});

const numbered = (count) => list(...Array.from({ length: count }, (_, i) => ({ i: String(i) })));
const megabyte = "x".repeat(2 ** 20);

test.each([
  ["a large template for many parameters", megabyte, [numbered(300)], "generatedBytes"],
  ["one parameter many times in a text", "{{big}}".repeat(1000), [list({ big: megabyte })], "scriptResultBytes"],
  [
    "a large parameter for many Applications",
    "{{big}}",
    [list(...Array(300).fill({ big: megabyte }))],
    "generatedBytes",
  ],
])("%s is refused", async (_, name, generators, limit) => {
  await expect(names(name, generators, { spec: { goTemplate: false } })).rejects.toThrow(`(${limit})`);
});
