import { join } from "node:path";
import { expect, test } from "vitest";
import { sourceServer, tempFolder, writeFiles } from "../../../test/support/git.ts";
import { chartYaml, configMap, project, renderer, valuesIn } from "../../../test/support/render.ts";
import { remoteBaseOf } from "./remotes.ts";

const patch = (value) => `- {op: replace, path: /data/v, value: "${value}"}`;
const generator = (path) => ({
  apiVersion: "builtin",
  kind: "ConfigMapGenerator",
  metadata: { name: "g" },
  files: [path],
});
const transformer = (path) =>
  `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: ${path}, target: {name: plugged}}`;

test("a commit to any file that a build reads shows", async () => {
  const files = (v) => ({
    "base/a.yaml": configMap("resource", v),
    "base/text.txt": v,
    "base/vars.env": `v=${v}`,
    "overlay/patch.yaml": patch(v),
    "overlay/plugged.yaml": patch(v),
    "component/a.yaml": configMap("component", v),
  });
  const { repo, render } = await project({
    "base/Kustomization": `resources: [a.yaml, b.yaml]
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator: [{name: file, files: [v=text.txt]}, {name: env, envs: [vars.env]}]`,
    "base/b.yaml": `${configMap("patched")}---\n${configMap("plugged")}`,
    "component/kustomization.yml": "{kind: Component, resources: [a.yaml]}",
    "plugins/kustomization.yaml": "resources: [t.yaml]",
    "plugins/t.yaml": transformer("plugged.yaml"),
    linked: { link: "base" },
    "overlay/kustomization.yaml": `Resources: [../linked]
transformers: [../plugins]
patches: [{path: patch.yaml, target: {name: patched}}]`,
  });
  for (const v of ["one", "two"]) {
    repo.commit(files(v));
    const kustomize = { components: ["../component", "../absent"], ignoreMissingComponents: true };
    const values = valuesIn(await render({ path: "overlay", kustomize }));
    expect(values).toEqual({ resource: v, file: v, env: v, patched: v, plugged: v, component: v });
  }
  const globbed = await render({ path: "overlay", kustomize: { components: ["../comp*"] } });
  expect(valuesIn(globbed).component).toBe("two");
});

test("a file that the closure misses is found in the whole tree, which then is the key", async () => {
  const { repo, render } = await project({
    "kustomization.yaml": "{resources: [a.yaml], transformers: [plugins]}",
    "a.yaml": configMap("plugged"),
    "plugins/t.yaml": transformer("a.yaml"),
    "plugins/kustomization.yaml": `resources: [t.yaml]
patches: [{target: {name: t}, patch: '[{"op": "replace", "path": "/path", "value": "hidden.yaml"}]'}]`,
    "unrelated/out": { link: tempFolder() },
  });
  for (const v of ["one", "two"]) {
    repo.commit({ "hidden.yaml": patch(v) });
    expect(valuesIn(await render({}))).toEqual({ plugged: v });
  }
});

test("remote bases, files and charts are fetched, and kept for offline use", async () => {
  const server = await sourceServer();
  const base = server.repository("org/base", {
    "overlay/kustomization.yaml": "resources: [../base]",
    "base/kustomization.yaml": "resources: [a.yaml]",
    "base/a.yaml": configMap("base", "tagged"),
  });
  base.git("tag", "v1");
  base.commit({ "base/a.yaml": configMap("base", "later") });
  writeFiles(server.root, { "install.yaml": configMap("file"), "get/latest": configMap("bare") });
  const template = configMap("chart", "{{ .Values.tier }} {{ .Capabilities.KubeVersion.Minor }}");
  const charts = await server.publish({ "Chart.yaml": chartYaml("shop"), "templates/a.yaml": template }, "1.0.0");
  const { render, checkouts } = await project({
    "app/values.yaml": "tier: gold",
    "app/kustomization.yaml": JSON.stringify({
      resources: [`${base.url}//overlay?ref=v1`, `${server.url}/install.yaml`, `${server.url}/get/latest`],
      helmCharts: [{ name: "shop", repo: charts, version: "1.0.0", releaseName: "shop", valuesFile: "values.yaml" }],
    }),
  });
  const source = { path: "app", kustomize: { kubeVersion: "1.31.0" } };
  const settings = { kustomizeBuildOptions: "--enable-helm" };
  const expected = { base: "tagged", file: "1", bare: "1", chart: "gold 31" };
  expect(valuesIn(await render(source, { settings }))).toEqual(expected);
  await expect(render(source)).rejects.toThrow("helmCharts needs --enable-helm");
  await server.stop();
  expect(valuesIn(await renderer({ checkouts, offline: true })(source, { settings, hard: true }))).toEqual(expected);
});

