import { Failure } from "../../../base/errors.ts";
import { equal, type Json } from "../../../base/json.ts";
import { without } from "../../../base/objects/index.ts";
import type { Application, ApplicationSpec } from "../../../model/index.ts";
import { fromJson, type Operations } from "../../../wire/index.ts";
import { print, printable } from "../../terminal.ts";
import { command, Misuse, repeated, text, toggle } from "../command.ts";
import { editInEditor } from "../edit.ts";
import { manifestsFrom, originOf } from "../files.ts";
import { log } from "../log.ts";
import { show } from "../print.ts";
import { mapIn } from "../values.ts";
import { chosen, NAMESPACE, type Naming, namingOf, SELECTOR, SOURCE, sourceIndex, splitName } from "./naming.ts";
import { SPEC_FLAGS, setsSource, withFlags } from "./spec-flags.ts";
import { untilDeleted } from "./waiting.ts";

const VALIDATE = { validate: toggle("refuse a spec that does not render", { usual: true }) };
const BLANK: Application = {
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name: "" },
  spec: { project: "", destination: {} },
};

export async function changeSpec(
  api: Operations,
  { validate, ...naming }: Naming & { validate?: boolean },
  edit: (spec: ApplicationSpec) => Promise<ApplicationSpec> | ApplicationSpec,
): Promise<void> {
  const { spec } = await api.call("applications.get", naming);
  const next = await edit(spec);
  if (!equal(next, spec)) await api.call("applications.updateSpec", { ...naming, spec: next, validate });
}

async function applicationsFrom(place: string): Promise<Application[]> {
  const objects = (await manifestsFrom(place)).map(({ object }) => object);
  if (objects.length === 0 || objects.some(({ kind }) => kind !== "Application"))
    throw new Failure("invalid", `${originOf(place)}: must hold Applications, and nothing else`);
  return objects.map((object) => ({ ...BLANK, ...fromJson("Application", object, originOf(place)) }));
}

export const create = command({
  name: "create",
  summary: "create an Application from flags, or those of a file",
  args: "[APPNAME]",
  flags: {
    ...SPEC_FLAGS,
    ...NAMESPACE,
    ...VALIDATE,
    file: text("a file or URL with Applications, or - for standard input", { short: "f" }),
    name: text("the same as APPNAME"),
    label: repeated("a label, as key=value", { short: "l" }),
    annotations: repeated("an annotation, as key=value"),
    "set-finalizer": toggle("have its objects deleted with it, also by kubectl"),
    upsert: toggle("replace one that differs"),
  },
  async run(invocation) {
    const { args, flags, api } = invocation;
    const [name, namespace] = splitName(args[0] ?? flags.name, flags["app-namespace"]);
    if (!name && !flags.file) throw new Misuse("missing APPNAME, or --file");
    for (const { metadata: own, spec } of flags.file ? await applicationsFrom(flags.file) : [BLANK]) {
      if (name && own.name && name !== own.name) throw new Misuse(`the file is about "${own.name}", and not "${name}"`);
      const metadata = {
        name: name || own.name,
        namespace: namespace || own.namespace,
        labels: { ...own.labels, ...mapIn(flags.label, "label") },
        annotations: { ...own.annotations, ...mapIn(flags.annotations, "annotations") },
        finalizers: [
          ...new Set([
            ...(own.finalizers ?? []),
            ...(flags["set-finalizer"] ? ["resources-finalizer.argocd.argoproj.io"] : []),
          ]),
        ],
      };
      const application = { ...BLANK, metadata, spec: await withFlags(spec, 0, invocation) };
      const operations = await api();
      const before = await operations
        .call("applications.get", { name: metadata.name, appNamespace: metadata.namespace })
        .catch(() => undefined);
      const after = await operations.call("applications.create", {
        application,
        upsert: flags.upsert,
        validate: flags.validate,
      });
      const essence = ({ spec, metadata: { labels, annotations, finalizers } }: Application): Json => ({
        spec,
        labels,
        annotations,
        finalizers,
      });
      print(
        printable(
          `application '${metadata.name}' ${!before ? "created" : equal(essence(before), essence(after)) ? "unchanged" : "updated"}`,
        ),
      );
    }
  },
});

