import { exchange, isPassing } from "../base/download.ts";
import { Failure } from "../base/errors.ts";
import { isObject, stringifyJson } from "../base/json.ts";
import { stringAt, valueAt } from "../base/objects/index.ts";
import { redactValues } from "../base/redact.ts";
import { retryAfter } from "../base/retry-after.ts";
import { Busy } from "./outbox.ts";
import type { Scripts } from "./scripts.ts";
import { SERVICES } from "./services/index.ts";
import type { Call } from "./services/service.ts";
import type { Subscription } from "./subscriptions.ts";

const ANSWER_MILLISECONDS = 15_000;

/** Renders a notification and hands it to its service. No error names a Secret's value, or an address, which may be one. */
export async function deliver(
  { service: name, recipient }: Subscription,
  templates: string[],
  scripts: Scripts,
): Promise<void> {
  const { configuration } = scripts;
  try {
    const { type, settings, place } = configuration.service(name);
    const service = Object.hasOwn(SERVICES, type) && SERVICES[type];
    if (!service) throw new Failure("unsupported", `${place}: the service ${type} is not implemented`);
    const template = configuration.template(templates);
    const origin = configuration.values.place(`template.${templates.join(", ")}`);
    const own = type === "webhook" ? valueAt(template, type, name) : template[type];
    const wanted = { message: template.message ?? "", part: { ...service.usual, ...(isObject(own) && own) } };
    const texts = await scripts.rendered(wanted, origin, { serviceType: name, recipient });
    const notice = { recipient, message: stringAt(texts, "message") ?? "", template: templates[0] ?? "", call };
    await service.send({ value: settings, origin: place }, { value: valueAt(texts, "part") ?? {}, origin }, notice);
  } catch (error) {
    if (error instanceof Failure)
      error.message = redactValues(error.message, Object.values(configuration.secrets.data)).replace(
        /https?:\/\/\S+/g,
        "the receiver:",
      );
    throw error;
  }
}

const call: Call = async (url, { method = "POST", headers, json, body, insecure }) => {
  const signal = AbortSignal.timeout(ANSWER_MILLISECONDS);
  const answer = await exchange(url, {
    method,
    headers: { ...(json && { "content-type": "application/json" }), ...headers },
    body: json ? stringifyJson(json) : body,
    trust: { insecure },
    signal,
  }).catch((error) => {
    throw signal.aborted ? new Busy("the receiver did not answer in time") : error;
  });
  const { status } = answer;
  if (status < 300) return answer;
  const message = `the receiver answered ${status}`;
  if (isPassing(status)) throw new Busy(message, retryAfter(answer.headers));
  throw new Failure("invalid", message);
};
