import { describe, expect, test } from "vitest";
import { ClusterList, connectionTo, RepositoryList, SECRET_TYPE_LABEL, Settings } from "./index.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const secret = (type, name, data, { labels, annotations } = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, annotations, labels: { ...labels, [SECRET_TYPE_LABEL]: type } },
  data: Object.fromEntries(
    Object.entries(data).map(([key, value]) => [
      key,
      base64(typeof value === "string" ? value : JSON.stringify(value)),
    ]),
  ),
});

describe("clusters", () => {
  const [LOCAL, EDGE] = ["https://kubernetes.default.svc", "https://edge.example.com"];
  const edge = (data = {}, metadata?) => secret("cluster", "edge", { name: "edge", server: EDGE, ...data }, metadata);
  const list = (secrets, settings = {}) => new ClusterList(secrets, new Settings(settings));
  const connection = (config) => list([edge({ config })]).find({ name: "edge" }).connection;

  test("only the control plane's very address stands for its own connection", () => {
    const at = (server) => list([edge({ server })]).find({ name: "edge" }).connection;
    expect([at(LOCAL), at("kubernetes.default.svc")]).toEqual([undefined, { server: LOCAL }]);
  });

  test("one is found by server or by name, as the same object", () => {
    const annotations = {
      "argocd.argoproj.io/skip-reconcile": "true",
      "kubectl.kubernetes.io/last-applied-configuration": "hunter2",
    };
    const data = { server: `${EDGE}/\n`, namespaces: "a, b", clusterResources: "true", project: "shop" };
    const clusters = list([edge(data, { labels: { env: "prod" }, annotations }), secret("repository", "r", {})]);
    expect(clusters.find({ name: "edge" })).toEqual({
      server: EDGE,
      name: "edge",
      project: "shop",
      connection: { server: EDGE },
      namespaces: ["a", "b"],
      clusterResources: true,
      skipReconcile: true,
      implicit: false,
      labels: { env: "prod" },
      annotations: { "argocd.argoproj.io/skip-reconcile": "true" },
    });
    expect(clusters.find({ server: `${EDGE}/` })).toBe(clusters.find({ name: "edge" }));
    expect(clusters.find({ name: "other" })).toBeUndefined();
    expect(clusters.all().map(({ name }) => name)).toEqual(["edge", "in-cluster"]);
  });

  test("a destination has a server or a name that says one cluster", () => {
    const clusters = list([edge(), secret("cluster", "twin", { name: "edge", server: "https://twin" })]);
    expect(() => clusters.find({})).toThrow("needs a server or a name");
    expect(() => clusters.find({ name: "edge", server: EDGE })).toThrow("has both");
    expect(() => clusters.find({ name: "edge" })).toThrow('several clusters are named "edge"');
    expect(clusters.find({ server: EDGE }).name).toBe("edge");
  });

  test("of two Secrets for a server, the first by name counts in any order", () => {
    const secrets = [edge(), secret("cluster", "a", { name: "first", server: EDGE })];
    for (const order of [secrets, secrets.toReversed()]) expect(list(order).find({ server: EDGE }).name).toBe("first");
  });

  test("the control plane's cluster is there unless it is switched off, and a Secret can describe it", () => {
    const local = edge({ server: LOCAL, namespaces: "a", config: { tlsClientConfig: { insecure: false } } });
    expect(list([]).find({ server: LOCAL })).toMatchObject({ name: "in-cluster", connection: undefined });
    expect(list([local]).find({ name: "in-cluster" })).toMatchObject({ namespaces: ["a"], connection: undefined });
    expect(list([local]).all()).toHaveLength(1);
    expect(list([edge({ name: "in-cluster" })]).find({ name: "in-cluster" }).server).toBe(EDGE);
    const off = list([local], { "cluster.inClusterEnabled": "false" });
    expect([off.find({ server: LOCAL }), off.find({ name: "edge" }), off.all()]).toEqual([undefined, undefined, []]);
  });

  test("a token for the control plane's cluster replaces bowline's identity, and keeps the way there", () => {
    const own = { server: "https://10.0.0.1", ca: "CA", tokenFile: "/token", cert: "CERT", key: "KEY" };
    const clusters = list([edge({ server: LOCAL, config: { bearerToken: "t" } })]);
    expect(connectionTo(clusters.find({ server: LOCAL }), own)).toEqual({ server: own.server, ca: "CA", token: "t" });
    expect(connectionTo(list([]).find({ server: LOCAL }), own)).toBe(own);
    expect(connectionTo(list([edge()]).find({ server: EDGE }), own)).toEqual({ server: EDGE });
  });

  test("config gives each way to log in, in any letter case", () => {
    const tls = { caData: base64("CA"), certData: base64("CERT"), KeyData: base64("KEY"), serverName: "api" };
    expect(connection({ bearerToken: "t", proxyURL: "socks5://proxy:1080", tlsClientConfig: tls })).toEqual({
      server: EDGE,
      token: "t",
      proxyUrl: "socks5://proxy:1080",
      ca: "CA",
      cert: "CERT",
      key: "KEY",
      serverName: "api",
    });
    const basic = { username: "u", password: "p" };
    expect(connection({ ...basic, tlsClientConfig: null, awsAuthConfig: null })).toEqual({ server: EDGE, basic });
    const exec = { command: "login", args: ["a"], env: { A: "b" }, apiVersion: "v1" };
    expect(connection({ bearerToken: "unused", execProviderConfig: exec })).toEqual({ server: EDGE, exec });
  });

  test.each([
    [{ config: '{"bearerToken": hunter2}' }, "config: is not JSON"],
    [{ config: { bearerToken: ["hunter2"] } }, "config: bearerToken: expected string"],
    [{ config: { tlsClientConfig: { keyData: "--hunter2--" } } }, "config: tlsClientConfig.keyData: must be in base64"],
    [{ config: { proxyUrl: "ftp://me:hunter2@proxy" } }, "config: proxyUrl must be"],
    [{ config: { awsAuthConfig: { roleARN: "hunter2" } } }, "config: awsAuthConfig needs a clusterName"],
    [{ clusterResources: "hunter2" }, "clusterResources: must be true or false"],
    [{ server: "" }, "server: must be the address"],
  ])("%j fails its own cluster alone, and quotes no value", (data, message) => {
    const clusters = list([edge(data)]);
    expect(() => clusters.find({ name: "edge" })).toThrow(`Secret edge, ${message}`);
    expect(() => clusters.find({ name: "edge" })).not.toThrow("hunter2");
    expect(clusters.all()).toEqual([clusters.find({ name: "in-cluster" })]);
  });
});