export const set = command({
  name: "set",
  summary: "change an Application's spec",
  args: "APPNAME",
  flags: { ...SPEC_FLAGS, ...NAMESPACE, ...VALIDATE, ...SOURCE },
  async run({ args: [word], flags, given, api }) {
    if (!Object.keys(SPEC_FLAGS).some((name) => given(name as never))) throw new Misuse("name something to set");
    await changeSpec(await api(), { ...namingOf(word, flags), validate: flags.validate }, async (spec) => {
      // Here --source-name chooses a source, where elsewhere it names one.
      const isGiven = (name: string): boolean => given(name as never) && name !== "source-name";
      const needsSource = setsSource(isGiven) || given("source-position") || given("source-name");
      return withFlags(spec, needsSource ? sourceIndex(spec, flags) : 0, { flags, given: isGiven });
    });
  },
});

export const addSource = command({
  name: "add-source",
  summary: "add a source to an Application that has a list of them",
  args: "APPNAME",
  flags: { ...SPEC_FLAGS, ...NAMESPACE, ...VALIDATE },
  async run(invocation) {
    const { args, flags, given, api } = invocation;
    const naming = namingOf(args[0], flags);
    if (!given("repo" as never)) throw new Misuse("--repo is required");
    await changeSpec(await api(), { ...naming, validate: flags.validate }, (spec) => {
      if (!spec.sources?.length) throw new Failure("invalid", "the Application has no spec.sources to add to");
      return withFlags(spec, spec.sources.length, invocation);
    });
    print(`Application '${naming.name}' updated successfully`);
  },
});

export const removeSource = command({
  name: "remove-source",
  summary: "remove one of an Application's sources",
  args: "APPNAME",
  flags: { ...NAMESPACE, ...SOURCE },
  async run({ args: [word], flags, api, confirm }) {
    const naming = namingOf(word, flags);
    if (!(await confirm("Are you sure you want to delete the source?"))) return;
    await changeSpec(await api(), naming, (spec) => {
      if (!spec.sources?.[1]) throw new Failure("invalid", "the Application's only source cannot be removed");
      return without(spec, [["sources", sourceIndex(spec, flags)]]);
    });
    print(`Application '${naming.name}' updated successfully`);
  },
});

export const edit = command({
  name: "edit",
  summary: "edit an Application's spec in $EDITOR",
  args: "APPNAME",
  flags: NAMESPACE,
  async run({ args: [word], flags, api }) {
    const [operations, naming] = [await api(), namingOf(word, flags)];
    const { spec } = await operations.call("applications.get", naming);
    await editInEditor(naming.name, spec, (edited) =>
      operations.call("applications.updateSpec", {
        ...naming,
        spec: fromJson("ApplicationSpec", edited, "spec") as ApplicationSpec,
      }),
    );
  },
});

export const patch = command({
  name: "patch",
  summary: "patch an Application",
  args: "APPNAME",
  flags: {
    ...NAMESPACE,
    patch: text("the patch, in JSON"),
    type: text("its kind", { usual: "json", choices: ["json", "merge"] }),
  },
  async run({ args: [word], flags, api }) {
    const patched = await (await api()).call("applications.patch", {
      ...namingOf(word, flags),
      patch: flags.patch,
      patchType: flags.type,
    });
    await show("yaml", patched, {}, "Application");
  },
});

export const remove = command({
  name: "delete",
  summary: "delete Applications, and their objects",
  args: "[APPNAME...]",
  flags: {
    ...NAMESPACE,
    ...SELECTOR,
    cascade: toggle("delete their objects too", { usual: true }),
    "propagation-policy": text("how", { short: "p", choices: ["foreground", "background"] }),
    wait: toggle("wait until they are gone"),
    yes: toggle("do not ask", { short: "y" }),
  },
  async run({ args, flags, api, confirm, signal }) {
    const operations = await api();
    const { cascade, "propagation-policy": propagationPolicy } = flags;
    for (const naming of await chosen(operations, args, flags)) {
      const question = `Are you sure you want to delete '${naming.name}'${cascade ? " and all its resources" : ""}?`;
      if (!flags.yes && !(await confirm(question, { always: cascade && process.stdin.isTTY }))) {
        log.info(`'${naming.name}' is not deleted`);
        continue;
      }
      await operations.call("applications.delete", { ...naming, cascade, propagationPolicy });
      if (flags.wait) await untilDeleted(operations, naming, signal);
      print(printable(`application '${naming.name}' deleted`));
    }
  },
});
