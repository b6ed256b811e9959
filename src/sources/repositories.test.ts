import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { gitRepository, sourceServer, tempFolder } from "../../test/support/git.ts";
import { chartYaml, emptyCache, openRepositories as open, REPO_URL, trustsNothing } from "../../test/support/render.ts";
import { findCheckouts, listAll } from "./index.ts";

const now = () => ({ resolvedSince: Date.now() });
const textAt = async ({ tree }, path) => (await (await tree.find(path)).node?.read())?.toString();

async function remote(files = { file: "one" }) {
  const cache = await emptyCache();
  const server = await sourceServer();
  const repo = server.repository("shop", files);
  const at = (revision, repositories = open(), freshness = now()) =>
    repositories.snapshot(repo.url, { revision }, freshness);
  return { cache, server, repo, at };
}

describe("a remote Git repository", () => {
  test("resolves every form of revision to a commit", async () => {
    const { repo } = await remote();
    const tagged = (...tag) => [repo.commit(), repo.git("tag", ...tag)][0];
    const [old, partial, annotated] = [tagged("v1.4.7"), tagged("v1.4"), tagged("v1.10.0", "-a", "-m", "release")];
    const [candidate, prefixed] = [tagged("v1.11.0-rc.1"), tagged("web/v1.2.0")];
    repo.git("branch", "release/old", old);
    const pull = repo.git("commit-tree", "-m", "proposed", "HEAD^{tree}");
    repo.git("update-ref", "refs/pull/1/head", pull);
    const head = repo.commit();
    const repositories = open();
    const cases = [
      ["", head],
      ["HEAD", head],
      ["release/old", old],
      ["refs/tags/v1.4.7", old],
      ["v1.4", partial],
      ["v1.10.0", annotated],
      ["1.*", annotated],
      [">=1.0.0-0 <2.0.0-0", candidate],
      [old, old],
      [old.slice(0, 8), old],
      ["refs/pull/1/head", pull],
      ["v1.*", prefixed, "web/"],
      ["v1.2.0", prefixed, "web/"],
    ];
    for (const [revision, commit, tagPrefix] of cases) {
      expect((await repositories.snapshot(repo.url, { revision, tagPrefix })).revision, revision).toBe(commit);
    }
  });

  test("says what is wrong with a revision or an address", async () => {
    const { repo, server, at } = await remote();
    repo.git("tag", "stable");
    repo.git("branch", "stable", repo.commit());
    await expect(at("stable")).rejects.toThrow('"stable" is both a branch and a tag');
    await expect(at("nope")).rejects.toThrow(`no branch, tag or commit is named "nope" in ${repo.url}`);
    await expect(at("a".repeat(40))).rejects.toThrow("no branch, tag or commit is named");
    await expect(at("9.x")).rejects.toThrow('no tag matches "9.x"');
    await expect(at("--all")).rejects.toThrow("starts with a dash");
    await expect(open().snapshot(repo.url.replace("//", "//me:hunter2@"), { revision: "" })).rejects.toMatchObject({
      kind: "unsupported",
      message: expect.not.stringContaining("hunter2"),
    });
    await server.stop();
    await expect(at("main")).rejects.toMatchObject({ kind: "unavailable", message: expect.stringContaining(repo.url) });
  });

  test("is asked once for all who ask together, and again only for a later time", async () => {
    const { repo, server, at } = await remote();
    const repositories = open();
    await at("main", repositories);
    const head = repo.commit({ file: "two" });
    expect(await textAt(await at("main", repositories, {}), "file")).toBe("one");
    server.requests.length = 0;
    const freshness = now();
    const all = await Promise.all(Array.from({ length: 50 }, () => at("main", repositories, freshness)));
    expect(new Set(all.map(({ revision }) => revision))).toEqual(new Set([head]));
    // One listing and one fetch.
    expect(server.requests.filter((path) => path.endsWith("info/refs"))).toHaveLength(2);
  });

  test("follows a force-push, and a branch that becomes a folder of branches", async () => {
    const { repo, at } = await remote();
    repo.git("branch", "release");
    await at("release");
    repo.git("branch", "-D", "release");
    repo.git("commit", "--amend", "--message=rewritten");
    repo.git("branch", "release/1");
    expect((await at("release/1")).revision).toBe(repo.git("rev-parse", "HEAD"));
    await expect(at("release")).rejects.toThrow("no branch");
  });

  test("offline, is what was last seen", async () => {
    const { repo, server, at } = await remote();
    await expect(at("main", open({ offline: true }))).rejects.toThrow("is not in the cache");
    repo.git("tag", "v1.0.0");
    await at("main");
    repo.commit({ file: "two" });
    server.requests.length = 0;
    for (const revision of ["HEAD", "1.x"]) {
      expect(await textAt(await at(revision, open({ offline: true })), "file")).toBe("one");
    }
    expect(server.requests).toEqual([]);
  });

  test("mends a copy that is damaged, or deleted while in use", async () => {
    const { cache, repo, at } = await remote({ "a/file": "one", "b/file": "two" });
    await at("main");
    const mirror = join(cache, "git-v1", readdirSync(join(cache, "git-v1"))[0]);
    const blob = repo.git("rev-parse", "HEAD:a/file");
    const loose = join(mirror, "objects", blob.slice(0, 2), blob.slice(2));
    rmSync(loose);
    writeFileSync(loose, "garbage");
    const snapshot = await at("main");
    expect(await textAt(snapshot, "a/file")).toBe("one");
    rmSync(join(cache, "git-v1"), { recursive: true });
    expect(await textAt(snapshot, "b/file")).toBe("two");
    writeFileSync(join(mirror, "HEAD"), "garbage");
    expect(await textAt(await at("main"), "a/file")).toBe("one");
    for (const config of ["[core]\nbare = tsue", "[core", "[core]\nrepositoryformatversion = 8"]) {
      writeFileSync(join(mirror, "config"), config);
      expect(await textAt(await at("main"), "a/file")).toBe("one");
      writeFileSync(join(mirror, "config"), config);
      repo.commit({ "b/file": config });
      expect(await textAt(await at("main"), "b/file")).toBe(config);
    }
  });

  test("reads files of any size at once, and refuses one past the limit", async () => {
    const sizes = [0, 1, 65_536, 300_000, 7];
    const files = Object.fromEntries(sizes.map((size) => [`f${size}`, randomBytes(size)]));
    const { at } = await remote({ ...files, f3: Buffer.alloc(64 * 1024 ** 2 + 1) });
    const listed = await listAll((await at("main")).tree.root, "");
    const results = await Promise.all(listed.map(([, node]) => node.read().catch((error) => error.kind)));
    const outcomes = listed.map(([name], i) => files[name]?.equals(results[i]) ?? results[i]);
    expect(outcomes).toEqual([true, true, "refused", true, true, true]);
  });

  test("uses the user's Git configuration unless isolated, and never the caller's GIT_DIR", async () => {
    const { repo, server } = await remote();
    const alias = `${server.url}/alias`;
    const config = tempFolder({ config: `[url "${repo.url}"]\ninsteadOf = ${alias}\n` });
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(config, "config"));
    vi.stubEnv("GIT_DIR", config);
    vi.stubEnv("GIT_OBJECT_DIRECTORY", config);
    expect(await textAt(await open().snapshot(alias, { revision: "" }), "file")).toBe("one");
    await expect(open({ trusted: trustsNothing }).snapshot(alias, { revision: "" })).rejects.toThrow("not found");
    expect(readdirSync(config)).toEqual(["config"]);
  });
});

