import { gunzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { basic, sourceServer, tempFolder, writeFiles } from "../../../test/support/git.ts";
import { LAYER, registry, tarball } from "../../../test/support/registry.ts";
import { chartYaml, emptyCache, openRepositories, trustsNothing } from "../../../test/support/render.ts";
import { ownHelmRepository, ownRegistryLogin } from "../helm/own-logins.ts";

async function remote(intercept?) {
  await emptyCache();
  const images = await registry(intercept);
  const access = { ...images.login, insecureOCIForceHttp: true };
  const open = (options = {}) => openRepositories({ trusted: trustsNothing, ...options });
  const repositories = open();
  const at = (revision, { from = repositories, ...options } = {}) =>
    from.snapshot(`oci://${images.plainHost}/shop`, { revision }, { access, ...options });
  return { images, access, open, repositories, at };
}

const textOf = async ({ tree }, path = "v") => String(await (await tree.find(path)).node.read());

test("an artifact is found by a tag, a digest or a range, and a tag may move", async () => {
  const { images, at } = await remote();
  const digests = {};
  for (const tag of ["1.0.0", "1.2.0", "2.0.0-rc1", "2.x", "latest"])
    digests[tag] = await images.pushFiles("shop", tag, { v: tag });
  const wanted = {
    "1.0.0": "1.0.0",
    "^1": "1.2.0",
    ">=2.0.0-0": "2.0.0-rc1",
    "2.x": "2.x",
    "": "latest",
    [digests["1.0.0"]]: "1.0.0",
  };
  for (const [revision, tag] of Object.entries(wanted)) {
    const snapshot = await at(revision);
    expect([snapshot.revision, await textOf(snapshot)]).toEqual([digests[tag], tag]);
  }
  await images.pushFiles("shop", "latest", { v: "moved" });
  expect(await textOf(await at("latest"))).toBe("latest");
  expect(await textOf(await at("latest", { resolvedSince: Date.now() }))).toBe("moved");
  await expect(at("nope")).rejects.toThrow('has no tag "nope"');
  await expect(at("3.x")).rejects.toThrow('no tag matches "3.x"');
  await expect(at("../../other/manifests/1")).rejects.toThrow("is not a tag");
});

test("many ask at the cost of one, and no cache serves other credentials", async () => {
  const { images, access, open, at } = await remote();
  const digest = await images.pushFiles("shop", "1.0.0", { v: "1" });
  images.requests.length = 0;
  await Promise.all(Array.from({ length: 20 }, () => at("1.x")));
  expect(images.requests.map((line) => /token|tags|manifests|blobs/.exec(line)[0]).join(" ")).toBe(
    "tags token tags manifests manifests blobs",
  );
  for (const revision of ["1.x", digest]) {
    expect((await at(revision, { from: open({ offline: true }) })).revision).toBe(digest);
    const other = { access: { ...access, password: "guess" } };
    await expect(at(revision, other)).rejects.toThrow("the registry refuses the credentials");
    await expect(at(revision, { ...other, from: open({ offline: true }) })).rejects.toThrow("is not in the cache");
  }
});

test("tags come in pages, and the storage that has a layer gets no credentials, even if it asks", async () => {
  const storage = await sourceServer(
    (request, response) =>
      request.url === "/asks" &&
      response.writeHead(401, { "www-authenticate": `Bearer realm="${storage.url}/token"` }).end(),
  );
  let target = "";
  const { images, at } = await remote(({ method, url }, response) => {
    if (url.includes("tags/list?n="))
      return response.writeHead(200, { link: '</v2/shop/tags/list?last=0>; rel="next"' }).end('{"tags": ["1.0.0"]}');
    return (
      method === "GET" && url.includes("/blobs/") && response.writeHead(307, { location: storage.url + target }).end()
    );
  });
  const archive = await tarball({ v: "stored" });
  writeFiles(storage.root, { layer: archive });
  await images.push("shop", "1.1.0", [[LAYER, archive]]);
  target = "/asks";
  await expect(at("1.x")).rejects.toThrow("refuses the credentials");
  target = "/layer";
  expect(await textOf(await at("1.x"))).toBe("stored");
  expect([storage.requests, [...storage.authorizations]]).toEqual([["/asks", "/layer"], [undefined]]);
});

test("an artifact needs one archive of an allowed type, with no path that leads out", async () => {
  const { images, at } = await remote();
  const archive = await tarball({ v: "1" });
  const cases = [
    [
      [
        [LAYER, archive],
        [LAYER, await tarball({ v: "2" })],
      ],
      "has 2 layers that are archives",
    ],
    [[["application/vnd.cncf.flux.content.v1.tar+gzip", archive]], "allow it in reposerver.oci.layer.media.types"],
    [[[LAYER, await tarball({ v: { link: "../../outside" } })]], "leads out of the archive"],
    [[[LAYER, gunzipSync(archive).subarray(0, -1024)]], "it is cut short"],
    [[[LAYER, Buffer.from("no archive")]], "cannot be unpacked"],
  ];
  for (const [layers, message] of cases)
    await expect(at(await images.push("shop", "bad", layers))).rejects.toThrow(message);
  expect(
    await textOf(
      await at(
        await images.push("shop", "good", [
          ["text/plain", Buffer.from("notes")],
          [LAYER, archive],
        ]),
      ),
    ),
  ).toBe("1");
});

test("a chart is an artifact too, and an index may place it in a registry", async () => {
  const { images, access, repositories } = await remote();
  await images.pushChart({ "Chart.yaml": chartYaml("shop") }, "1.0.0");
  const url = `oci://${images.plainHost}/charts/shop`;
  expect(await textOf(await repositories.snapshot(url, { revision: "1.0.0" }, { access }), "Chart.yaml")).toContain(
    "name: shop",
  );
  const server = await sourceServer();
  writeFiles(server.root, {
    "index.yaml": JSON.stringify({ entries: { shop: [{ version: "1.0.0", urls: [`${url}:1.0.0`] }] } }),
  });
  const ask = (passCredentials) =>
    repositories.packages.chart(server.url, { name: "shop", version: "*", passCredentials }, { access });
  expect((await ask(true)).version).toBe("1.0.0");
  await expect(ask(false)).rejects.toMatchObject({ kind: "unavailable" });
});

test("with no server, the user's own logins count", async () => {
  await emptyCache();
  const auth = basic({ username: "user", password: "a:b" }).slice("Basic ".length);
  const home = tempFolder({
    "registry/config.json": JSON.stringify({ auths: { "one.example.com": { auth } } }),
    "config.json": JSON.stringify({ auths: { "https://index.docker.io/v1/": {} }, credsStore: "test" }),
    "docker-credential-test": `#!/bin/sh\necho "{\\"Username\\": \\"$(cat)\\", \\"Secret\\": \\"kept\\"}"`,
    "repositories.yaml": "repositories: [{name: ours, url: 'https://charts.example.com/', password: p}]",
  });
  for (const name of ["HELM_CONFIG_HOME", "DOCKER_CONFIG"]) vi.stubEnv(name, home);
  vi.stubEnv("PATH", `${home}:${process.env.PATH}`);
  expect(await ownRegistryLogin("one.example.com")).toEqual({ username: "user", password: "a:b" });
  expect(await ownRegistryLogin("registry-1.docker.io")).toEqual({
    username: "https://index.docker.io/v1/",
    password: "kept",
  });
  expect(await ownRegistryLogin("two.example.com")).toBeUndefined();
  expect((await ownHelmRepository("https://charts.example.com")).password).toBe("p");
  expect(await openRepositories().packages.addressOf("ours")).toBe("https://charts.example.com/");
  await expect(openRepositories({ trusted: trustsNothing }).packages.addressOf("ours")).rejects.toThrow(
    "no Helm repository",
  );
});
