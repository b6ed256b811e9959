import { z } from "zod";
import { withoutFinalSlash } from "../../base/repository.ts";
import { basic, flag, login, service, text } from "./service.ts";

export const webhook = service({
  settings: z.object({
    url: z.string(),
    headers: z.array(z.object({ name: z.string(), value: z.coerce.string() })).optional(),
    basicAuth: login,
    insecureSkipVerify: flag,
  }),
  part: z.object({ method: text, path: text, body: text }),
  send({ url, headers = [], basicAuth, insecureSkipVerify: insecure }, { method, path, body }, { message, call }) {
    const address = path ? `${withoutFinalSlash(url)}/${path.replace(/^\/+/, "")}` : url;
    const given = Object.fromEntries(headers.map(({ name, value }) => [name.toLowerCase(), value]));
    return call(address, {
      method: method || "GET",
      headers: { ...given, ...basic(basicAuth) },
      body: body || message || undefined,
      insecure,
    });
  },
});
