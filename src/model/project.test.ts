import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SEEDED } from "../../test/support/arbitraries.ts";
import { forbidsObject, isExpectedOrphan, projectObjections, serviceAccountFor, withGlobalProjects } from "./index.ts";
import { signaturePolicy } from "./project-signatures.ts";

const ANYWHERE = { server: "*", namespace: "*" };
const OPEN = { sourceRepos: ["*"], destinations: [ANYWHERE] };
const EDGE = { server: "https://edge.example.com", name: "edge" };
const SHOP = "https://git.example.com/org/shop.git";

const project = (spec, name = "shop") => ({ metadata: { name }, spec });
const ref = (kind, name, { group = "", namespace = "web" } = {}) => ({ group, kind, namespace, name });
const application = ({ home = "argocd", namespace = "web", ...spec } = {}) => ({
  metadata: { name: "web", namespace: home },
  spec: { destination: { namespace }, ...spec },
});

const objections = (spec, { urls = [SHOP], cluster = EDGE, scopedRepositories = [], ...rest } = {}) =>
  projectObjections(project({ ...OPEN, ...spec }), {
    application: application(rest),
    sources: urls.map((repoURL) => ({ repoURL })),
    cluster,
    controlPlaneNamespace: "argocd",
    scopedRepositories,
  });
const admits = (spec, given?) => objections(spec, given).length === 0;

describe("sources", () => {
  test.each([
    [[], SHOP, false],
    [["https://git.example.com/ORG/Shop"], SHOP, true],
    [["https://git.example.com/*"], SHOP, false],
    [["https://git.example.com/**"], SHOP, true],
    [["https://git.example.com/org/*.git"], SHOP, true],
    [["*", "!https://git.example.com/org/*"], SHOP, false],
    [["*", `!${SHOP}`], `${SHOP}/`, false],
    [["!https://git.example.com/other"], SHOP, true],
    [[SHOP], "git@git.example.com:org/shop.git", false],
    [["ssh://git@git.example.com/org/*"], "git@git.example.com:org/shop.git", true],
    [["git@git.example.com:org/*"], "ssh://git@git.example.com/org/shop", true],
    [["registry.example.com:5000/*"], "registry.example.com:5000/charts", true],
    [["https://h.test/team/**"], "https://h.test/team/../other/r", false],
    [["https://h.test/team/**"], "https://h.test/team/%2e%2e/other/r", false],
    [["*", "!https://h.test/org/secret"], "https://h.test/org/./secret", false],
    [["https://*.h.test/*"], "https://evil.test#.h.test/x", false],
    [["https://h.test/*/_git/*"], "https://h.test/My%20Project/_git/r", true],
    [["https://h.test//r"], "https://h.test//r", true],
    [["*"], "https://h.test//r", true],
    [["*", "!https://h.test/group/**"], "https://a@h.test:443/group/x", false],
    [["*", "!https://h.test/group/**"], "git@h.test:group/x", true],
    [["*", "!ssh://git@H.test:org/test"], "git@h.test:org/test", false],
    [["*", "!ssh://git@h.test/srv/**"], "ssh://git@h.test//srv/x", false],
    [["*", "!git@h.test:group/**"], "git@h.test:/group/x", false],
    [["*", "!https://*@h.test/**"], "https://h.test/a/b", true],
    [["*", "!https://*@h.test/**"], "https://token@h.test/a/b", false],
    [["*", "!https://org@h.test/**"], "https://h.test/a/b", false],
    [["https://h.test/**"], "https://h.test/api/v4/projects/acme%2Fcharts/packages/helm/stable", true],
    [["https://h.test/**"], "https://h.test/api/v4/projects/acme%2F..%2Fx/packages/helm/stable", false],
  ])("%j admits %s: %s", (sourceRepos, url, expected) => {
    expect(admits({ sourceRepos }, { urls: [url] })).toBe(expected);
  });

  test("each is checked, a hydrator's dry source too, and no password is shown", () => {
    const urls = [SHOP, "https://me:hunter2@git.example.com/a"];
    const sourceHydrator = { drySource: { repoURL: "https://git.example.com/dry" } };
    const found = objections({ sourceRepos: [SHOP] }, { urls, sourceHydrator });
    expect(found).toEqual([
      expect.stringContaining("git.example.com/a is not permitted"),
      'the repository https://git.example.com/dry is not permitted in project "shop"; see its sourceRepos',
    ]);
    expect(found[0]).not.toContain("hunter2");
  });

  test("a scoped repository is permitted unless an exception names it, and is no pattern", () => {
    expect(admits({ sourceRepos: [] }, { scopedRepositories: [SHOP] })).toBe(true);
    expect(admits({ sourceRepos: [`!${SHOP}`] }, { scopedRepositories: [SHOP] })).toBe(false);
    expect(admits({ sourceRepos: [] }, { scopedRepositories: ["**"] })).toBe(false);
  });

  test("an exception wins wherever it stands in the list", () => {
    const patterns = fc.array(fc.constantFrom("*", "**", SHOP, "https://**", "!other"));
    fc.assert(
      fc.property(patterns, patterns, (before, after) => !admits({ sourceRepos: [...before, `!${SHOP}`, ...after] })),
      SEEDED,
    );
  });
});

