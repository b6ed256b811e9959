import { Failure } from "./errors.ts";

const MIB = 1024 * 1024;

/** Every bound on input, each well above real use. */
export const DEFAULT_LIMITS = {
  fileBytes: { value: 64 * MIB, of: "bytes in one file" },
  fileLines: { value: 3_000_000, of: "lines in one YAML or JSON file" },
  yamlNodes: { value: 2_000_000, of: "values in one file or request, with aliases expanded" },
  nesting: { value: 200, of: "levels of nesting" },
  applicationDepth: { value: 20, of: "levels of Applications that render Applications" },
  generatedParameters: { value: 50_000, of: "sets of parameters from one generator or ApplicationSet" },
  generatedBytes: { value: 256 * MIB, of: "bytes of output from the templates of one ApplicationSet" },
  generatedSeconds: { value: 60, of: "seconds for all the templates of one ApplicationSet" },
  toolOutputBytes: { value: 256 * MIB, of: "bytes of output from one program" },
  toolSeconds: { value: 90, of: "seconds for one program" },
  pluginSeconds: { value: 600, of: "seconds for one answer from a plugin's sidecar" },
  addressBytes: { value: 8192, of: "bytes in the address of a repository, a base or a file" },
  downloadBytes: { value: 512 * MIB, of: "bytes in one download" },
  downloadSilenceSeconds: { value: 60, of: "seconds of silence in one download" },
  redirects: { value: 10, of: "redirects in one download" },
  answerBytes: { value: 64 * MIB, of: "bytes in one answer from a forge or a plugin" },
  answerSeconds: { value: 60, of: "seconds for one answer from a forge" },
  cloudLoginSeconds: { value: 30, of: "seconds for one login to a cloud" },
  forgePages: { value: 1000, of: "pages in one list from a forge" },
  rateLimitSeconds: { value: 10, of: "seconds of waiting for a rate limit to end" },
  installSeconds: { value: 1800, of: "seconds to install one program" },
  sandboxStartSeconds: { value: 120, of: "seconds for a program of the sandbox to become ready" },
  rehearsalSeconds: { value: 120, of: "seconds to rehearse one Application" },
  archiveBytes: { value: 1024 * MIB, of: "bytes in one unpacked archive" },
  archiveEntries: { value: 200_000, of: "entries in one archive" },
  listRefsSeconds: { value: 60, of: "seconds for a Git server to list its branches and tags" },
  fetchSeconds: { value: 900, of: "seconds for one Git fetch" },
  sourceFiles: { value: 500_000, of: "files and folders in one source" },
  sourceBytes: { value: 1024 * MIB, of: "bytes in the files that one source reads" },
  kustomizations: { value: 2_000, of: "kustomizations in one build" },
  jsonnetFiles: { value: 20_000, of: "files that one Jsonnet file leads to" },
  scriptSeconds: { value: 1, of: "seconds for one run of a script" },
  scriptBytes: { value: 256 * MIB, of: "bytes of memory for one run of a script" },
  scriptResultBytes: { value: 8 * MIB, of: "bytes in the result of a script" },
  scriptQuestions: { value: 100, of: "facts from repositories for the notifications about one change" },
  subscriptions: { value: 1000, of: "pairs of trigger and recipient for one Application" },
  regexpMilliseconds: { value: 1000, of: "milliseconds for one regular expression that looks around" },
  windowHours: { value: 1_000_000, of: "hours in one sync window" },
  connections: { value: 10_000, of: "connections to the server" },
  headerBytes: { value: 128 * 1024, of: "bytes in the headers of one request" },
  requestSeconds: { value: 60, of: "seconds to send one request" },
  publicRequestBytes: { value: MIB, of: "bytes in one request that needs no token" },
  requestBytes: { value: 16 * MIB, of: "bytes in one request" },
  uploadBytes: { value: 128 * MIB, of: "bytes of files in one request" },
  webhookBytes: { value: 50 * MIB, of: "bytes in one webhook" },
  webhookAddresses: { value: 20, of: "addresses of the repository in one webhook" },
  webhookNameBytes: { value: 32 * 1024, of: "bytes of addresses and refs in one webhook" },
  incomingBytes: { value: 256 * MIB, of: "bytes in all the requests that are being received" },
  requestMessages: { value: 200_000, of: "messages in one request" },
  patchSteps: { value: 10_000, of: "steps in one JSON Patch of an Application" },
  patchCopyBytes: { value: 4 * MIB, of: "bytes that one JSON Patch of an Application copies" },
  responseBytes: { value: 1024 * MIB, of: "bytes in one answer of the API" },
  requestsPerMinute: { value: 60_000, of: "requests a minute from one caller" },
  streams: { value: 1000, of: "open streams of one caller" },
  stalledReaderSeconds: { value: 60, of: "seconds in which a client reads nothing of its answer" },
  loginFailures: { value: 5, of: "wrong passwords in a row for one account" },
  loginLockSeconds: { value: 300, of: "seconds for which an account is then locked" },
  waitingLogins: { value: 50, of: "logins that wait for their turn" },
  accountTokens: { value: 1000, of: "tokens of one account or role" },
  tokenIdLength: { value: 128, of: "characters in a token's id" },
} as const;

