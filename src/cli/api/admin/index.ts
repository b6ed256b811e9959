import { ACTIONS, INITIAL_PASSWORD, PROJECT_RESOURCES, policyIn, RESOURCES } from "../../../access/index.ts";
import { Failure } from "../../../base/errors.ts";
import { stringMapAt } from "../../../base/objects/index.ts";
import { parseYaml } from "../../../base/yaml/index.ts";
import { core } from "../../../kube/index.ts";
import { secretValues, Values } from "../../../settings/index.ts";
import { print, printable, say } from "../../terminal.ts";
import { command, type Group, Misuse, text, toggle, type ValuesOf } from "../command.ts";
import { textFrom } from "../files.ts";
import type { Globals } from "../globals.ts";
import { NAMES } from "../names.ts";
import { exportCommand } from "./backup.ts";
import { CLUSTER, withCluster } from "./cluster.ts";
import { importCommand } from "./restore.ts";

const POLICY = {
  ...CLUSTER,
  "policy-file": text("a CSV file or a ConfigMap, in place of the cluster's argocd-rbac-cm"),
};

async function policyValues(flags: ValuesOf<typeof POLICY>, globals: Globals): Promise<Values> {
  const file = flags["policy-file"];
  if (!file) {
    const name = "argocd-rbac-cm";
    const found = await withCluster({ flags, globals }, (client, namespace) =>
      client.get({ resource: core.configMaps, namespace, name }),
    );
    if (!found) throw new Failure("invalid", `the namespace has no ${name}; pass --namespace or --policy-file`);
    return new Values(name, stringMapAt(found, "data"));
  }
  const content = await textFrom(file);
  const isConfigMap = /^\W*kind\W+ConfigMap\b/m.test(content);
  return new Values(file, isConfigMap ? stringMapAt(parseYaml(content, file), "data") : { "policy.csv": content });
}

/** A resource may be shortened, as in `app` or `repos`. */
function resourceCalled(word: string): (typeof RESOURCES)[number] | undefined {
  const stem = word
    .replace(/^appsets?$/, "applicationsets")
    .replace(/^keys?$/, "gpgkeys")
    .replace(/(ies|s|y)$/, "");
  return RESOURCES.find((each) => each === word) ?? RESOURCES.find((each) => stem.length > 2 && each.startsWith(stem));
}

const can = command({
  name: "can",
  summary: "ask a policy whether a role, user or group has a right; exit 1 if not",
  args: "SUBJECT ACTION RESOURCE [OBJECT]",
  flags: {
    ...POLICY,
    "default-role": text("in place of policy.default"),
    "use-builtin-policy": toggle("count role:admin and role:readonly", { usual: true }),
    strict: toggle("refuse an action or a resource that does not exist", { usual: true }),
    quiet: toggle("print nothing", { short: "q" }),
  },
  async run({ args: [subject = "", action = "", word = "", given = ""], flags, globals }) {
    const resource = resourceCalled(word);
    if (flags.strict && !resource) throw new Misuse(`RESOURCE must be one of ${RESOURCES.join(", ")}`);
    if (flags.strict && !ACTIONS.some((each) => each === action.split("/")[0]))
      throw new Misuse(`ACTION must be one of ${ACTIONS.join(", ")}`);
    const isScoped = PROJECT_RESOURCES.slice(0, 4).some((each) => each === resource);
    const object = isScoped && ["", "*"].includes(given) ? "*/*" : given;
    const policy = policyIn(await policyValues(flags, globals), {
      defaultRole: flags["default-role"],
      withoutBuiltIn: !flags["use-builtin-policy"],
    });
    const may = policy.judge(
      { kind: "account", subject, groups: [] },
      { resource: resource ?? (word as never), action },
    )(object);
    if (!flags.quiet) print(may ? "Yes" : "No");
    return may ? 0 : 1;
  },
});

const validate = command({
  name: "validate",
  summary: "check that a policy can be read; exit 1 if not",
  flags: POLICY,
  async run({ flags, globals }) {
    const values = await policyValues(flags, globals);
    try {
      policyIn(values);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      print(printable(`Policy is invalid: ${error.message}`));
      return 1;
    }
    print("Policy is valid.");
    return 0;
  },
});

const initialPassword = command({
  name: "initial-password",
  summary: "print the admin's first password",
  flags: CLUSTER,
  async run({ flags, globals }) {
    const { secret: name, key } = INITIAL_PASSWORD;
    const secret = await withCluster({ flags, globals }, (client, namespace) =>
      client.get({ resource: core.secrets, namespace, name }),
    );
    const password = secret && secretValues(secret).text(key);
    if (!password) throw new Failure("invalid", `the namespace has no Secret ${name}`);
    print(password);
    say("\nChange it with `bowline account update-password`, and then delete that Secret.");
  },
});

export const admin: Group = {
  ...NAMES.admin,
  commands: [
    exportCommand,
    importCommand,
    initialPassword,
    {
      name: "settings",
      summary: "check settings",
      commands: [{ name: "rbac", summary: "check a policy", commands: [can, validate] }],
    },
  ],
};
