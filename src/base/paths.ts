import { posix } from "node:path";
import { Failure } from "./errors.ts";

// The paths here are relative to a repository's root, which is "", and have no `.` or `..` once resolved.

/** As many links as Linux follows for one path. */
const MAX_LINKS = 40;

/**
 * Where `path` leads from `folder` by its text alone, as Helm, Kustomize and Argo CD join paths.
 * Refuses one that is absolute or climbs above the root. `subject` says who named it.
 */
export function joinPath(folder: string, path: string, subject: string): string {
  if (leavesRoot(folder, path)) throw new Failure("refused", `${subject}: ${path} is outside the repository`);
  const joined = posix.join(folder, path).replace(/\/$/, "");
  return joined === "." ? "" : joined;
}

export function leavesRoot(folder: string, path: string): boolean {
  return posix.isAbsolute(path) || climbsOut(posix.join(folder, path));
}

/** Whether a normalized relative path leads above the folder that it starts from. */
export function climbsOut(path: string): boolean {
  return path === ".." || path.startsWith("../");
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** Whether a name from a Git tree or an archive can be written into a folder and stay there. */
export function isPlainName(name: string): boolean {
  return name !== "" && name !== "." && name !== ".." && !/[/\0]/.test(name);
}

export type FollowedPath = {
  /** The path with no link left in it. Nothing need exist there. */
  path: string;
  /** The links on the way. */
  links: string[];
};

/** Follows the symbolic links in a joined path as the kernel would, and refuses one that leaves the repository. */
export async function followLinks(
  path: string,
  targetOf: (path: string) => Promise<string | undefined>,
): Promise<FollowedPath> {
  const ahead = path.split("/");
  const links: string[] = [];
  const leaves = (): Failure =>
    new Failure("refused", `${links.at(-1) ?? path}: the symbolic link leads outside the repository`);
  let here = "";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === "" || name === ".") continue;
    if (name === ".." && here === "") throw leaves();
    const next = name === ".." ? parentPath(here) : childPath(here, name);
    const target = await targetOf(next);
    if (target === undefined) {
      here = next;
      continue;
    }
    links.push(next);
    if (posix.isAbsolute(target)) throw leaves();
    if (links.length > MAX_LINKS) throw new Failure("invalid", `${links[0]}: the symbolic links form a loop`);
    ahead.unshift(...target.split("/"));
  }
  return { path: here, links };
}
