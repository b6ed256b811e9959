import { describe, expect, test } from "vitest";
import { forges, linked, serve, TOKEN } from "../../test/support/forges.ts";
import { commentLimit, keepComment } from "./index.ts";

const MARKER = "<!-- preview -->";
const issue = { all: "/repos/acme/shop/issues/7/comments", one: "PATCH /repos/acme/shop/issues/comments" };
const notes = "/projects/acme%2Fshop/merge_requests/7/notes";
const paths = { github: issue, gitea: issue, gitlab: { all: notes, one: `PUT ${notes}` } };

describe.each(Object.entries(paths))("%s", (forge, { all, one }) => {
  const { prefix, header } = forges[forge];

  /** Three comments by somebody else come first, and fill more than a page. */
  async function start({ knowsItself = true } = {}) {
    const comments = ["hello", `${MARKER} mine now`, "bye"].map((body, index) => ({ id: index + 1, body, by: "eve" }));
    const shown = ({ id, body, by }) => ({ id, body, user: { login: by }, author: { username: by } });
    const user = knowsItself ? { body: { login: "ci[bot]", username: "ci[bot]" } } : { status: 403 };
    const { address } = await serve((url, { method, headers }, sent) => {
      if (headers[header[0]] !== header[1]) return { status: 401 };
      const call = `${method} ${url.pathname.slice(prefix.length)}`;
      if (call === "GET /user") return user;
      if (call === `GET ${all}`) return linked(comments.map(shown), url);
      if (call === `POST ${all}`) comments.push({ id: comments.length + 1, by: "ci[bot]" });
      const comment = call === `POST ${all}` ? comments.at(-1) : comments.find(({ id }) => call === `${one}/${id}`);
      comment.body = sent.body.trim();
      return { body: shown(comment) };
    });
    const target = { forge, api: address, repository: "acme/shop", number: 7, token: TOKEN };
    return { comments, keep: async (body) => (await keepComment(target, MARKER, body)).outcome };
  }

  test.runIf(forge !== "github")("a token that may not ask who it is writes nothing", async () => {
    const { comments, keep } = await start({ knowsItself: false });
    await expect(keep("one")).rejects.toThrow("/user: the server answered 403");
    expect(comments.map(({ body }) => body)).toEqual(["hello", `${MARKER} mine now`, "bye"]);
  });

  test.each(forge === "github" ? ["user", "App"] : ["user"])(
    "the token of a %s keeps one comment of its own",
    async (kind) => {
      const { comments, keep } = await start({ knowsItself: kind === "user" });
      expect([await keep("one\n"), await keep("one\n"), await keep(`two ${MARKER}`)]).toEqual([
        "created",
        "unchanged",
        "updated",
      ]);
      expect(comments.map(({ body }) => body)).toEqual(["hello", `${MARKER} mine now`, "bye", `two ${MARKER}`]);
    },
  );

  test("a comment may reach the limit, but not pass it", async () => {
    const { keep } = await start();
    await expect(keep(MARKER.padEnd(commentLimit(forge) + 1, "x"))).rejects.toMatchObject({ kind: "refused" });
    expect(await keep(MARKER.padEnd(commentLimit(forge), "x"))).toBe("created");
  });
});

test("GitLab's count of notes may include some that the token cannot read", async () => {
  const own = { id: 9, body: `${MARKER}\none`, author: { username: "ci" } };
  const { address } = await serve(({ pathname, searchParams }) => {
    if (pathname.endsWith("/user")) return { body: own.author };
    const page = Number(searchParams.get("page") ?? 1);
    const headers = { "x-total": 101, "x-total-pages": 2, "x-next-page": page === 1 ? 2 : "" };
    return { headers, body: page === 2 ? [own] : [] };
  });
  const target = { forge: "gitlab", api: address, repository: "acme/shop", number: 7, token: TOKEN };
  expect(await keepComment(target, MARKER, "one")).toMatchObject({ outcome: "unchanged" });
});
