import type * as z from "zod";
import { digest } from "../base/digest.ts";
import { type Answer, shownUrl } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { field, type Json } from "../base/json.ts";
import { checkLimit } from "../base/limits.ts";
import { withoutFinalSlash } from "../base/repository.ts";
import { addressOf, ask, type Call, checkSuccess, jsonOf, Rejection } from "./http.ts";
import type { Paging } from "./paging.ts";
import { unlessLimited } from "./rate-limits.ts";

/** A path and query below an API's address, in which every value is escaped. */
export type Route = { readonly escaped: string };

/** Makes a `Route`. A list gives one segment for each item. */
export function route(parts: TemplateStringsArray, ...values: (string | number | string[] | Route)[]): Route {
  const escaped = values.map((value) =>
    typeof value === "object" && "escaped" in value ? value.escaped : [value].flat().map(escapeText).join("/"),
  );
  return { escaped: String.raw(parts, ...escaped) };
}

// Going through UTF-8 replaces a lone surrogate, on which encodeURIComponent throws.
function escapeText(value: string | number): string {
  return encodeURIComponent(Buffer.from(String(value)).toString());
}

/** The first page of a list is not there. A later page that is not there is a plain failure. */
export class NoSuchList extends Failure {}

/** When an item goes between two pages, another slips back onto the page already read. Only a total shows that. */
type Walk = { items: Map<string, Json>; mayHaveGap: boolean };

type Options = Pick<Call, "headers" | "trust"> & { paging: Paging; suffix?: string };

/** A forge's REST API. Every answer is checked against its shape, and a list is whole or it is a failure. */
export class Api {
  readonly #base: URL;
  readonly #options: Options;

  /** `suffix` is the API's path on its server, which `address` may leave out. */
  constructor(address: string, options: Options) {
    const { suffix = "" } = options;
    this.#base = addressOf(address);
    const path = withoutFinalSlash(this.#base.pathname);
    this.#base.pathname = `${path.endsWith(suffix) ? path : path + suffix}/`;
    this.#options = options;
  }

  async get<Shape extends z.ZodType>(path: Route, shape: Shape, call: Call = {}): Promise<z.infer<Shape>> {
    const url = this.#url(path);
    return shaped(url, shape, jsonOf(url, await this.#ask(url, call)));
  }

  send<Shape extends z.ZodType>(
    method: Call["method"],
    path: Route,
    json: Json,
    shape: Shape,
  ): Promise<z.infer<Shape>> {
    return this.get(path, shape, { method, json });
  }

  /** Like `get`, for something that need not exist. */
  async find<Shape extends z.ZodType>(path: Route, shape: Shape): Promise<z.infer<Shape> | undefined> {
    const url = this.#url(path);
    const answer = await this.#ask(url);
    return answer.status === 404 || answer.status === 204 ? undefined : shaped(url, shape, jsonOf(url, answer));
  }

  async exists(path: Route): Promise<boolean> {
    const url = this.#url(path);
    const answer = await this.#ask(url);
    if (answer.status !== 404) checkSuccess(url, answer);
    return answer.status !== 404;
  }

  async list<Shape extends z.ZodType>(
    path: Route,
    item: Shape,
    paging = this.#options.paging,
  ): Promise<z.infer<Shape>[]> {
    const { items, mayHaveGap } = await this.#walk(this.#url(path), paging, NoSuchList);
    const again = mayHaveGap ? (await this.#walk(this.#url(path), paging, Failure)).items : [];
    return shaped(this.#url(path), item.array(), [...new Map([...items, ...again]).values()]);
  }

  async #walk(url: URL, paging: Paging, NotFound: typeof Failure): Promise<Walk> {
    const items = new Map<string, Json>();
    const stated = { total: 0, pages: 0 };
    let pages = 0;
    let filled = 0;
    let before = 0;
    for (let query: Record<string, string> | undefined = paging.first; query; ) {
      checkLimit("forgePages", ++pages, shownUrl(url));
      url.search = new URLSearchParams({ ...Object.fromEntries(url.searchParams), ...query }).toString();
      const answer = await this.#ask(url);
      if (answer.status === 404 && pages === 1) throw new NotFound("invalid", new Rejection(url, answer).message);
      const page = shaped(url, paging.page(answer, { page: pages, before }), jsonOf(url, answer));
      before += page.items.length;
      const known = items.size;
      for (const found of page.items) items.set(identityOf(found), found);
      if (items.size > known) filled++;
      else if (page.next && page.items.length > 0) throw incomplete(url, "a page comes twice");
      stated.total = Math.max(stated.total, page.total ?? 0);
      stated.pages = Math.max(stated.pages, page.pages ?? 0);
      query = page.next;
    }
    if (items.size < stated.total) throw incomplete(url, `it has ${items.size} of ${stated.total} items`);
    if (pages < stated.pages) throw incomplete(url, `it has ${pages} of ${stated.pages} pages`);
    return { items, mayHaveGap: filled > 1 && stated.total === 0 };
  }

  #url({ escaped }: Route): URL {
    // No escape keeps a dot segment from being resolved.
    const [path = ""] = escaped.split("?");
    if (path.split("/").some((segment) => /^\.{0,2}$/.test(segment))) {
      throw new Failure("invalid", `${shownUrl(this.#base)}${path}: a name in this path is empty, "." or ".."`);
    }
    return new URL(`./${escaped}`, this.#base);
  }

  #ask(url: URL, call: Call = {}): Promise<Answer> {
    const { headers, trust } = this.#options;
    return unlessLimited(digest([url.origin, headers ?? {}]), url, () => ask(url, { headers, trust, ...call }));
  }
}

/** An item comes twice when another is added ahead of it between two pages. */
function identityOf(item: Json): string {
  const id = ["pullRequestId", "iid", "number", "uuid", "id"].map((name) => field(item, name) ?? null);
  return digest(id.some((part) => part !== null) ? id : (field(item, "name") ?? item));
}

function incomplete(url: URL, reason: string): Failure {
  return new Failure("unavailable", `${shownUrl(url)}: the list is not whole: ${reason}`);
}

function shaped<Shape extends z.ZodType>(url: URL, shape: Shape, value: Json): z.infer<Shape> {
  const { success, data, error } = shape.safeParse(value);
  if (success) return data;
  const place = error.issues[0]?.path.join(".");
  throw new Failure(
    "unavailable",
    `${shownUrl(url)}: the answer is not what this API gives${place ? `, at ${place}` : ""}`,
  );
}
