import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerOf, forges, lookup, pulls, serve, shaOf, TOKEN } from "../../test/support/forges.ts";
import { messageOf } from "../base/errors.ts";
import { customApiOf, listPullRequests, listRepositories } from "./index.ts";

const withFields = (spec, fields) =>
  Object.fromEntries(Object.entries(spec).map(([key, own]) => [key, { ...own, ...fields }]));
const itemsOf = ({ body }) => (Array.isArray(body) ? body : (body.values ?? body.value));
const numbers = (found) => found.map(({ number }) => number);
const places = (found) => found.map(({ repository, branch }) => `${repository}@${branch}`);

describe.each(Object.entries(forges))("%s", (name, forge) => {
  /** `alter` may change the nth answer. */
  async function start(alter = (answer, _nth) => answer) {
    const { address, requests } = await serve((url, request) => alter(answerOf(forge, url, request), requests.length));
    const specOf = (own, { fields, ...rest }) => ({ ...withFields(own, fields), ...rest });
    return {
      address,
      requests,
      pulls: ({ repo, secrets = lookup, ...spec } = {}) =>
        listPullRequests(specOf(forge.pullRequest(address, repo), spec), secrets),
      repositories: (spec = {}) => listRepositories(specOf(forge.scmProvider(address), spec), lookup),
    };
  }
  const hasLabels = !name.startsWith("bitbucket");
  const hasTopics = name.startsWith("git");

  test("pull requests come from every page", async () => {
    expect(await (await start()).pulls()).toEqual(
      pulls.map((pull) => ({ ...pull, labels: hasLabels ? pull.labels : [] })),
    );
  });

  test("a pull request passes every part of any one filter", async () => {
    const filters = [{ targetBranchMatch: "^main$", branchMatch: "/[1-3]" }, { titleMatch: "(?i)^CHANGE 5" }];
    expect(numbers(await (await start()).pulls({ filters }))).toEqual([1, 2, 5]);
  });

  test.runIf(hasLabels)("a pull request has all the labels", async () => {
    expect(numbers(await (await start()).pulls({ fields: { labels: ["safe", "preview"] } }))).toEqual([1, 3, 5]);
  });

  test("a repository that is not there is an empty list only on request", async () => {
    const server = await start();
    await expect(server.pulls({ repo: "gone" })).rejects.toThrow("answered 404");
    expect(await server.pulls({ repo: "gone", continueOnRepoNotFoundError: true })).toEqual([]);
  });

  test.each([
    ["missing", { status: 404 }],
    ["failed", { status: 502 }],
    ["without content", { status: 204 }],
    ["a web page", { body: "<html>" }],
    ["another shape", { body: { message: "fine" } }],
    ["of other items", { body: { values: [{}], value: [{}], isLastPage: true } }],
  ])("a second page that is %s fails the list", async (_, page) => {
    const server = await start((answer, nth) => (nth === 2 ? page : answer));
    await expect(server.pulls({ continueOnRepoNotFoundError: true })).rejects.toHaveProperty("kind");
  });

  test("a list that is shorter than the server states fails", async () => {
    const server = await start((answer, nth) => {
      if (nth !== 2) return answer;
      // GitHub states only the number of pages.
      if (name === "github") return { body: answer.body };
      itemsOf(answer).pop();
      return answer;
    });
    await expect(server.pulls()).rejects.toThrow(/it has (4 of 5 items|2 of 3 pages)|at (size|count)$/);
  });

  test("a pull request that closes between two pages hides no other", async () => {
    const all = [...pulls];
    onTestFinished(() => void pulls.splice(0, pulls.length, ...all));
    const server = await start((answer, nth) => {
      if (nth === 1) pulls.shift();
      return answer;
    });
    const outcome = await server.pulls().then((found) => numbers(found).sort().join(), messageOf);
    expect(outcome).toMatch(/^1,2,3,4,5$|the list is not whole/);
  });

  test("a server that always gives the first page fails at the second", async () => {
    const answers = [];
    const server = await start((answer) => answers.push(answer) && answers[0]);
    await expect(server.pulls()).rejects.toThrow("the list is not whole");
    expect(server.requests).toHaveLength(2);
  });

  test("a short rate limit is waited out, and a long one says when it ends", async () => {
    const limited = (after) =>
      start((answer, nth) => (nth === 2 ? { status: 429, headers: { "retry-after": after } } : answer));
    expect(await (await limited("0")).pulls()).toHaveLength(5);
    // A token of its own, as the limit outlasts this server and another may get its port.
    const { address } = await serve(() => ({
      status: 429,
      headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" },
    }));
    const secrets = { ...lookup, secret: async () => ({ token: "limited" }) };
    await expect(listPullRequests(forge.pullRequest(address), secrets)).rejects.toMatchObject({
      kind: "unavailable",
      message: expect.stringContaining("it ends at 2100-01-01T00:00:00Z"),
    });
  });

  test("a redirect to another origin is refused, and a link to one is followed at home", async () => {
    const other = await serve(() => ({ body: [] }));
    const redirecting = await start(() => ({ status: 302, headers: { location: other.address } }));
    await expect(redirecting.pulls()).rejects.toMatchObject({ kind: "refused" });
    const linking = await start((answer) =>
      JSON.parse(JSON.stringify(answer).replaceAll(linking.address, other.address)),
    );
    expect(await linking.pulls()).toHaveLength(5);
    expect(other.requests).toEqual([]);
  });

  test("a refusal does not repeat the credentials", async () => {
    const server = await start();
    const secrets = { ...lookup, secret: async () => ({ token: `wrong-${TOKEN}` }) };
    const { message } = await server.pulls({ secrets }).catch((error) => error);
    expect(message).toBe(
      `${server.address}${server.requests[0].url.pathname}: the server answered 401 Unauthorized; check the credentials`,
    );
  });

  test("an empty token is refused, as going without would list less", async () => {
    const secrets = { ...lookup, secret: async () => ({ token: "" }) };
    await expect((await start()).pulls({ secrets })).rejects.toThrow('Secret forge has no value for the key "token"');
  });

  test("a name changes nothing in the URL but its own segment", async () => {
    const server = await start(() => undefined);
    const urlFor = async (repo) => {
      await server.pulls({ repo, continueOnRepoNotFoundError: true });
      const { pathname, search } = server.requests.at(-1).url;
      return [...pathname.split("/").map(decodeURIComponent), search];
    };
    const plain = await urlFor("NAME");
    const names = fc.string({ unit: fc.constantFrom(..."a/?#%&. é\\\n", "../", "%2e"), minLength: 3 });
    await fc.assert(
      fc.asyncProperty(names, async (repo) => {
        expect(await urlFor(repo)).toEqual(plain.map((part) => part.replace("NAME", repo)));
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test("repositories come with their default branch, and empty ones are left out", async () => {
    const found = await (await start()).repositories();
    expect(places(found)).toEqual(["shop@main", "old@main"]);
    expect(found[0]).toEqual({
      organization: "acme",
      repository: "shop",
      repositoryId: "1",
      url: name === "azure" ? "https://forge.test/acme/shop" : "ssh://git@forge.test/acme/shop.git",
      branch: "main",
      sha: shaOf("shop", "main"),
      labels: hasTopics ? ["web"] : [],
    });
  });

  test("allBranches gives every page of branches, and cloneProtocol picks the URL", async () => {
    const found = await (await start()).repositories({ fields: { allBranches: true }, cloneProtocol: "https" });
    expect(places(found)).toEqual(["shop@main", "shop@main-2", "shop@fix/a#1", "old@main"]);
    expect(found[0].url).toBe("https://forge.test/acme/shop");
  });

  test.each([
    [[{ pathsExist: ["deploy/", "./deploy/app.yaml", "/"] }], ["shop@main"]],
    [
      [{ pathsExist: ["a b?.txt"] }, { repositoryMatch: "^o", branchMatch: "main" }],
      ["shop@fix/a#1", "old@main"],
    ],
    [[{ branchMatch: "^main", pathsDoNotExist: ["deploy", "README.md"] }], ["shop@main-2"]],
    [[{ repositoryMatch: "shop" }, { branchMatch: "^main$" }], ["shop@main"]],
    [[{ labelMatch: "^w", branchMatch: "2" }], hasTopics ? ["shop@main-2"] : []],
  ])("the filters %j", async (filters, expected) => {
    expect(places(await (await start()).repositories({ fields: { allBranches: true }, filters }))).toEqual(expected);
  });

  test("whichever request fails, the list of repositories fails", async () => {
    const spec = { fields: { allBranches: true }, filters: [{ branchMatch: "^main$", pathsDoNotExist: ["deploy"] }] };
    let failing = 0;
    const sound = await start();
    await sound.repositories(spec);
    while (++failing <= sound.requests.length) {
      const at = failing;
      const server = await start((answer, nth) => (nth === at ? { status: 500 } : answer));
      await expect(server.repositories(spec)).rejects.toThrow("answered 500");
    }
    expect(failing).toBeGreaterThan(5);
  });

  test.runIf(hasTopics)("archived repositories can be left out", async () => {
    const fields = { excludeArchivedRepos: true, includeArchivedRepos: false };
    expect(places(await (await start()).repositories({ fields }))).toEqual(["shop@main"]);
  });

  test("the custom API is found in either generator", () => {
    expect(customApiOf(forge.pullRequest("https://forge.test"))).toContain("https://forge.test");
    expect(customApiOf(forge.scmProvider("https://forge.test"))).toContain("https://forge.test");
    expect(customApiOf(withFields(forge.pullRequest(""), { api: "" }))).toBeUndefined();
  });
});

test("a generator that cannot be right is refused before any request", async () => {
  const { address, requests } = await serve(() => undefined);
  const { github, gitea } = forges;
  const refusals = [
    [listPullRequests({}, lookup), "pullRequest needs exactly one of github, gitlab"],
    [listPullRequests({ ...github.pullRequest(address), ...gitea.pullRequest(address) }, lookup), "exactly one"],
    [listPullRequests(github.pullRequest(address, ".."), lookup), 'a name in this path is empty, "." or ".."'],
    [listPullRequests(github.pullRequest("forge.test"), lookup), "not an http or https URL"],
    [
      listPullRequests({ ...github.pullRequest(address), filters: [{ titleMatch: "(" }] }, lookup),
      "filters[0].titleMatch",
    ],
    [listRepositories({ ...github.scmProvider(address), cloneProtocol: "ftp" }, lookup), "use ssh or https"],
    [listRepositories({ awsCodeCommit: {} }, lookup), "awsCodeCommit is not supported"],
  ];
  await Promise.all(refusals.map(([result, message]) => expect(result).rejects.toThrow(message)));
  expect(requests).toEqual([]);
});

test("GitLab gets the generator's options in its query", async () => {
  const { address, requests } = await serve(() => ({ body: [] }));
  const scope = { includeSubgroups: true, includeSharedProjects: false, includeArchivedRepos: true, topic: "a&b" };
  await listRepositories(withFields(forges.gitlab.scmProvider(address), scope), lookup);
  await listPullRequests(withFields(forges.gitlab.pullRequest(address), { pullRequestState: "opened" }), lookup);
  expect(requests.map(({ url }) => Object.fromEntries(url.searchParams))).toEqual([
    { include_subgroups: "true", with_shared: "false", topic: "a&b", per_page: "100" },
    { state: "opened", per_page: "100" },
  ]);
});
