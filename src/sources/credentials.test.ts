import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { basic, onlyFor, sourceServer, tempFolder } from "../../test/support/git.ts";
import { certificate } from "../../test/support/proxy.ts";
import { chartYaml, emptyCache, openRepositories, trustsNothing } from "../../test/support/render.ts";

const alice = { username: "alice", password: "correct horse" };
const mallory = { username: "alice", password: "wrong-guess" };
const main = { revision: "main" };
const open = (options = {}) => openRepositories({ trusted: trustsNothing, ...options });

async function remote(intercept = onlyFor(basic(alice))) {
  const cache = await emptyCache();
  const server = await sourceServer(intercept);
  const repo = server.repository("shop", { file: "private" });
  return { cache, server, repo, head: repo.git("rev-parse", "HEAD") };
}

describe("a private Git repository", () => {
  test.each([
    [alice, basic(alice)],
    [{ password: "token\n" }, basic({ username: "x-access-token", password: "token" })],
    [{ ...alice, bearerToken: "abc" }, "Bearer abc"],
    [{ ...alice, bearerToken: "abc", forceHttpBasicAuth: true }, basic(alice)],
  ])("is read with %j", async (access, header) => {
    const { repo, head } = await remote(onlyFor(header));
    expect((await open().snapshot(repo.url, main, { access })).revision).toBe(head);
  });

  test("is served from no cache to other credentials, or to none", async () => {
    const { repo, head } = await remote();
    const repositories = open();
    await repositories.snapshot(repo.url, main, { access: alice });
    for (const revision of ["main", head, head.slice(0, 8)]) {
      const ask = (from, access) => from.snapshot(repo.url, { revision }, { access });
      expect((await ask(open({ offline: true }), alice)).revision).toBe(head);
      await expect(ask(repositories, mallory)).rejects.toThrow(`${repo.url}: the server refuses the credentials`);
      await expect(ask(repositories, undefined)).rejects.toThrow("the server asks for credentials");
      await expect(ask(open({ offline: true }), undefined)).rejects.toThrow("is not in the cache");
    }
  });

  test("does not lend a file to a repository that only names its id", async () => {
    const { repo } = await remote();
    const repositories = open();
    const { tree } = await repositories.snapshot(repo.url, main, { access: alice });
    const { node } = await tree.find("file");
    await node.read();
    const other = (await sourceServer()).repository("other");
    const input = Buffer.concat([Buffer.from("00160000 file\0"), Buffer.from(node.id, "hex")]);
    const root = execFileSync("git", ["hash-object", "-wt", "tree", "--literally", "--stdin"], {
      cwd: other.dir,
      input,
    });
    other.git("update-ref", "HEAD", other.git("commit-tree", "-m", "odd", root.toString().trim()));
    await expect((await repositories.snapshot(other.url, main)).tree.find("file")).rejects.toThrow("submodule");
  });

  test("leaves its credentials on no command line, disk or message", async () => {
    const guard = onlyFor(basic(alice));
    const { cache, server, repo } = await remote((request, response) =>
      request.url.startsWith("/echo")
        ? response
            .writeHead(403, { "content-type": "text/plain" })
            .end(`${request.headers.authorization} is ${alice.password}`)
        : guard(request, response),
    );
    const wrapper = join(tempFolder({ git: `#!/bin/sh\necho "$@" >>"${cache}/commands"\nexec git "$@"` }), "git");
    chmodSync(wrapper, 0o755);
    vi.stubEnv("BOWLINE_GIT", wrapper);
    await open().snapshot(repo.url, main, { access: alice });
    const { message } = await open()
      .snapshot(`${server.url}/echo`, main, { access: alice })
      .catch((error) => error);
    expect(message).toMatch(/Basic \++ is \++$/);
    const files = readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
    expect(written).toContain("ls-remote");
    for (const secret of [alice.password, basic(alice).slice("Basic ".length)]) expect(written).not.toContain(secret);
  });

  test("keeps its credentials after a redirect on its host, and only there", async () => {
    const elsewhere = await sourceServer();
    const moved = elsewhere.repository("shop");
    const guard = onlyFor(basic(alice));
    const { server, head } = await remote((request, response) => {
      const [, name, rest] = /^\/(\w+)(.*)/.exec(request.url);
      const target = { renamed: "/shop", moved: moved.url, loop: "/loop", local: `file://${moved.dir}` }[name];
      return guard(request, response) || (target && response.writeHead(301, { location: target + rest }).end());
    });
    const at = async (name) => (await open().snapshot(`${server.url}/${name}`, main, { access: alice })).revision;
    expect(await at("renamed")).toBe(head);
    expect(await at("moved")).toBe(moved.git("rev-parse", "HEAD"));
    expect(elsewhere.authorizations).toEqual(new Set([undefined]));
    await expect(at("loop")).rejects.toThrow("past the limit of 10 redirects");
    await expect(at("local")).rejects.toThrow("redirects, but not to a repository");
  });

  test.each([
    ["shop", { tlsClientCertData: "cert" }, "invalid", "must both be set"],
    ["shop", { tlsClientCertData: "cert", tlsClientCertKey: "key" }, "invalid", "not a certificate and its key"],
    ["shop", { proxy: "proxy:3128" }, "invalid", "proxy must be"],
    ["shop", { githubAppPrivateKey: "key" }, "invalid", "no githubAppID"],
    ["shop", { bearerToken: "a\r\nHost: b" }, "invalid", "bearerToken"],
    ["team/%2E./shop", alice, "refused", '".."'],
  ])("at %s with %j fails as %s, before any request", async (path, access, kind, text) => {
    const { server } = await remote();
    const failure = { kind, message: expect.stringContaining(text) };
    const url = `${server.url}/${path}`;
    await expect(open().snapshot(url, main, { access })).rejects.toMatchObject(failure);
    await expect(open().packages.chart(url, { name: "shop", version: "*" }, { access })).rejects.toMatchObject(failure);
    expect(server.requests).toEqual([]);
  });
});

