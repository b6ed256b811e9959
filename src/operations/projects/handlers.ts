import { Failure } from "../../base/errors.ts";
import { equal } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { API_WRITER, clusterIfAny, PROJECTS } from "../../controllers/index.ts";
import { hasStatus } from "../../kube/index.ts";
import {
  type Application,
  equivalent,
  forbidsDestination,
  forbidsRepository,
  type Project,
  projectSchema,
  read,
  windowsAt,
  withGlobalProjects,
} from "../../model/index.ts";
import { ApiError } from "../../wire/index.ts";
import type { Backend, Call, Handlers } from "../call.ts";
import { clusterMessages, registered as registeredClusters } from "../clusters/registered.ts";
import { eventsAbout } from "../events.ts";
import { APPLICATION } from "../lookup.ts";
import { repositoryMessage } from "../repositories/handlers.ts";
import { registered as registeredRepositories } from "../repositories/registered.ts";
import { changeProject, fetchProject, findProject, withTokens } from "./stored.ts";
import { checkProject } from "./validity.ts";

const KIND_LISTS = [
  "clusterResourceWhitelist",
  "clusterResourceBlacklist",
  "namespaceResourceWhitelist",
  "namespaceResourceBlacklist",
] as const;

export const projectHandlers = {
  "projects.list": (_, { backend, may }) => ({
    // The API server has checked them against the CRD.
    items: (backend.plane.projects as Project[])
      .filter(({ metadata }) => may(metadata.name ?? ""))
      .sort((a, b) => (String(a.metadata.name) < String(b.metadata.name) ? -1 : 1)),
  }),

  "projects.get": ({ name }, call) => findProject(name, call),

  async "projects.getDetailedProject"({ name }, call) {
    const { backend } = call;
    const own = await findProject(name, call);
    const globalProjects = backend.plane.globalsOf(own);
    return {
      project: withGlobalProjects(own, globalProjects),
      globalProjects,
      repositories: registeredRepositories("repository", backend)
        .filter(({ project }) => project === name)
        .map((each) => repositoryMessage(each, backend)),
      clusters: await clusterMessages(
        registeredClusters(backend).filter(({ cluster }) => cluster.project === name),
        call,
      ),
    };
  },

  "projects.getGlobalProjects": async ({ name }, call) => ({
    items: call.backend.plane.globalsOf(await findProject(name, call)),
  }),

  "projects.getSyncWindowsState": async ({ name }, call) => ({
    windows: windowsAt(await findProject(name, call), Date.now()).open,
  }),

  "projects.listEvents": async ({ name }, call) =>
    eventsAbout(call.backend.client, (await findProject(name, call)).metadata),

  async "projects.create"({ project: given, upsert }, call) {
    const { client, namespace, plane } = call.backend;
    const wanted = declared(given, call);
    const { name = "", labels, annotations, finalizers } = wanted.metadata;
    try {
      const object = { ...wanted, metadata: { name, labels, annotations, finalizers } };
      const created = await client.create({ resource: PROJECTS, namespace }, object, API_WRITER);
      await plane.catchUp(created, "written");
      call.audit(created, "ResourceCreated", "created the project");
      return { ...wanted, metadata: { ...created.metadata, name } };
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
    call.demand(name, { action: upsert ? "update" : "get" });
    if (upsert) return update(name, call, (current) => ({ ...current, spec: wanted.spec }));
    const existing = await fetchProject(name, call.backend);
    if (equivalent(existing.spec, withTokens({ ...existing, spec: wanted.spec }).spec)) return existing;
    throw new ApiError("InvalidArgument", "existing project spec is different, use upsert flag to force update");
  },

  "projects.update"({ project: given }, call) {
    const { metadata, spec, status } = declared(given, call);
    const { name = "", labels, annotations, finalizers, resourceVersion } = metadata;
    return update(name, call, (current) => {
      if (resourceVersion && resourceVersion !== current.metadata.resourceVersion)
        throw new ApiError("Aborted", "the project has changed since it was read; read it again");
      // Only one who has read the tokens can mean to leave some out.
      return {
        ...current,
        metadata: { ...current.metadata, labels, annotations, finalizers },
        spec: { ...spec, namespaceResourceWhitelist: spec.namespaceResourceWhitelist ?? noKindsIn(current) },
        ...(resourceVersion && { status }),
      };
    });
  },

  async "projects.delete"({ name = "" }, call) {
    const { client, namespace, plane } = call.backend;
    const project = await findProject(name, call);
    if (name === "default") throw new Failure("invalid", 'the project "default" cannot be deleted');
    const members = membersOf(name, call.backend).length;
    if (members > 0) throw new Failure("invalid", `the project is referenced by ${count(members, "Application")}`);
    await client.delete({ resource: PROJECTS, namespace, name }, { uid: project.metadata.uid });
    await plane.catchUp(project, "deleted");
    call.audit(project, "ResourceDeleted", "deleted the project");
    return {};
  },
} satisfies Partial<Handlers>;

/** The API cannot carry an empty list, and here the absent one would permit every kind. */
function noKindsIn({ spec }: Project): [] | undefined {
  return spec.namespaceResourceWhitelist?.length === 0 ? [] : undefined;
}

function declared(given: Project | undefined, call: Call): Project {
  const name = given?.metadata?.name;
  if (!name) throw new Failure("invalid", "the project needs a metadata.name");
  call.demand(name);
  const typed = { ...given, apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", spec: given.spec ?? {} };
  const project = withTokens(read(projectSchema, typed, `the project "${name}"`).value);
  checkProject(project);
  return project;
}

async function update(name: string, call: Call, edit: (current: Project) => Project): Promise<Project> {
  const updated = await changeProject(name, call.backend, (current) => {
    const next = withTokens(edit(current));
    checkWidening(current, next, call);
    checkMembers(current, next, call.backend);
    return next;
  });
  call.audit(updated, "ResourceUpdated", "updated the project");
  return updated;
}

/** To let a project into a repository or a cluster, or further into one, takes the right to update that. */
function checkWidening({ spec: before }: Project, { spec: after }: Project, call: Call): void {
  const keepsKinds = KIND_LISTS.every((list) => equivalent(before[list], after[list]));
  for (const destination of after.destinations ?? []) {
    const isOld = before.destinations?.some(
      ({ server, name }) => server === destination.server && name === destination.name,
    );
    if (!isOld || !keepsKinds) call.demand(destination.server ?? "", { resource: "clusters", action: "update" });
  }
  for (const url of after.sourceRepos ?? [])
    if (!before.sourceRepos?.includes(url)) call.demand(url, { resource: "repositories", action: "update" });
}

function checkMembers(before: Project, after: Project, backend: Backend): void {
  if (equal(before.spec, after.spec)) return;
  const { plane } = backend;
  const name = before.metadata.name ?? "";
  const scoped = plane.configuration.repositories.scopedTo(name);
  const admits = (own: Project, application: Application): boolean => {
    const [project, cluster] = [withGlobalProjects(own, plane.globalsOf(own)), clusterIfAny(application, backend)];
    const { destination, source, sources = source ? [source] : [] } = application.spec;
    return (
      !sources.some(({ repoURL }) => forbidsRepository(project, repoURL, scoped)) &&
      !(cluster && forbidsDestination(project, cluster, destination.namespace ?? ""))
    );
  };
  const lost = membersOf(name, backend).filter((each) => admits(before, each) && !admits(after, each)).length;
  if (lost > 0)
    throw new Failure(
      "invalid",
      `the project would no longer permit the source or destination of ${count(lost, "Application")}`,
    );
}

function membersOf(name: string, { applications }: Backend): Application[] {
  return applications.all().filter((each) => APPLICATION.projectOf(each) === name);
}
