import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { Failure } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { readJson } from "../base/json-extent.ts";
import { checkLimit } from "../base/limits.ts";
import { listAt, type Path, stringAt, valueAt } from "../base/objects/index.ts";
import { decodeText } from "../base/text.ts";

/** What a webhook tells of. */
export type News =
  /**
   * To a Git repository or a registry. With no `refs`, any may have moved, and with no `defaultBranch`, any may be it.
   * Refs are without `refs/heads/` or `refs/tags/`.
   */
  | { about: "push"; urls: string[]; refs?: string[]; defaultBranch?: string; paths?: string[] }
  /** Each of `names` is a way to name the repository: `OWNER/REPO`, or its number. */
  | { about: "pull request"; names: string[] };

export type Delivery = {
  header(name: string): string | undefined;
  body: Uint8Array;
  /** The value of `webhook.KEY` in `argocd-secret`. */
  secret(key: string): string | undefined;
};

type Sender = {
  /** Headers of which any tells its deliveries from others'. The first mostly names the event. */
  marks: [string, ...string[]];
  isGenuine(delivery: Delivery): boolean;
  news(event: string, payload: Json): News | undefined;
};

const MOST_PATHS = 1000;

const same = (a = "", b = ""): boolean =>
  timingSafeEqual(createHash("sha256").update(a).digest(), createHash("sha256").update(b).digest());

/** A forge for which no secret is set is believed, as in Argo CD. A delivery can only cause a look at the real repository. */
const signed =
  (key: string, header: string) =>
  (delivery: Delivery): boolean => {
    const secret = delivery.secret(key);
    const signature = delivery
      .header(header)
      ?.replace(/^sha256=/, "")
      .toLowerCase();
    return !secret || same(signature, createHmac("sha256", secret).update(delivery.body).digest("hex"));
  };

/** Of a form, Gitea and Gogs sign only the JSON in it. */
const signedInside =
  (key: string, header: string) =>
  (delivery: Delivery): boolean =>
    signed(key, header)({ ...delivery, body: Buffer.from(jsonTextIn(delivery.body)) });

/** GitHub, Gitea and Gogs can be told to send a form. */
function jsonTextIn(body: Uint8Array): string {
  const text = decodeText(body);
  // Only the first field is read, as millions of short ones would take forty times their size.
  return text.startsWith("payload=") ? (new URLSearchParams(text.split("&", 1)[0]).get("payload") ?? "") : text;
}

const bearing =
  (key: string, header: string) =>
  (delivery: Delivery): boolean =>
    !delivery.secret(key) || same(delivery.header(header), delivery.secret(key));