describe("a private Helm repository", () => {
  const chart = { "Chart.yaml": chartYaml("shop") };

  test("is served from no cache to other credentials, or to none", async () => {
    const url = await (await remote()).server.publish(chart, "1.0.0");
    const repositories = open();
    for (const version of ["1.0.0", "1.x"]) {
      const ask = (from, access) => from.packages.chart(url, { name: "shop", version }, { access });
      expect((await ask(repositories, alice)).version).toBe("1.0.0");
      expect((await ask(open({ offline: true }), alice)).version).toBe("1.0.0");
      for (const access of [mallory, undefined]) {
        await expect(ask(repositories, access)).rejects.toThrow("answered 401");
        await expect(ask(open({ offline: true }), access)).rejects.toThrow("is not in the cache");
      }
    }
  });

  test("is read with no server by the options of helm repo add", async () => {
    const charts = await (await remote()).server.publish(chart, "1.0.0");
    const [own, client] = await Promise.all(["server", "client"].map(certificate));
    const { url, root } = await sourceServer(undefined, { ...own, ca: client.cert, requestCert: true });
    const other = await sourceServer(onlyFor(basic(alice)), own);
    const archive = await fetch(`${charts}/shop-1.0.0.tgz`, { headers: { authorization: basic(alice) } });
    writeFileSync(join(other.root, "shop.tgz"), Buffer.from(await archive.arrayBuffer()));
    const entries = { shop: [{ version: "1.0.0", urls: [`${other.url}/shop.tgz`] }] };
    writeFileSync(join(root, "index.yaml"), JSON.stringify({ entries }));
    const home = tempFolder({ ca: own.cert, ...client });
    vi.stubEnv("HELM_REPOSITORY_CONFIG", join(home, "repositories.yaml"));
    const files = { caFile: `${home}/ca`, certFile: `${home}/cert`, keyFile: `${home}/key` };
    const ask = async (changes) => {
      const entry = { name: "ours", url, ...alice, ...files, pass_credentials_all: true, ...changes };
      writeFileSync(join(home, "repositories.yaml"), JSON.stringify({ repositories: [entry] }));
      return (await openRepositories().packages.chart(url, { name: "shop", version: "*" })).version;
    };
    expect([await ask({}), await ask({ caFile: "", insecure_skip_tls_verify: true })]).toEqual(["1.0.0", "1.0.0"]);
    await expect(ask({ caFile: "" })).rejects.toThrow("self-signed certificate");
    await expect(ask({ certFile: "", keyFile: "" })).rejects.toThrow(`${url}/index.yaml`);
    await expect(ask({ pass_credentials_all: false })).rejects.toThrow("shop.tgz: the server answered 401");
    await expect(ask({ keyFile: `${home}/gone` })).rejects.toThrow('gone (ENOENT), its keyFile from "helm repo add"');
  });

  test("passes its credentials to a chart's host only when told to", async () => {
    const url = await (await remote()).server.publish(chart, "1.0.0");
    const { server } = await remote();
    const entries = { shop: [{ version: "1.0.0", urls: [`${url}/shop-1.0.0.tgz`] }] };
    writeFileSync(join(server.root, "index.yaml"), JSON.stringify({ entries }));
    const repositories = open();
    const ask = (passCredentials) =>
      repositories.packages.chart(server.url, { name: "shop", version: "1.0.0", passCredentials }, { access: alice });
    expect((await ask(true)).version).toBe("1.0.0");
    await expect(ask(false)).rejects.toThrow(`${url}/shop-1.0.0.tgz: the server answered 401`);
  });
});

describe("a repository with TLS", () => {
  test.each([
    ["a server, with a Secret", { trusted: trustsNothing }, { ...alice, insecure: true }],
    ["a server, with none", { trusted: trustsNothing }, undefined],
    ["a user", { trusted: undefined }, undefined],
  ])("cannot redirect the Git of %s to an address without", async (_, options, access) => {
    const { server: plain } = await remote();
    const tls = await certificate("server");
    const redirect = ({ url }, response) => response.writeHead(302, { location: plain.url + url }).end();
    const { url } = await sourceServer(redirect, tls);
    // Git has to trust the server with no setting of bowline's, as any of those keeps it from following redirects.
    const ca = join(tempFolder({ ca: tls.cert }), "ca");
    const wrapper = join(tempFolder({ git: `#!/bin/sh\nGIT_SSL_CAINFO=${ca} exec git "$@"` }), "git");
    vi.stubEnv("BOWLINE_GIT", wrapper);
    await expect(open(options).snapshot(`${url}/shop`, main, { access })).rejects.toMatchObject({
      kind: "refused",
      message: `${url}/shop: redirected to an address that is not https`,
    });
    expect(plain.requests).toEqual([]);
  });

  test("passes no credentials to a chart's address without", async () => {
    const { server: plain } = await remote();
    const { url, root } = await sourceServer(undefined, await certificate("server"));
    const entries = { shop: [{ version: "1.0.0", urls: [`${plain.url}/shop-1.0.0.tgz`] }] };
    writeFileSync(join(root, "index.yaml"), JSON.stringify({ entries }));
    const wanted = { name: "shop", version: "1.0.0", passCredentials: true };
    const chart = open().packages.chart(url, wanted, { access: { ...alice, insecure: true } });
    await expect(chart).rejects.toThrow("is not https, and so gets no credentials");
    expect(plain.requests).toEqual([]);
  });
});
