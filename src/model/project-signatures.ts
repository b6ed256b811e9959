import { Failure } from "../base/errors.ts";
import { matchGlob } from "../base/glob.ts";
import { redactUrls } from "../base/redact.ts";
import { isRoundabout, plainAddress } from "../base/repository.ts";
import { describeProject, type Project } from "./project.ts";

/** Who must have signed: the revision alone (`head`), or its history too (`strict`). */
export type SignaturePolicy = { mode: "head" | "strict"; keys: string[] };

/** What a project demands of a Git repository's commits, if anything. A policy that is in doubt refuses them all. */
export function signaturePolicy(project: Project, url: string): SignaturePolicy | undefined {
  const { signatureKeys = [], sourceIntegrity } = project.spec;
  const fault = (cause: string): Failure => new Failure("refused", `${describeProject(project)} ${cause}`);
  if (signatureKeys.length > 0) {
    if (sourceIntegrity) throw fault("has both signatureKeys and sourceIntegrity; keep one");
    return { mode: "head", keys: signatureKeys.map(({ keyID }) => keyID) };
  }
  if (sourceIntegrity?.git.policies.length && isRoundabout(url))
    throw fault(
      `has sourceIntegrity policies, and cannot tell which repository ${redactUrls(url)} is; write it plainly`,
    );
  const [policy, another] = sourceIntegrity?.git.policies.filter(({ repos }) => covers(repos, url)) ?? [];
  if (another) throw fault(`has several sourceIntegrity policies for ${redactUrls(url)}; keep one`);
  if (!policy) return undefined;
  const { mode, keys } = policy.gpg;
  if (mode === "head" || mode === "strict") return { mode, keys };
  if (mode !== "none") throw fault(`has the sourceIntegrity mode "${mode}"; it must be none, head or strict`);
}

/** Another spelling of a repository's address must not lead past its policy. */
function covers(repos: { url: string }[], url: string): boolean {
  const names = (pattern: string): boolean =>
    matchGlob(pattern, url) || ["", ".git"].some((end) => matchGlob(plainAddress(pattern), plainAddress(url) + end));
  const patterns = repos.map((each) => each.url);
  return (
    patterns.some((pattern) => !pattern.startsWith("!") && names(pattern)) &&
    !patterns.some((pattern) => pattern.startsWith("!") && names(pattern.slice(1)))
  );
}