describe("for a server", () => {
  const main = { revision: "main" };

  test("a failure is not remembered, nor is the lack of a branch or a version", async () => {
    await emptyCache();
    let down = true;
    const server = await sourceServer((_, response) => down && response.writeHead(503).end());
    const repo = server.repository("shop");
    const publish = (version) => server.publish({ "Chart.yaml": chartYaml("shop") }, version);
    const charts = await publish("1.0.0");
    const repositories = open({ trusted: trustsNothing });
    const git = (revision) => repositories.snapshot(repo.url, { revision });
    const helm = (version) => repositories.packages.chart(charts, { name: "shop", version });
    await expect(git("main")).rejects.toThrow("503");
    await expect(helm("1.x")).rejects.toThrow("503");
    down = false;
    await expect(git("next")).rejects.toThrow("no branch");
    await expect(helm("2.x")).rejects.toThrow("no version");
    repo.git("branch", "next");
    await publish("2.0.0");
    expect((await git("next")).revision).toBe(repo.git("rev-parse", "HEAD"));
    expect((await helm("2.x")).version).toBe("2.0.0");
  });

  test("repositories that never answer hold up no other, on their own host or another", async () => {
    await emptyCache();
    const [mixed, sound] = [await sourceServer(({ url }) => url.startsWith("/dead")), await sourceServer()];
    const healthy = [mixed.repository("shop"), sound.repository("shop")];
    const repositories = open({ trusted: trustsNothing });
    const freshness = now();
    const ended = vi.fn();
    const dead = Array.from({ length: 300 }, (_, i) =>
      repositories.snapshot(`${mixed.url}/dead-${i % 50}`, main, freshness).catch(ended),
    );
    await Promise.all(healthy.map(({ url }) => repositories.snapshot(url, main)));
    expect(ended).not.toHaveBeenCalled();
    await mixed.stop();
    await Promise.all(dead);
    expect(mixed.requests.filter((path) => path.startsWith("/dead")).length).toBeLessThanOrEqual(50);
  });

  test("no repository is read from the disk, where the cache is", async () => {
    const { cache, repo, at } = await remote();
    await at("main");
    const mirror = join(cache, "git-v1", readdirSync(join(cache, "git-v1"))[0]);
    expect((await open().snapshot(mirror, main)).revision).toBe(repo.git("rev-parse", "HEAD"));
    for (const url of [
      mirror,
      `file://${mirror}`,
      `FILE://localhost${mirror}`,
      relative(".", mirror),
      "~/a",
      "./a:b",
    ]) {
      await expect(open({ trusted: trustsNothing }).snapshot(url, main), url).rejects.toMatchObject({
        kind: "refused",
      });
    }
  });
});

