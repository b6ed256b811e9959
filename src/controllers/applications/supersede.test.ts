import { expect, test } from "vitest";
import { Alarm } from "../../base/time.ts";
import { Journal } from "./journal.ts";
import { watchForSuccessor } from "./supersede.ts";
import { Supervision } from "./supervision.ts";

// Nobody awaits the watch, so a rejection would end the process.
test("the watch for a successor ends quietly if its Application has gone as the sync began", async () => {
  const context = { signal: new AbortController().signal, store: new Map() };
  const supervision = new Supervision({ metadata: { name: "shop", uid: "1" } }, { changed: new Alarm() }, context);
  const journal = new Journal({ operation: {}, phase: "Running" }, supervision);
  await expect(watchForSuccessor(journal, supervision)).resolves.toBeUndefined();
});
