import { Failure } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { Memo } from "../memo.ts";
import type { FolderNode } from "../nodes.ts";
import { Git } from "./git.ts";

type Config = ReadonlyMap<string, string>;

const parsed = new Memo<Config>(10_000, ({ size }) => size);

/** The keys of a file in the form of Git's configuration at the top of a tree, such as `.gitmodules`. */
export async function configIn(root: FolderNode, name: string): Promise<Config> {
  const file = (await root.entries()).get(name);
  if (file?.type !== "file") return new Map();
  return parsed.get(file.id, async () => {
    const args = ["config", "--no-includes", "--null", "--list", "--file", "-"];
    const input = decodeText(await file.read());
    const { stdout, stderr, exitCode } = await new Git({ bare: "/dev/null" }, "isolated").attempt(args, { input });
    if (exitCode !== 0) throw new Failure("invalid", `${name}: line ${/line (\d+)/.exec(stderr)?.[1]} is malformed`);
    return new Map(
      [...String(stdout).matchAll(/(?<![^\0])([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]),
    );
  });
}
