import { expect, test } from "vitest";
import { Siblings } from "./siblings.ts";

const application = (name) => ({
  kind: "Application",
  metadata: { name },
  spec: { source: { repoURL: "https://git.example.com/fleet" } },
  status: { sync: { status: "Synced" } },
});

test.each([true, false])("a failure in memory counts only while the sibling is this replica's: %s", (isOwned) => {
  const [own, other] = [application("own"), application("other")];
  const siblings = new Siblings({
    store: () => ({ all: () => [own, other] }),
    memoryOf: () => ({ isOwned, failing: { since: 0, times: 1 } }),
  });
  expect(siblings.broken(own)).toEqual(isOwned ? [other] : []);
});
