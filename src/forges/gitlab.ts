import * as z from "zod";
import type { Trust } from "../base/download.ts";
import { Api, NoSuchList, route } from "./api.ts";
import { tokenAt, trustOf } from "./credentials.ts";
import type { Branch, CommentTarget, Forge, Lookup, PullRequestFields, Repository, Thread } from "./forge.ts";
import { byHeaders, items, withoutTotal } from "./paging.ts";

const username = z
  .object({ username: z.string() })
  .nullish()
  .transform((user) => user?.username ?? "");
const strings = z.array(z.string()).nullish();

const mergeRequest = z
  .object({
    iid: z.int(),
    title: z.string(),
    source_branch: z.string(),
    target_branch: z.string(),
    sha: z.string().nullable(),
    labels: strings,
    author: username,
  })
  .transform((request) => ({
    number: request.iid,
    title: request.title,
    branch: request.source_branch,
    targetBranch: request.target_branch,
    headSha: request.sha ?? "",
    labels: request.labels ?? [],
    author: request.author,
  }));

const project = z.object({
  id: z.int(),
  path: z.string(),
  namespace: z.object({ full_path: z.string() }),
  default_branch: z.string().nullish(),
  ssh_url_to_repo: z.string().optional(),
  http_url_to_repo: z.string().optional(),
  topics: strings,
  tag_list: strings,
});

const branch = z
  .object({ name: z.string(), commit: z.object({ id: z.string() }) })
  .transform(({ name, commit }) => ({ name, sha: commit.id }));

const note = z.object({ id: z.int(), body: z.string(), author: username });

const paging = byHeaders({ per_page: "100" });

function apiAt(address: string, token: string | undefined, trust?: Trust): Api {
  const headers = token ? { "private-token": token } : undefined;
  return new Api(address, { suffix: "/api/v4", headers, trust, paging });
}

async function connect(fields: Omit<PullRequestFields<"gitlab">, "project">, lookup: Lookup): Promise<Api> {
  return apiAt(
    fields.api || "https://gitlab.com",
    await tokenAt(fields.tokenRef, lookup),
    await trustOf(fields, lookup),
  );
}

function repositoryOf(api: Api, found: z.infer<typeof project>): Repository {
  const base = route`projects/${found.id}/repository`;
  const { default_branch: main } = found;
  return {
    organization: found.namespace.full_path,
    name: found.path,
    id: String(found.id),
    urls: { ssh: found.ssh_url_to_repo, https: found.http_url_to_repo },
    labels: async () => (found.topics?.length ? found.topics : (found.tag_list ?? [])),
    defaultBranch: async () => (main ? api.find(route`${base}/branches/${main}`, branch) : undefined),
    branches: () => api.list(route`${base}/branches`, branch).catch(noBranches),
    async has(segments, { name }) {
      const path = segments.join("/");
      if (await api.exists(route`${base}/files/${path}?ref=${name}`)) return true;
      // Before 17.7, a folder that is not there is an empty list.
      return Boolean((await api.find(route`${base}/tree?path=${path}&ref=${name}&per_page=1`, items))?.length);
    },
  };
}

/** A project need not have a repository. */
function noBranches(error: unknown): Branch[] {
  if (error instanceof NoSuchList) return [];
  throw error;
}

export const gitlab: Forge<"gitlab", "gitlab"> = {
  async pullRequests(fields, lookup) {
    const api = await connect(fields, lookup);
    const labels = fields.labels?.length ? route`&labels=${fields.labels.join(",")}` : route``;
    const state = fields.pullRequestState || "all";
    return api.list(route`projects/${fields.project}/merge_requests?state=${state}${labels}`, mergeRequest);
  },

  async repositories(fields, lookup) {
    const { group, topic, includeSubgroups = false, includeSharedProjects = true, includeArchivedRepos } = fields;
    const api = await connect(fields, lookup);
    const scope = route`include_subgroups=${String(includeSubgroups)}&with_shared=${String(includeSharedProjects)}`;
    // `archived=true` would give only those. Argo CD lists them when the field is absent, so they must not vanish then.
    const archived = includeArchivedRepos === false ? route`&archived=false` : route``;
    const about = topic ? route`&topic=${topic}` : route``;
    const all = await api.list(route`groups/${group}/projects?${scope}${archived}${about}`, project);
    return all.map((one) => repositoryOf(api, one));
  },
};

export function gitlabThread({ api: address, token, repository, number }: CommentTarget): Thread {
  const api = apiAt(address, token);
  const notes = route`projects/${repository}/merge_requests/${number}/notes`;
  return {
    self: () => api.get(route`user`, username),
    // GitLab counts and pages the notes first, and then drops those that the token may not read.
    list: () => api.list(route`${notes}?sort=asc`, note, withoutTotal(paging)),
    create: (body) => api.send("POST", notes, { body }, note),
    update: (id, body) => api.send("PUT", route`${notes}/${id}`, { body }, note),
  };
}
