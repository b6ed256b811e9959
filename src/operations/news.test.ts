import { expect, test } from "vitest";
import { readWebhook } from "../forges/index.ts";
import { takeNews } from "./news.ts";

const repoURL = "https://git.example.com/team/shop";

test.each([
  {
    event: "GitLab's system hook",
    headers: { "x-gitlab-event": "System Hook" },
    payload: { event_name: "repository_update", project: { web_url: repoURL }, changes: [{ ref: "refs/heads/main" }] },
    woken: [{ repoURL, targetRevision: "main" }],
    others: [{ repoURL, targetRevision: "other" }],
  },
  {
    event: "a Bitbucket mirror with too many refs to name",
    headers: { "x-event-key": "mirror:repo_synchronized" },
    payload: { refLimitExceeded: true, changes: [], repository: { links: { clone: [{ href: repoURL }] } } },
    woken: [{ repoURL, targetRevision: "any" }],
    others: [{ repoURL: `${repoURL}-2`, targetRevision: "any" }],
  },
  {
    event: "a push to Azure Repos",
    headers: { "x-vss-subscriptionid": "1" },
    payload: {
      eventType: "git.push",
      resource: {
        refUpdates: [{ name: "refs/heads/main" }],
        repository: { remoteUrl: "https://dev.azure.com/acme/team/_git/shop" },
      },
    },
    woken: [
      { repoURL: "https://acme@dev.azure.com/acme/team/_git/shop" },
      { repoURL: "git@ssh.dev.azure.com:v3/acme/team/shop" },
    ],
    others: [{ repoURL: "git@ssh.dev.azure.com:v3/acme/team/other" }],
  },
  {
    event: "a tag in GitHub's registry",
    headers: { "x-github-event": "package" },
    payload: {
      action: "published",
      package: {
        package_version: { package_url: "ghcr.io/Team/shop:1.2.0", container_metadata: { tag: { name: "1.2.0" } } },
      },
    },
    woken: [
      { repoURL: "oci://ghcr.io/team/shop/", targetRevision: "1.2.0" },
      { repoURL: "ghcr.io/team", chart: "shop", targetRevision: "^1" },
    ],
    others: [
      { repoURL: "oci://ghcr.io/team/shop" },
      { repoURL: "ghcr.io/team", chart: "shop", targetRevision: "^2" },
      { repoURL: "ghcr.io/team", chart: "other", targetRevision: "^1" },
    ],
  },
])("$event wakes the Applications that follow it", ({ headers, payload, woken, others }) => {
  const body = Buffer.from(JSON.stringify(payload));
  const news = readWebhook({ body, header: (name) => headers[name], secret: () => undefined });
  const polled = [];
  const applications = {
    all: () => [...woken, ...others].map((source) => ({ spec: { source } })),
    poll: (concerned) => polled.push(...concerned.map(({ spec }) => spec.source)),
  };
  takeNews(news, { applications, sets: { all: () => [], poll() {} } });
  expect(polled).toEqual(woken);
});
