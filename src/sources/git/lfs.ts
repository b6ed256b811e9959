import { createHash } from "node:crypto";
import { exchange, httpUrl, jsonIn } from "../../base/download.ts";
import { Failure } from "../../base/errors.ts";
import { type Json, stringifyJson } from "../../base/json.ts";
import { checkLimit } from "../../base/limits.ts";
import { numberAt, stringAt, stringMapAt, valueAt } from "../../base/objects/index.ts";
import { run } from "../../base/programs/index.ts";
import { withoutFinalSlash } from "../../base/repository.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import type { Credentials } from "../credentials.ts";
import type { Downloads } from "../downloads.ts";
import type { FolderNode, TreeNode } from "../nodes.ts";
import { type SshAddress, shownUrl, sshAddressOf } from "../urls.ts";
import { configIn } from "./config.ts";
import { sshCause, withSsh } from "./ssh.ts";

/** What Git holds in place of a large file. */
export type Pointer = { oid: string; size: number };

type Link = { href: string; headers?: Record<string, string> };

const POINTER_START = "version https://git-lfs.github.com/spec/";
const MEDIA_TYPE = "application/vnd.git-lfs+json";

export function isPointer(bytes: Buffer): boolean {
  return bytes.length < 1024 && bytes.toString("latin1").startsWith(POINTER_START);
}

function pointerIn(bytes: Buffer): Pointer | undefined {
  if (!isPointer(bytes)) return undefined;
  const [, oid, size] = /^\S+ \S+\s+oid sha256:([0-9a-f]{64})\s+size (\d+)\s*$/.exec(String(bytes)) ?? [];
  if (oid) return { oid, size: Number(size) };
  throw new Failure("unsupported", "a Git LFS pointer is malformed, or needs an extension");
}

/**
 * A folder in which each pointer reads as its file. Anyone can commit a pointer, so `owner` becomes part of every id:
 * what is cached by those is not served to a repository that merely has the same ones.
 */
export function withLargeFiles(
  folder: FolderNode,
  owner: string,
  fetch: (pointer: Pointer) => Promise<Buffer>,
): FolderNode {
  const whole = async (bytes: Buffer): Promise<Buffer> => {
    const pointer = pointerIn(bytes);
    if (!pointer) return bytes;
    checkLimit("fileBytes", pointer.size, `the Git LFS object ${pointer.oid.slice(0, 12)}`);
    return fetch(pointer);
  };
  const replaced = (node: TreeNode): TreeNode => {
    if (node.type === "folder") return withLargeFiles(node, owner, fetch);
    return node.type === "file" ? { ...node, id: `${node.id}-${owner}`, read: () => node.read().then(whole) } : node;
  };
  const entries = async () => new Map([...(await folder.entries())].map(([name, node]) => [name, replaced(node)]));
  return { type: "folder", id: `${folder.id}-${owner}`, entries };
}

/** A file from the LFS server of the repository whose top folder is `root`, by the batch protocol. */
export function fetchLargeFile(
  pointer: Pointer,
  { root, credentials, downloads }: { root: FolderNode; credentials: Credentials; downloads: Downloads },
): Promise<Buffer> {
  const subject = `the Git LFS object ${pointer.oid.slice(0, 12)} of ${shownUrl(credentials.url)}`;
  const fetch = async (): Promise<Buffer> => {
    const server = await serverOf(root, credentials);
    const answer = await exchange(`${withoutFinalSlash(server.href)}/objects/batch`, {
      method: "POST",
      headers: {
        ...(server.headers ?? (await credentials.headersFor(server.href))),
        accept: MEDIA_TYPE,
        "content-type": MEDIA_TYPE,
      },
      body: stringifyJson({ operation: "download", transfers: ["basic"], objects: [pointer] }),
      trust: credentials.trustFor,
    });
    if (answer.status !== 200) throw new Failure("unavailable", `${subject}: the server answered ${answer.status}`);
    const object = valueAt(jsonIn(answer), "objects", 0);
    // The batch succeeds as a whole, and each object has a status of its own.
    const code = numberAt(object, "error", "code") ?? 404;
    if (code !== 404 && code !== 410) throw new Failure("unavailable", `${subject}: the server answered ${code}`);
    const link = linkIn(valueAt(object, "actions", "download"));
    if (!link) throw new Failure("unavailable", `${subject}: the server does not have it`);
    const bytes = await downloads.fetch(link.href, credentials, link.headers);
    if (createHash("sha256").update(bytes).digest("hex") === pointer.oid) return bytes;
    throw new Failure("unavailable", `${subject} is corrupt: it does not have that hash`);
  };
  return downloads.lasting({ key: ["lfs", credentials.url, credentials.id, pointer.oid], subject, fetch });
}

async function serverOf(root: FolderNode, credentials: Credentials): Promise<Link> {
  const named = (await configIn(root, ".lfsconfig")).get("lfs.url");
  if (named && httpUrl(named)) return { href: named };
  const ssh = sshAddressOf(credentials.url);
  return ssh ? askOverSsh(ssh, credentials) : { href: credentials.url.replace(/(\.git)?\/*$/, ".git/info/lfs") };
}

/** A server that is reached over SSH tells where its large files are, with a token for them. */
function askOverSsh(address: SshAddress, credentials: Credentials): Promise<Link> {
  const { user, host, port, path } = address;
  const shown = shownUrl(credentials.url);
  const quoted = /^[\w./~-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const args = [...(port ? ["-p", port] : []), "--", user ? `${user}@${host}` : host];
  return withSsh(address, credentials, async ({ cwd, env }) => {
    const command = [
      "-c",
      `${env.GIT_SSH_COMMAND ?? "ssh"} "$@"`,
      "ssh",
      ...args,
      `git-lfs-authenticate ${quoted} download`,
    ];
    const { stdout, stderr, exitCode } = await run("sh", command, { cwd });
    const link = exitCode === 0 && linkIn(parseYaml(String(stdout), `the answer of ${shown}`));
    if (link) return link;
    throw new Failure("unavailable", `${shown}: ${sshCause(stderr) ?? "the server does not offer Git LFS"}`);
  });
}

function linkIn(value: Json | undefined): Link | undefined {
  const href = stringAt(value, "href");
  const headers = stringMapAt(value, "header");
  return href ? { href, ...(Object.keys(headers).length > 0 && { headers }) } : undefined;
}
