import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { readWebhook } from "./webhooks.ts";

const URL = "https://git.example.com/team/shop";
const hmac = (secret, body) => createHmac("sha256", secret).update(body).digest("hex");
const githubPush = { ref: "refs/heads/main", repository: { html_url: URL, default_branch: "main" } };
const githubPull = { repository: { full_name: "team/shop" } };

/** For each forge: its key in argocd-secret, its headers, and its events with their payloads. */
const FORGES = {
  GitHub: {
    key: "github.secret",
    headers: (event, secret, body) => ({
      "x-github-event": event,
      "x-hub-signature-256": `sha256=${hmac(secret, body)}`,
    }),
    push: ["push", githubPush],
    pull: ["pull_request", githubPull],
  },
  Gitea: {
    key: "gogs.secret",
    headers: (event, secret, body) => ({
      "x-gitea-event": event,
      "x-github-event": event,
      "x-gitea-signature": hmac(secret, body),
    }),
    push: ["push", githubPush],
    pull: ["pull_request_sync", githubPull],
  },
  Gogs: {
    key: "gogs.secret",
    headers: (event, secret, body) => ({ "x-gogs-event": event, "x-gogs-signature": hmac(secret, body) }),
    push: ["push", githubPush],
    pull: ["pull_request", githubPull],
  },
  GitLab: {
    key: "gitlab.secret",
    headers: (event, secret) => ({ "x-gitlab-event": event, "x-gitlab-token": secret }),
    push: ["Push Hook", { object_kind: "push", ref: "refs/heads/main", project: { web_url: URL } }],
    pull: ["Merge Request Hook", { object_kind: "merge_request", project: { path_with_namespace: "team/shop" } }],
  },
  "Bitbucket Cloud": {
    key: "bitbucket.uuid",
    headers: (event, secret) => ({ "x-event-key": event, "x-hook-uuid": secret }),
    push: [
      "repo:push",
      { push: { changes: [{ new: { name: "main" } }] }, repository: { links: { html: { href: URL } } } },
    ],
    pull: ["pullrequest:created", { pullrequest: {}, ...githubPull }],
  },
  "Bitbucket Server": {
    key: "bitbucketserver.secret",
    headers: (event, secret, body) => ({ "x-event-key": event, "x-hub-signature": `sha256=${hmac(secret, body)}` }),
    push: [
      "repo:refs_changed",
      { changes: [{ ref: { id: "refs/heads/main" } }], repository: { links: { clone: [{ href: URL }] } } },
    ],
    pull: ["pr:opened", { pullRequest: { toRef: { repository: { slug: "shop", project: { key: "team" } } } } }],
  },
  "Azure DevOps": {
    key: "azuredevops.password",
    headers: (_, secret) => ({ "x-vss-activityid": "1", authorization: `Basic ${btoa(`:${secret}`)}` }),
    push: [
      "",
      {
        eventType: "git.push",
        resource: { refUpdates: [{ name: "refs/heads/main" }], repository: { remoteUrl: URL } },
      },
    ],
    pull: [
      "",
      { eventType: "git.pullrequest.created", resource: { repository: { name: "shop", project: { name: "team" } } } },
    ],
  },
};

describe.each(Object.entries(FORGES))("%s", (_, { key, headers, push, pull }) => {
  const deliver = ([event, payload], secret, without?) => {
    const body = Buffer.from(JSON.stringify(payload));
    const sent = headers(event, secret, body);
    return readWebhook({
      body,
      header: (name) => (without?.test(name) ? undefined : sent[name]),
      secret: (name) => (name === key ? "right" : undefined),
    });
  };

  test("tells of a push and of a pull request", () => {
    expect(deliver(push, "right")).toMatchObject({ about: "push", urls: [URL], refs: ["main"] });
    expect(deliver(pull, "right")).toEqual({ about: "pull request", names: ["team/shop"] });
  });

  test("is not believed with a wrong secret, or with none", () => {
    expect(() => deliver(push, "wrong")).toThrow("signature or secret is wrong");
    if (key !== "bitbucket.uuid")
      expect(() => deliver(push, "right", /signature|token|authorization/)).toThrow("signature or secret is wrong");
  });

  test("a payload of another shape is no fault of ours", () => {
    for (const payload of [null, 3, [], { repository: 3, ref: {}, push: [], changes: {}, resource: "" }])
      expect(deliver([push[0], payload], "right")?.urls ?? []).toEqual([]);
  });
});

test.each([
  ["GitHub", "form"],
  ["Gitea", "json"],
  ["Gogs", "json"],
])("when %s sends a form, it signs the %s", (name, part) => {
  const { key, headers } = FORGES[name];
  const json = JSON.stringify({ ...githubPush, message: "é + ü" });
  const form = String(new URLSearchParams({ payload: json }));
  const deliver = (secret) => {
    const sent = headers("push", secret, { form, json }[part]);
    return readWebhook({
      body: Buffer.from(form),
      header: (name) => sent[name],
      secret: (name) => ({ [key]: "right" })[name],
    });
  };
  expect(deliver("right")).toMatchObject({ refs: ["main"] });
  expect(() => deliver("wrong")).toThrow("signature or secret is wrong");
});

test.each([
  ["Bitbucket Cloud", "repo:commit_status_created", { repository: { links: { html: { href: URL } } } }],
  ["Bitbucket Server", "repo:comment:added", { repository: { links: { clone: [{ href: URL }] } } }],
  ["Azure DevOps", "", { eventType: "build.complete", resource: { repository: { remoteUrl: URL } } }],
  ["GitHub", "package", { action: "published", package: { package_version: { package_url: "ghcr.io/team/shop:" } } }],
])("%s's event %j is no push", (name, event, payload) => {
  const sent = FORGES[name].headers(event, "", "");
  const body = Buffer.from(JSON.stringify(payload));
  expect(readWebhook({ body, header: (name) => sent[name], secret: () => undefined })).toBeUndefined();
});