describe("repositories", () => {
  const url = "https://git.example.com/org/shop.git";
  const repository = (name, data) => secret("repository", name, { url, ...data });
  const template = (prefix, data) => secret("repo-creds", `t${prefix.length}`, { url: prefix, ...data });
  const access = (secrets, address = url, project = "shop") => new RepositoryList(secrets).accessFor(address, project);

  test("keys are typed, and secret values are kept as they are", () => {
    const data = { type: "helm\n", password: " p ", sshPrivateKey: "KEY\n", enableOCI: "True", githubAppID: "12" };
    expect(access([repository("a", { ...data, proxy: "" })])).toEqual({
      url,
      type: "helm",
      password: " p ",
      sshPrivateKey: "KEY\n",
      enableOCI: true,
      githubAppID: 12,
    });
  });

  test("a project gets its own Secret, or else a global one, and never another's", () => {
    const [global, own] = [repository("a", { username: "all" }), repository("b", { username: "own", project: "shop" })];
    expect(access([global, own]).username).toBe("own");
    expect(access([global, own], url, "other").username).toBe("all");
    expect(access([own], url, "other")).toBeUndefined();
    const list = new RepositoryList([global, own]);
    expect([list.scopedTo("shop"), list.scopedTo("other")]).toEqual([[url], []]);
  });

  test.each(["git@git.example.com:/srv/", "ssh://git@git.example.com//srv/", "https://me%40corp.com@git.example.com/"])(
    "a template for %s covers what is under it",
    (prefix) => expect(access([template(prefix, { password: "p" })], `${prefix}app.git`).password).toBe("p"),
  );

  test("a template's credentials go to no address that only seems to be under it", () => {
    const shared = [template("https://git.example.com/org", { password: "p" })];
    expect(access(shared, "https://git.example.com/org/../other/shop")).toBeUndefined();
  });

  test("a project's repository cannot lead a template's credentials elsewhere", () => {
    const shared = template("https://git.example.com/org", { password: "p" });
    const own = (data) => access([shared, repository("a", { project: "shop", ...data })]).password;
    expect([own({}), own({ proxy: "http://proxy" }), own({ insecure: "true" })]).toEqual(["p", undefined, undefined]);
    expect(access([shared, repository("a", { insecure: "true" })]).password).toBe("p");
  });

  test("a dependency finds its Secret by name, or on the way in a registry, within what the project permits", () => {
    const charts = repository("a", { url: "registry.example.com/charts", name: "ours", password: "p" });
    const within = (permitted, address) =>
      new RepositoryList([charts]).accessWithin(
        { metadata: { name: "shop" }, spec: { sourceRepos: [permitted] } },
        address,
      );
    for (const address of ["@ours", "alias:ours", "oci://registry.example.com/charts/team/shop"]) {
      expect(within("registry.example.com/charts", address)).toMatchObject({ url: "registry.example.com/charts" });
      expect(within(url, address)).toBeUndefined();
    }
    expect(within("*", "oci://registry.example.com/charts-too/shop")).toBeUndefined();
  });

  test("a dependency's own Secret comes before a template, with or without a final slash", () => {
    const secrets = [
      repository("a", { url: "reg/team", password: "own" }),
      repository("b", { url: "https://host/charts/", password: "own" }),
      template("reg", { password: "all" }),
    ];
    for (const address of ["oci://reg/team/lib", "https://host/charts"])
      expect(
        new RepositoryList(secrets).accessWithin({ metadata: {}, spec: { sourceRepos: ["*"] } }, address).password,
      ).toBe("own");
  });

  test("an address matches in any case and without .git, but not over another transport", () => {
    const secrets = [repository("a", { username: "u" })];
    expect(access(secrets, "https://git.example.com/Org/Shop").username).toBe("u");
    expect(access(secrets, "http://git.example.com/org/shop.git")).toBeUndefined();
    expect(access(secrets, "git@git.example.com:org/shop.git")).toBeUndefined();
  });

  test("the longest template completes a repository that has no credentials", () => {
    const templates = [
      template("https://git.example.com", { username: "host" }),
      template("https://git.example.com/org", { username: "org", proxy: "http://a", insecure: "true" }),
    ];
    expect(access(templates)).toEqual({ url, username: "org", proxy: "http://a" });
    const proxy = "http://b";
    expect(access([...templates, repository("a", { proxy })])).toEqual({ url, username: "org", proxy });
    expect(access([...templates, repository("a", { password: "p" })])).toEqual({ url, password: "p" });
  });

  test.each([
    ["https://git.example.com", "https://git.example.com:8443/a", true],
    ["https://git.example.com", "https://git.example.com.example.org/a", false],
    ["https://git.example.com", "https://git.example.com@example.org/a", false],
    ["https://git.example.com/team-", "https://git.example.com/team-a/b", true],
    ["git@git.example.com", "git@git.example.com:org/a.git", true],
    ["git@git.example.com:org", "ssh://git@git.example.com/org/a", true],
  ])("the template %s covers %s: %s", (prefix, address, covered) => {
    expect(access([template(prefix, { username: "u" })], address) !== undefined).toBe(covered);
  });

  test.each(["insecure", "githubAppID", "type"])("a bad %s fails its own repository alone", (key) => {
    const secrets = [repository("bad", { [key]: "hunter2" }), repository("good", { url: "https://other" })];
    expect(() => access(secrets)).toThrow(`Secret bad, ${key}: must be`);
    expect(() => access(secrets)).not.toThrow("hunter2");
    expect(access(secrets, "https://other")).toEqual({ url: "https://other" });
  });
});

test("globalProjects names projects and their selectors", () => {
  const globalProjects = "- {projectName: base, labelSelector: {matchLabels: {env: prod}}}\n- {projectName: all}";
  expect(new Settings({ globalProjects }).globalProjects).toEqual([
    { projectName: "base", labelSelector: { matchLabels: { env: "prod" } } },
    { projectName: "all", labelSelector: {} },
  ]);
});
