import * as z from "zod";
import type { Answer } from "../base/download.ts";
import type { Json } from "../base/json.ts";
import { header } from "./http.ts";

type Query = Record<string, string>;

/** `next` is only a query, so no answer can send the credentials elsewhere. */
type Page = { items: Json[]; next?: Query; total?: number; pages?: number };

/** The number of the page at hand, and how many items came before it. */
type SoFar = { page: number; before: number };

/** How a forge splits a list: the query for the first page, and how to read a page. */
export type Paging = { first: Query; page(answer: Answer, soFar: SoFar): z.ZodType<Page> };

export const items = z.array(z.custom<Json>());

/** The query of a link. Its host is the server's public name, which need not be the one that reaches it. */
export function queryOf(link: string): Query {
  return Object.fromEntries(new URLSearchParams(link.replace(/^[^?]*/, "")));
}

function linked(answer: Answer, relation: string): Query | undefined {
  const links = [...(header(answer, "link") ?? "").matchAll(/<([^<>]*)>[^<]*?\brel="?([^";,<]*)/g)];
  const link = links.find(([, , relations]) => relations?.split(" ").includes(relation))?.[1];
  return link === undefined ? undefined : queryOf(link);
}

function amount(text: string | undefined): number | undefined {
  return Number(text) || undefined;
}

/** A bare list, with the rest in headers: `Link` everywhere, and the totals of GitLab and Gitea. */
export function byHeaders(first: Query): Paging {
  return {
    first,
    page: (answer, { page, before }) => {
      const total = amount(header(answer, "x-total") ?? header(answer, "x-total-count"));
      const pages = amount(header(answer, "x-total-pages") ?? linked(answer, "last")?.page);
      return items.transform((found) => {
        // Several of Gitea's lists state their total and nothing else.
        const hasMore = header(answer, "x-next-page") || (found.length > 0 && before + found.length < (total ?? 0));
        const next = linked(answer, "next") ?? (hasMore ? { page: String(page + 1) } : undefined);
        return { items: found, next, total, pages };
      });
    },
  };
}

/** The same for a list whose total also counts items that are kept from its reader. */
export function withoutTotal({ first, page }: Paging): Paging {
  return { first, page: (answer, soFar) => page(answer, soFar).transform((found) => ({ ...found, total: undefined })) };
}