describe("a checkout", () => {
  async function checkout(files) {
    await emptyCache();
    const repo = gitRepository(files);
    repo.git("remote", "add", "origin", "git@example.com:shop");
    const repositories = open({ offline: true, checkouts: await findCheckouts(repo.dir, []) });
    return { repo, at: (revision) => repositories.snapshot(REPO_URL, { revision }, now()) };
  }

  test("is what a commit of everything would hold, and is not written to", async () => {
    const { repo, at } = await checkout({ ".gitignore": "*.log", same: "1", edited: "1", "gone/a": "1", swap: "1" });
    expect((await at("")).uncommitted).toBeUndefined();
    repo.write({ edited: "2", gone: null, "new/a": "3", "new/a.log": "", swap: null, "swap/a": "4" });
    utimesSync(join(repo.dir, "same"), 1, 1);
    const index = readFileSync(join(repo.dir, ".git/index"));
    const snapshot = await at("HEAD");
    const paths = (await listAll(snapshot.tree.root, "")).map(([path]) => path);
    expect(paths).toEqual([".gitignore", "edited", "new", "new/a", "same", "swap", "swap/a"]);
    expect(snapshot).toMatchObject({ revision: repo.git("rev-parse", "HEAD"), uncommitted: true });
    expect(await textAt(snapshot, "edited")).toBe("2");
    expect(readFileSync(join(repo.dir, ".git/index"))).toEqual(index);
  });

  test("keeps the files that a sparse checkout leaves off the disk", async () => {
    const { repo, at } = await checkout({ "here/a": "1", "away/a": "2" });
    repo.git("sparse-checkout", "set", "here");
    repo.write({ "here/a": "edited" });
    expect(await textAt(await at(""), "away/a")).toBe("2");
  });

  test("stands for the default and the current branch, and its commits for the rest", async () => {
    const { repo, at } = await checkout({ file: "old" });
    repo.git("tag", "-a", "-m", "release", "v1.0.0");
    repo.git("branch", "release");
    repo.git("switch", "-c", "topic");
    const head = repo.commit({ file: "committed" });
    repo.write({ file: "edited" });
    const read = (revisions) => Promise.all(revisions.map(async (revision) => textAt(await at(revision), "file")));
    expect(await read(["main", "topic", "refs/heads/topic"])).toEqual(["edited", "edited", "edited"]);
    expect(await read(["release", "v1.0.0", "1.x", head])).toEqual(["old", "old", "old", "committed"]);
    repo.git("update-ref", "refs/remotes/origin/release", head);
    expect(await read(["release"])).toEqual(["committed"]);
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release");
    expect(await read(["release", "main"])).toEqual(["edited", "old"]);
    await expect(at("nope")).rejects.toThrow('"nope"');
  });

  test("may be a folder that is no repository", async () => {
    const dir = tempFolder({ file: "plain" });
    expect(await findCheckouts(dir, [])).toEqual([]);
    const checkouts = await findCheckouts(dir, [{ url: REPO_URL, dir: "." }]);
    expect(await textAt(await open({ checkouts }).snapshot(REPO_URL, { revision: "main" }), "file")).toBe("plain");
    await expect(findCheckouts(dir, [{ url: REPO_URL, dir: "nope" }])).rejects.toThrow("nope is not a folder");
  });
});