describe("destinations", () => {
  test.each([
    [[], false],
    [[{ server: "https://*.example.com", namespace: "w*" }], true],
    [[{ name: "ed*", namespace: "web" }], true],
    [[{ server: "*" }], false],
    [[{ server: "*", namespace: "!kube-*" }], true],
    [[ANYWHERE, { server: "*", namespace: "!web" }], false],
    [[ANYWHERE, { server: "https://other", namespace: "!web" }], true],
    [[ANYWHERE, { server: "!https://edge.*", namespace: "*" }], false],
    [[ANYWHERE, { server: "!https://edge.*", namespace: "other" }], true],
    [[ANYWHERE, { name: "!edge", namespace: "other" }], false],
  ])("%j admits web on edge: %s", (destinations, expected) => {
    expect(admits({ destinations })).toBe(expected);
  });

  test("a scoped cluster is permitted to its project, within its own namespaces", () => {
    const on = (cluster) => admits({ destinations: [] }, { cluster: { ...EDGE, ...cluster } });
    expect(on({ project: "shop" })).toBe(true);
    expect(on({ project: "other" })).toBe(false);
    expect(on({ project: "shop", namespaces: ["web"] })).toBe(true);
    expect(on({ project: "shop", namespaces: ["db"] })).toBe(false);
  });

  test("permitOnlyProjectScopedClusters overrides the list", () => {
    const spec = { permitOnlyProjectScopedClusters: true };
    expect(objections(spec)).toEqual([expect.stringContaining("only the clusters scoped to it")]);
    expect(admits(spec, { cluster: { ...EDGE, project: "shop" } })).toBe(true);
  });
});

test("an Application outside the control plane's namespace needs sourceNamespaces", () => {
  const home = "team-a";
  expect(admits({}, { home })).toBe(false);
  expect(admits({ sourceNamespaces: ["/(/", "team-*"] }, { home })).toBe(true);
  expect(admits({ sourceNamespaces: ["/^team-[ab]$/"] }, { home })).toBe(true);
  expect(objections({ sourceNamespaces: ["/(/"] }, { home })[0]).toContain("/(/ is not a regular expression");
});

describe("signatures", () => {
  const url = "https://git.example.com/org/shop.git";
  const policy = (mode, ...urls) => ({ repos: urls.map((url) => ({ url })), gpg: { mode, keys: ["A"] } });
  const integrity = (...policies) => ({ sourceIntegrity: { git: { policies } } });
  const demand = (spec, address = url) => signaturePolicy({ metadata: { name: "shop" }, spec }, address);

  test("are demanded by the one policy that covers a repository, however its address is spelt", () => {
    const spec = integrity(policy("strict", url), policy("head", "https://git.example.com/*", `!${url}`));
    for (const address of [
      url,
      `${url}/`,
      "https://git.example.com/Org/Shop",
      "https://me@git.example.com:443/org/shop",
    ])
      expect(demand(spec, address)).toEqual({ mode: "strict", keys: ["A"] });
    expect(demand(spec, "https://git.example.com/org/bank").mode).toBe("head");
    expect(demand(spec, "https://other.example.com/org/shop")).toBeUndefined();
    for (const address of ["ssh://git@h.test//srv/x.git", "git@h.test:/srv/x.git"])
      expect(demand(integrity(policy("head", "ssh://git@h.test/srv/*")), address).mode).toBe("head");
    expect(demand(integrity(policy("none", "*")))).toBeUndefined();
    expect(demand({ signatureKeys: [{ keyID: "B" }] })).toEqual({ mode: "head", keys: ["B"] });
  });

  test("in doubt refuse", () => {
    for (const path of ["org/./shop", "org/shop/.", "org//shop", "org/sh%6fp", "org/shop/.git", "org/shop?a"])
      expect(() => demand(integrity(policy("head", url)), `https://git.example.com/${path}`)).toThrow(
        "write it plainly",
      );
    expect(() => demand(integrity(policy("none", "*"), policy("head", url)))).toThrow("several");
    expect(() => demand(integrity(policy("Head", url)))).toThrow('mode "Head"');
    expect(() => demand({ signatureKeys: [{ keyID: "B" }], ...integrity() })).toThrow("both");
  });
});

