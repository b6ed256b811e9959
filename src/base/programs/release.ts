import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { unpack } from "../archive.ts";
import { download } from "../download.ts";
import { Failure } from "../errors.ts";
import { withoutFinalSlash } from "../repository.ts";
import { decodeText } from "../text.ts";
import type { Release } from "./catalog.ts";
import { isExecutable } from "./executable.ts";

/** Downloads and checks a release, and returns the program's path under `folder`. */
export async function fromRelease(
  release: Release,
  folder: string,
  onProgress: (message: string) => void,
): Promise<string> {
  const name = posix.basename(release.url);
  const url = mirrored(release.url);
  onProgress(`from ${new URL(url).host}`);
  const expected = checksumIn(decodeText(await download(mirrored(release.checksums))), name);
  if (!expected) throw new Failure("refused", `${posix.basename(release.checksums)} has no checksum for ${name}`);
  const bytes = await download(url, { onProgress: byQuarters(onProgress) });
  const actual = createHash(expected.length === 64 ? "sha256" : "sha512")
    .update(bytes)
    .digest("hex");
  if (actual !== expected)
    throw new Failure("refused", `${name} does not match its published checksum, and was discarded`);

  await mkdir(folder, { recursive: true });
  const path = join(folder, release.member ?? name);
  if (release.member) await unpack(bytes, folder, name);
  else await writeFile(path, bytes, { mode: 0o755 });
  if (!isExecutable(path)) throw new Failure("invalid", `${name} holds no program ${release.member}`);
  return path;
}

/** A mirror serves `https://HOST/PATH` as `MIRROR/HOST/PATH`. */
function mirrored(url: string): string {
  const mirror = process.env.BOWLINE_MIRROR;
  if (!mirror) return url;
  if (!/^https?:\/\//.test(mirror) || !URL.canParse(mirror))
    throw new Failure("invalid", "BOWLINE_MIRROR is not an http or https URL");
  return `${withoutFinalSlash(mirror)}/${url.slice("https://".length)}`;
}

/** Reads a lone checksum, the `CHECKSUM  NAME` lines of sha256sum, or the `NAME: {hash: CHECKSUM}` of envtest's index. */
export function checksumIn(text: string, name: string): string | undefined {
  const words = text.trim().split(/\s+/);
  const candidates = words.flatMap((word, i) => {
    if (word === name || word === `*${name}`) return words[i - 1] ?? [];
    return word === `${name}:` && words[i + 1] === "hash:" ? (words[i + 2] ?? []) : [];
  });
  return (words.length === 1 ? words : candidates).find((word) => /^([0-9a-f]{64}){1,2}$/.test(word));
}

function byQuarters(onProgress: (message: string) => void): (received: number, total: number | undefined) => void {
  let told = 0;
  return (received, total) => {
    const quarters = total ? Math.floor((received / total) * 4) : 0;
    if (!total || quarters === told) return;
    told = quarters;
    onProgress(`(${quarters * 25}% of ${Math.ceil(total / 1e6)} MB)`);
  };
}
