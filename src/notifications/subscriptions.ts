import { z } from "zod";
import { checkLimit } from "../base/limits.ts";
import { matchesSelector, type ObjectMeta, parseSelector } from "../base/objects/index.ts";
import { parseYaml } from "../base/yaml/index.ts";
import { read } from "../model/index.ts";
import type { Configuration } from "./configuration.ts";

export type Subscription = { trigger: string; service: string; recipient: string };

const PREFIX = "notifications.argoproj.io/";

const listSchema = z.array(
  z.object({
    trigger: z.array(z.string()).optional(),
    destinations: z.array(z.object({ service: z.string(), recipients: z.array(z.coerce.string()).optional() })),
  }),
);

type Wish = { triggers?: string[]; service: string; recipients: string[] };

/** Those of an Application's annotations, of its project's, and of the ConfigMap. */
export function subscriptionsOf(
  own: ObjectMeta,
  project: ObjectMeta | undefined,
  configuration: Configuration,
): Subscription[] {
  const usual = configuration.subscriptions
    .filter(({ selector }) => !selector || matchesSelector(parseSelector(selector), own.labels))
    .flatMap(({ recipients, triggers }) =>
      recipients.map((each): Wish => {
        const [, service = "", recipient = ""] = /^([^:]*):?(.*)$/s.exec(each) ?? [];
        return { triggers, service, recipients: [recipient] };
      }),
    );
  const annotations = [own, project].flatMap((metadata) => Object.entries(metadata?.annotations ?? {}));
  let count = 0;
  const all = [...annotations.flatMap(wishesIn), ...usual].flatMap(({ service, ...wish }) => {
    const triggers = wish.triggers?.length ? wish.triggers : configuration.defaultTriggers(service);
    const recipients = wish.recipients.length > 0 ? wish.recipients : [""];
    count += triggers.length * recipients.length;
    checkLimit("subscriptions", count, "the subscriptions");
    return triggers.flatMap((trigger) => recipients.map((recipient) => ({ trigger, service, recipient })));
  });
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
}

function wishesIn([name, text]: [string, string]): Wish[] {
  if (name.startsWith(`${PREFIX}subscriptions`)) {
    const list = read(listSchema, parseYaml(text, name) ?? [], name).value;
    return list.flatMap(({ trigger: triggers, destinations }) =>
      destinations.map(({ service, recipients = [] }) => ({ triggers, service, recipients })),
    );
  }
  if (!name.startsWith(`${PREFIX}subscribe.`)) return [];
  const [first = "", second] = name.slice(`${PREFIX}subscribe.`.length).split(".");
  const recipients = text.split(";").flatMap((each) => each.trim() || []);
  return [second ? { triggers: [first], service: second, recipients } : { service: first, recipients }];
}
