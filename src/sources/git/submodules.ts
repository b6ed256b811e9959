import { Failure } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import { isOci } from "../../base/repository.ts";
import type { Submodule } from "../tree.ts";
import { isLocal, shownUrl } from "../urls.ts";
import { configIn } from "./config.ts";

/** A commit in a tree that `.gitmodules` does not speak of, as `git add` makes of a nested checkout. */
export class StraySubmodule extends Failure {}

/** Where a submodule of the repository at `parent` is fetched from, or nothing if it is to stay empty. */
export async function submoduleUrl({ root, path }: Submodule, parent: string): Promise<string | undefined> {
  const config = await configIn(root, ".gitmodules");
  const [key] = [...config].find(([name, value]) => /^submodule\..*\.path$/s.test(name) && value === path) ?? [];
  const setting = (name: string): string | undefined => key && config.get(key.replace(/path$/, name));
  const written = setting("url");
  if (!written)
    throw new StraySubmodule("invalid", `${path} is a Git submodule, and .gitmodules gives no address for it`);
  if (setting("update") === "none") return undefined;
  checkLimit("addressBytes", written.length, `.gitmodules, for ${path}`);
  const url = resolved(written, parent);
  if (isOci(url) || (isLocal(url) && !isLocal(parent)))
    throw new Failure("refused", `the submodule ${path} is at ${shownUrl(url)}, which is no Git server`);
  return url;
}

/** Git takes a relative address from the repository as if that were a folder. */
function resolved(address: string, parent: string): string {
  const [, steps, rest = ""] = /^((?:\.\.?\/)+)(.*)$/s.exec(address) ?? [];
  if (!steps) return address;
  const [, server = "", path = ""] = /^([^/:]+:\/\/[^/]*\/|[^/:]+:|)(.*?)\/*$/s.exec(parent) ?? [];
  const names = path.split("/");
  const climbs = steps.split("../").length - 1;
  if (climbs > names.length) throw new Failure("invalid", `.gitmodules: ${address} leads above ${shownUrl(server)}`);
  return server + [...names.slice(0, names.length - climbs), rest].join("/");
}
