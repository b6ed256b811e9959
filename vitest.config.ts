import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { findChromium, NO_BROWSER } from "./scripts/chromium.mjs";

const programs = "test/support/setup-programs.ts";
const sandbox = "test/support/setup-sandbox.ts";
const hasBrowser = findChromium() !== undefined;
if (!hasBrowser) console.warn(`The tests of the web UI are left out. ${NO_BROWSER}`);

// The tests' control planes spend memory in place of CPU.
process.env.GOGC ??= "400";

export default defineConfig({
  test: {
    testTimeout: 90_000,
    hookTimeout: 120_000,
    // The tests mostly wait for servers, so more can run than there are cores.
    maxWorkers: Math.max(availableParallelism(), 3),
    maxConcurrency: 3,
    onConsoleLog: (text) => !text.includes("oidc-provider WARNING"),
    projects: [
      { extends: true, test: { name: "unit", include: ["{src,ui}/**/*.test.ts"], globalSetup: [programs] } },
      {
        extends: true,
        test: { name: "system", include: ["test/system/**/*.test.ts"], globalSetup: [programs, sandbox] },
      },
      {
        extends: true,
        test: { name: "api", include: ["test/api/**/*.test.ts"], globalSetup: [programs, "test/support/setup-api.ts"] },
      },
      {
        extends: true,
        test: {
          name: "ui",
          include: hasBrowser ? ["test/ui/**/*.test.ts"] : [],
          globalSetup: [programs, "test/support/setup-api.ts"],
        },
      },
      // These read third-party data from the folder `shared` beside the checkout, so `npm test` leaves them out.
      {
        extends: true,
        test: { name: "shared", include: ["test/shared/**/*.test.ts"], globalSetup: [programs, sandbox] },
      },
    ],
  },
});