test.each([
  ["github.com/org/repo/deploy/base?ref=v1", "https://github.com/org/repo", "deploy/base", "v1"],
  [
    "https://example.com/group/sub/repo.git/base?version=v2&timeout=9",
    "https://example.com/group/sub/repo.git",
    "base",
    "v2",
  ],
  ["git::https://example.com/a/b/c//base", "https://example.com/a/b/c", "base", ""],
  ["git@example.com:org/repo.git//base", "git@example.com:org/repo.git", "base", ""],
  ["ssh://git@example.com:2222/org/repo", "ssh://git@example.com:2222/org/repo", "", ""],
  ["https://example.com/org/team/_git/repo/base", "https://example.com/org/team/_git/repo", "base", ""],
])("%s is a remote base", (reference, url, path, ref) => {
  expect(remoteBaseOf(reference)).toEqual({ url, path, ref });
});

test("build options cannot make Kustomize write a file", async () => {
  const { render } = await project({ "a.yaml": configMap("a"), "kustomization.yaml": "resources: [a.yaml]" });
  const under = (kustomizeBuildOptions) => render({}, { settings: { kustomizeBuildOptions } });
  for (const flag of ["--output ", "--output=", "-o ", "-o"])
    await expect(under(flag + join(tempFolder(), "out")), flag).rejects.toMatchObject({ kind: "refused" });
  expect(await under("--helm-command nothing --load_restrictor LoadRestrictionsNone")).toEqual(await under(""));
});

test("inline YAML may climb within the repository, if there are no load restrictions", async () => {
  const inline =
    "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\ntarget: {name: a}\npath: ../../p.yaml";
  const { render } = await project({
    "a.yaml": configMap("a"),
    "p.yaml": "- {op: replace, path: /data/v, value: patched}",
    "envs/prod/kustomization.yaml": JSON.stringify({ resources: ["../../a.yaml"], transformers: [inline] }),
  });
  const settings = { kustomizeBuildOptions: "--load-restrictor LoadRestrictionsNone" };
  expect(valuesIn(await render({ path: "envs/prod" }, { settings }))).toEqual({ a: "patched" });
});

test("nothing outside the repository is read, even with no load restrictions", async () => {
  const outside = tempFolder({ "a.yaml": configMap("outside"), "kustomization.yaml": "resources: [a.yaml]" });
  const climbing = `${"../".repeat(20)}${outside}`;
  const { repo, render } = await project({ out: { link: outside } });
  const settings = { kustomizeBuildOptions: "--load-restrictor LoadRestrictionsNone --enable-helm" };
  for (const kustomization of [
    { resources: [climbing] },
    { RESOURCES: [climbing] },
    { resources: ["out"] },
    { resources: [`file://${outside}//.`] },
    { configMapGenerator: [{ name: "copy", files: [join(outside, "a.yaml")] }] },
    { transformers: [transformer(join(outside, "a.yaml"))] },
    {
      generators: [
        JSON.stringify({ apiVersion: "builtin", kind: "List", items: [generator(join(outside, "a.yaml"))] }),
      ],
    },
    { helmGlobals: { chartHome: outside }, helmCharts: [{ name: "a" }] },
    { helmCharts: [{ name: climbing }] },
  ]) {
    repo.write({ "kustomization.yaml": JSON.stringify(kustomization) });
    await expect(render({}, { settings }), JSON.stringify(kustomization)).rejects.toMatchObject({ kind: "refused" });
  }

  const patch = JSON.stringify([{ op: "replace", path: "/files/0", value: join(outside, "a.yaml") }]);
  repo.write({
    "plugins/kustomization.yaml": JSON.stringify({
      resources: ["g.yaml"],
      patches: [{ patch, target: { name: "g" } }],
    }),
    "plugins/g.yaml": JSON.stringify(generator("plugins/g.yaml")),
  });
  for (const kustomization of [{ generators: ["plugins"] }, { patchesStrategicMerge: [`a: b/${climbing}/a.yaml`] }]) {
    repo.write({ "kustomization.yaml": JSON.stringify(kustomization) });
    await expect(render({}, { settings }), JSON.stringify(kustomization)).rejects.toThrow("is not in or below");
  }
});

test.each([
  ["resources: [nope.yaml]", /^app\/kustomization.yaml: nope.yaml does not exist$/],
  [`resources: [${"/".repeat(9000)}]`, /^app\/kustomization.yaml: .*\(addressBytes\)$/],
  ["resources: [a", /^app\/kustomization.yaml:1: /],
  ["resources: [kindless.yaml]", /^app\/kindless.yaml:\d+: /],
  [
    "resources: [secret.yaml, ./secret.yaml]",
    /^app: '.\/secret.yaml': may not add resource with an already registered id: \S+$/,
  ],
  ["secretGenerator: [{name: a, literals: [a=canary1, canary2]}]", /invalid literal source, expected key=value$/],
  ["{resources: [secret.yaml], patches: [{patch: 'stringData: {p: canary1}'}]}", /unable to parse .* an inline patch$/],
  [
    "generators: ['{apiVersion: viaduct.ai/v1, kind: ksops}']",
    /ksops is a Kustomize plugin, which needs --enable-alpha-plugins/,
  ],
])("an error names the place and no secret (%#)", async (kustomization, message) => {
  const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {p: canary1}";
  const { render } = await project({
    "app/kustomization.yaml": kustomization,
    "app/secret.yaml": secret,
    "app/kindless.yaml": secret.replace("kind", "knid"),
  });
  const error = await render({ path: "app" }).catch((error) => error);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("canary");
});