describe("objects", () => {
  const all = [{ group: "*", kind: "*" }];
  const named = (name) => [{ group: "", kind: "Namespace", name }];
  const [map, namespace] = [ref("ConfigMap", "a"), ref("Namespace", "team-a", { namespace: "" })];

  test.each([
    [{}, map, undefined],
    [{ namespaceResourceWhitelist: [] }, map, "namespaceResourceWhitelist"],
    [{ namespaceResourceWhitelist: [{ group: "apps", kind: "*" }] }, map, "namespaceResourceWhitelist"],
    [{ namespaceResourceWhitelist: all, namespaceResourceBlacklist: all }, map, "namespaceResourceBlacklist"],
    [{ destinations: [{ server: "*", namespace: "db" }] }, map, "destinations"],
    [{}, namespace, "clusterResourceWhitelist"],
    [{ clusterResourceWhitelist: named("team-*"), destinations: [] }, namespace, undefined],
    [{ clusterResourceWhitelist: named("{team-a,b}") }, namespace, "clusterResourceWhitelist"],
    [{ clusterResourceWhitelist: all, clusterResourceBlacklist: named("kube-*") }, namespace, undefined],
    [
      { clusterResourceWhitelist: all, clusterResourceBlacklist: named("[^k]*") },
      namespace,
      "clusterResourceBlacklist",
    ],
  ])("%j forbids %j by %s", (spec, object, list) => {
    const reason = forbidsObject(project({ ...OPEN, ...spec }), EDGE, object);
    expect(reason?.split('is not permitted in project "shop"; see its ')[1] ?? reason).toBe(list);
  });

  test.each([
    [ref("ServiceAccount", "default"), true],
    [ref("ConfigMap", "kube-root-ca.crt"), true],
    [ref("Service", "kubernetes", { namespace: "default" }), true],
    [ref("Service", "kubernetes"), false],
    [ref("Secret", "a.example.com"), true],
    [ref("Secret", "a.example.com", { group: "other" }), false],
    [ref("Job", "a", { group: "batch" }), true],
    [ref("ResourceQuota", "a"), true],
    [map, false],
  ])("%j is an expected orphan: %s", (object, expected) => {
    const spec = {
      namespaceResourceBlacklist: [{ group: "", kind: "ResourceQuota" }],
      orphanedResources: { ignore: [{ kind: "Secret", name: "*.example.com" }, { group: "batch" }] },
    };
    expect(isExpectedOrphan(project(spec), object)).toBe(expected);
  });
});

describe("service accounts", () => {
  const entry = (namespace, defaultServiceAccount) => ({ server: "https://edge.*", namespace, defaultServiceAccount });
  const account = (entries, given?) =>
    serviceAccountFor(project({ destinationServiceAccounts: entries }), application(given), EDGE);

  test("the first entry that matches counts", () => {
    expect(account([entry("db", "a"), entry("w*", "b"), entry("web", "c")])).toBe("system:serviceaccount:web:b");
    expect(account([entry("*", "ops:deployer")])).toBe("system:serviceaccount:ops:deployer");
    expect(account([entry("*", "a")], { namespace: "" })).toBe("system:serviceaccount:argocd:a");
    expect(account([entry("db", "a")])).toBeUndefined();
  });

  test.each([entry("*", ""), entry("*", "a*"), entry("*", "a:b:c"), entry("[", "a")])("%j is refused", (bad) => {
    expect(() => account([bad, entry("*", "admin")])).toThrow('project "shop", destinationServiceAccounts[0].');
  });
});

test("a global project adds to the lists, and changes nothing else", () => {
  const own = project({ sourceRepos: ["a"] });
  const global = project({ sourceRepos: ["b"], sourceNamespaces: ["*"], namespaceResourceWhitelist: [] }, "global");
  expect(withGlobalProjects(own, [global, own])).toEqual(project({ sourceRepos: ["a", "b"] }));
  expect(own.spec.sourceRepos).toEqual(["a"]);
});