export type Limit = keyof typeof DEFAULT_LIMITS;
export type Limits = Readonly<Record<Limit, { readonly value: number; readonly of: string }>>;

export const LIMITS_VARIABLE = "BOWLINE_LIMITS";

const FACTORS: Record<string, number> = { Ki: 1024, Mi: MIB, Gi: 1024 * MIB };
// A timer that is set past 2^31 milliseconds fires at once.
const MOST_SECONDS = 2_000_000;
const MOST_OF_A_COUNT = 2_000_000_000;

/** The table with the changes in `text`, which reads like `fileBytes=128Mi,toolSeconds=300`. */
export function limitsWith(text: string): Limits {
  const table: Record<Limit, Limits[Limit]> = { ...DEFAULT_LIMITS };
  for (const entry of text.split(",").filter((each) => each.trim())) {
    const [name = "", ...rest] = entry.split("=").map((part) => part.trim());
    if (!isLimit(name)) {
      const names = Object.keys(DEFAULT_LIMITS).sort().join(", ");
      throw new Failure("invalid", `${LIMITS_VARIABLE}: no limit is named "${name}"; the names are ${names}`);
    }
    table[name] = { ...table[name], value: amountFor(name, rest.join("=")) };
  }
  return table;
}

function isLimit(name: string): name is Limit {
  return Object.hasOwn(DEFAULT_LIMITS, name);
}

function amountFor(limit: Limit, text: string): number {
  const isSize = limit.endsWith("Bytes");
  const most = isSize ? Number.MAX_SAFE_INTEGER : limit.endsWith("Seconds") ? MOST_SECONDS : MOST_OF_A_COUNT;
  const [, digits, unit = ""] = (isSize ? /^(\d+)(Ki|Mi|Gi)?$/ : /^(\d+)$/).exec(text) ?? [];
  const amount = Number(digits) * (FACTORS[unit] ?? 1);
  if (amount >= 1 && amount <= most) return amount;
  const wanted = isSize ? "a size above 0, like 4096, 512Ki, 64Mi or 2Gi" : `a whole number from 1 to ${most}`;
  throw new Failure("invalid", `${LIMITS_VARIABLE}: ${limit} is "${text}"; write ${wanted}`);
}

// The web UI loads this file too, and has no process.
const host: { process?: { env: Record<string, string | undefined> } } = globalThis as object;

/** What this process was started with. A worker that gets its own environment must be handed this. */
export const limitChanges = host.process?.env[LIMITS_VARIABLE] ?? "";

export const limits = limitsWith(limitChanges);

export class PastLimit extends Failure {}

/** The refusal for `subject`, a file or a command, having gone past a limit. `value` is for one that a setting overrides. */
export function pastLimit(limit: Limit, subject: string, value: number = limits[limit].value): Failure {
  const of = value === 1 ? limits[limit].of.replace(/^seconds/, "second") : limits[limit].of;
  const remedy = value === limits[limit].value ? `, which ${LIMITS_VARIABLE} can raise` : "";
  return new PastLimit(
    "refused",
    `${subject}: past the limit of ${value.toLocaleString("en")} ${of}${remedy} (${limit})`,
  );
}

export function checkLimit(limit: Limit, amount: number, subject: string): void {
  if (amount > limits[limit].value) throw pastLimit(limit, subject);
}
