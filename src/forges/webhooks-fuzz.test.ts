import fc from "fast-check";
import { expect, test } from "vitest";
import { anyJson, seeded } from "../../test/support/arbitraries.ts";
import { Failure } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { readWebhook } from "./webhooks.ts";

const MARKS = [
  "x-gitea-event",
  "x-gogs-event",
  "x-github-event",
  "x-gitlab-event",
  "x-hook-uuid",
  "x-event-key",
  "x-vss-activityid",
];

/** The fields that the forges send, where any one may be absent or hold anything. */
const shaped = (shape) => {
  if (typeof shape === "string") return fc.oneof(fc.constant(shape), anyJson);
  const usual = Array.isArray(shape)
    ? fc.array(shaped(shape[0]), { maxLength: 2 })
    : fc.record(Object.fromEntries(Object.entries(shape).map(([key, value]) => [key, shaped(value)])));
  return fc.oneof({ weight: 5, arbitrary: usual }, anyJson);
};
const url = "https://example.com/shop.git";
const payload = shaped({
  ref: "refs/heads/main",
  object_kind: "merge_request",
  event_name: "push",
  eventType: "git.push",
  project: { id: "7", web_url: url },
  repository: { html_url: url, full_name: "a/shop", links: { clone: [{ href: url }] } },
  action: "published",
  package: { package_version: { package_url: "ghcr.io/a/shop:1", container_metadata: { tag: { name: "1" } } } },
  commits: [{ added: ["a.yaml"] }],
  changes: [{ ref: { id: "main" } }],
  push: { changes: [{ new: { name: "main" } }] },
  resource: { repository: { remoteUrl: url }, refUpdates: [{ name: "main" }] },
});

test("any payload from any forge is news made of texts, no news, or a Failure", () => {
  const holds = (event, value) => {
    const body = Buffer.from(stringifyJson(value));
    for (const mark of MARKS) {
      let news: ReturnType<typeof readWebhook>;
      try {
        news = readWebhook({ body, header: (name) => (name === mark ? event : undefined), secret: () => undefined });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
      const parts = Object.values(news ?? {}).flat();
      expect(parts.filter((part) => part !== undefined && typeof part !== "string")).toEqual([]);
    }
  };
  fc.assert(
    fc.property(fc.constantFrom("push", "pull_request", "pr:opened", "repo:refs_changed", "package"), payload, holds),
    seeded(100),
  );
});

test("a map where a number or a path belongs is passed over", () => {
  const odd = { toString: 1 };
  const read = (mark, value) =>
    readWebhook({
      body: Buffer.from(JSON.stringify(value)),
      header: (name) => (name === mark ? "push" : undefined),
      secret: () => undefined,
    });
  expect(read("x-gitlab-event", { object_kind: "merge_request", project: { id: odd } })).toMatchObject({ names: [] });
  expect(read("x-github-event", { commits: [{ added: [odd, "a.yaml"] }] })).toMatchObject({ paths: ["a.yaml"] });
});

test("a payload of too many values is refused", () => {
  const body = Buffer.from("[".repeat(3_000_000));
  expect(() => readWebhook({ body, header: () => "push", secret: () => undefined })).toThrow("(yamlNodes)");
});