describe("a Helm repository", () => {
  async function published(...versions) {
    await emptyCache();
    const server = await sourceServer();
    const url = await server.publish({ "Chart.yaml": chartYaml("shop") }, ...versions);
    return {
      server,
      url,
      chart: (version, repositories = open()) => repositories.packages.chart(url, { name: "shop", version }),
    };
  }

  test("gives its index once for all, and a pinned chart once for good", async () => {
    const { server, chart } = await published("1.9.0", "1.10.0", "1.11.0-rc.1");
    const repositories = open();
    const charts = await Promise.all(["1.*", "^1", "1.9.0"].map((version) => chart(version, repositories)));
    expect(charts.map(({ version }) => version)).toEqual(["1.10.0", "1.10.0", "1.9.0"]);
    expect(server.requests.sort()).toEqual(["/charts/index.yaml", "/charts/shop-1.10.0.tgz", "/charts/shop-1.9.0.tgz"]);
    await server.stop();
    expect(await textAt({ tree: await (await chart("1.9.0")).tree() }, "Chart.yaml")).toContain("version: 1.9.0");
    expect((await chart("1.*", open({ offline: true }))).version).toBe("1.10.0");
    await expect(chart("1.11.0-rc.1", open({ offline: true }))).rejects.toThrow("is not in the cache");
  });

  test("says what is missing, and keeps no broken archive", async () => {
    const { server, url, chart } = await published("1.0.0");
    await expect(chart("2.x")).rejects.toThrow('no version of chart shop matches "2.x"');
    await expect(open().packages.chart(url, { name: "nope", version: "1.0.0" })).rejects.toThrow('has no chart "nope"');
    const file = join(server.root, "charts/shop-1.0.0.tgz");
    const sound = readFileSync(file);
    writeFileSync(file, "<html>");
    await expect(chart("1.0.0")).rejects.toThrow("cannot be unpacked");
    writeFileSync(file, sound);
    expect((await (await chart("1.0.0")).archive.read()).equals(sound)).toBe(true);
  });
});