const shortRef = (ref: string): string => ref.replace(/^refs\/(heads|tags)\//, "");
const texts = (values: (Json | undefined)[]): string[] =>
  values.flatMap((value) => (value && typeof value !== "object" ? String(value) : []));
const at = (value: Json | undefined, ...paths: string[]): string[] =>
  texts(paths.map((path) => stringAt(value, ...(path.split(".") as Path))));

function push(urls: string[], refs: string[], [defaultBranch]: string[] = []): News {
  return { about: "push", urls, refs: refs.map(shortRef), defaultBranch: defaultBranch && shortRef(defaultBranch) };
}

const pull = (names: string[]): News => ({ about: "pull request", names });

/** Gitea and Gogs send what GitHub does. */
function likeGithub(event: string, payload: Json): News | undefined {
  if (event.startsWith("pull_request")) return pull(at(payload, "repository.full_name"));
  if (event !== "push") return undefined;
  const urls = at(payload, "repository.html_url", "repository.clone_url", "repository.ssh_url");
  return push(urls, at(payload, "ref"), at(payload, "repository.default_branch"));
}

/** A tag in GitHub's container registry. A source that names no tag follows `latest`. */
function published(payload: Json): News | undefined {
  const version = valueAt(payload, "package", "package_version");
  const [[tag], [address]] = [at(version, "container_metadata.tag.name"), at(version, "package_url")];
  if (stringAt(payload, "action") !== "published" || !tag || !address?.endsWith(`:${tag}`)) return undefined;
  return push([`oci://${address.slice(0, -tag.length - 1)}`], [tag], ["latest"]);
}

/** A push to Azure Repos names only the address for HTTPS, and that for SSH has another path. */
function withAzureSsh(url: string): string[] {
  const [, project, name] = /^https:\/\/(?:[^/@]*@)?dev\.azure\.com\/([^/]+\/[^/]+)\/_git\/([^/]+)$/.exec(url) ?? [];
  return name ? [url, `git@ssh.dev.azure.com:v3/${project}/${name}`] : [url];
}

// Gitea also sends the headers of Gogs and GitHub, so it comes first.
const SENDERS: Sender[] = [
  {
    marks: ["x-gitea-event"],
    isGenuine(delivery) {
      const keys = ["gogs.secret", "github.secret"].filter(delivery.secret);
      return keys.length === 0 || keys.some((key) => signedInside(key, "x-gitea-signature")(delivery));
    },
    news: likeGithub,
  },
  { marks: ["x-gogs-event"], isGenuine: signedInside("gogs.secret", "x-gogs-signature"), news: likeGithub },
  {
    marks: ["x-github-event"],
    isGenuine: signed("github.secret", "x-hub-signature-256"),
    news: (event, payload) => (event === "package" ? published(payload) : likeGithub(event, payload)),
  },
  {
    marks: ["x-gitlab-event"],
    isGenuine: bearing("gitlab.secret", "x-gitlab-token"),
    news(_, payload) {
      const [kind = ""] = at(payload, "object_kind", "event_name");
      if (kind === "merge_request")
        return pull([...texts([valueAt(payload, "project", "id")]), ...at(payload, "project.path_with_namespace")]);
      // The last is a system hook's, which is sent once for all the refs of a push.
      if (!["push", "tag_push", "repository_update"].includes(kind)) return undefined;
      return push(
        at(payload, "project.web_url", "project.git_ssh_url"),
        [payload, ...listAt(payload, "changes")].flatMap((change) => at(change, "ref")),
        at(payload, "project.default_branch"),
      );
    },
  },
  {
    marks: ["x-hook-uuid"],
    isGenuine: (delivery) => {
      const bare = (uuid?: string): string | undefined => uuid?.replace(/[{}]/g, "");
      return (
        !delivery.secret("bitbucket.uuid") ||
        same(bare(delivery.header("x-hook-uuid")), bare(delivery.secret("bitbucket.uuid")))
      );
    },
    news(_, payload) {
      if (valueAt(payload, "pullrequest")) return pull(at(payload, "repository.full_name"));
      if (!valueAt(payload, "push")) return undefined;
      const refs = listAt(payload, "push", "changes").flatMap((change) => at(change, "new.name", "old.name"));
      return push(at(payload, "repository.links.html.href"), refs);
    },
  },
  {
    marks: ["x-event-key"],
    isGenuine: signed("bitbucketserver.secret", "x-hub-signature"),
    news(event, payload) {
      const target = valueAt(payload, "pullRequest", "toRef", "repository");
      if (event.startsWith("pr:")) return pull([at(target, "project.key", "slug").join("/")]);
      if (event !== "repo:refs_changed" && event !== "mirror:repo_synchronized") return undefined;
      const urls = listAt(payload, "repository", "links", "clone").flatMap((link) => at(link, "href"));
      if (valueAt(payload, "refLimitExceeded") === true) return { about: "push", urls };
      return push(
        urls,
        listAt(payload, "changes").flatMap((change) => at(change, "ref.id")),
      );
    },
  },
  {
    marks: ["x-vss-activityid", "x-vss-subscriptionid"],
    isGenuine({ secret, header }) {
      const pair = ["username", "password"].map((part) => secret(`azuredevops.${part}`) ?? "").join(":");
      return pair === ":" || same(header("authorization"), `Basic ${Buffer.from(pair).toString("base64")}`);
    },
    news(_, payload) {
      const repository = valueAt(payload, "resource", "repository");
      const [event = ""] = at(payload, "eventType");
      if (event.startsWith("git.pullrequest")) return pull([at(repository, "project.name", "name").join("/")]);
      if (event !== "git.push") return undefined;
      const refs = listAt(payload, "resource", "refUpdates").flatMap((update) => at(update, "name"));
      return push(at(repository, "remoteUrl", "sshUrl").flatMap(withAzureSsh), refs, at(repository, "defaultBranch"));
    },
  },
];

/** Nothing for an event that is no news, such as a ping. Throws for a delivery that is not a forge's. */
export function readWebhook(delivery: Delivery): News | undefined {
  const sender = SENDERS.find(({ marks }) => marks.some((mark) => delivery.header(mark)));
  if (!sender) throw new Failure("invalid", "the headers are not those of a webhook that bowline knows");
  if (!sender.isGenuine(delivery)) throw new Failure("invalid", "the webhook's signature or secret is wrong");
  const payload = readJson(jsonTextIn(delivery.body), "the webhook's body");
  const news = sender.news(delivery.header(sender.marks[0]) ?? "", payload);
  // Each is held against every Application, and the sender may be anyone.
  const names = news?.about === "push" ? [...news.urls, ...(news.refs ?? [])] : (news?.names ?? []);
  checkLimit("webhookNameBytes", names.join(" ").length, "the webhook");
  checkLimit("webhookAddresses", news?.about === "push" ? news.urls.length : names.length, "the webhook");
  const paths = news?.about === "push" ? pathsIn(payload) : [];
  return news?.about === "push" && paths.length > 0 ? { ...news, paths } : news;
}

/** Some of the files that a push has touched, where its forge tells. */
function pathsIn(payload: Json): string[] {
  const commits = listAt(payload, "commits").slice(0, MOST_PATHS);
  const paths = commits.flatMap((commit) => ["added", "modified", "removed"].flatMap((how) => listAt(commit, how)));
  return texts(paths.slice(0, MOST_PATHS)).filter(({ length }) => length < 1000);
}
