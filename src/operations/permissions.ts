import type { Right } from "../access/index.ts";
import type { MethodName } from "../wire/index.ts";

/**
 * - `public`: needs no token. A caller with none, or with a bad one, counts as anonymous.
 * - `signed in`: needs a valid token, or anonymous access, and no right.
 * - a right: needed on the object that the request names. With `sifts`, the answer holds the objects that it is held on.
 * - `missing`: not implemented, and why.
 */
export type Permission = "public" | "signed in" | (Right & { sifts?: true }) | { missing: string };

const on = (resource: Right["resource"], action: string): Right => ({ resource, action });
const each = (resource: Right["resource"]): Right & { sifts: true } => ({ resource, action: "get", sifts: true });

const HYDRATOR = { missing: "write repositories belong to the source hydrator, which bowline does not implement" };

/** What every operation asks of its caller. */
const table = {
  "accounts.canI": "signed in",
  // Everyone may see and change their own account.
  "accounts.list": each("accounts"),
  "accounts.get": on("accounts", "get"),
  "accounts.updatePassword": on("accounts", "update"),
  "accounts.createToken": on("accounts", "update"),
  "accounts.deleteToken": on("accounts", "update"),

  "applications.list": each("applications"),
  "applications.watch": each("applications"),
  "applications.watchFleet": each("applications"),
  "applications.get": on("applications", "get"),
  "applications.create": on("applications", "create"),
  // The preview of an edit asks what the edit would.
  "applications.preview": on("applications", "create"),
  "applications.update": on("applications", "update"),
  "applications.updateSpec": on("applications", "update"),
  "applications.patch": on("applications", "update"),
  "applications.delete": on("applications", "delete"),
  "applications.sync": on("applications", "sync"),
  "applications.rollback": on("applications", "sync"),
  "applications.planSync": on("applications", "sync"),
  "applications.planRollback": on("applications", "sync"),
  "applications.terminateOperation": on("applications", "sync"),
  "applications.explain": on("applications", "get"),
  "applications.syncWindows": on("applications", "get"),
  "applications.revisionMetadata": on("applications", "get"),
  "applications.revisionChartDetails": on("applications", "get"),
  "applications.getOCIMetadata": on("applications", "get"),
  "applications.getManifests": on("applications", "get"),
  "applications.getManifestsWithFiles": on("applications", "get"),
  "applications.managedResources": on("applications", "get"),
  "applications.serverSideDiff": on("applications", "get"),
  "applications.resourceTree": on("applications", "get"),
  "applications.watchResourceTree": on("applications", "get"),
  "applications.listResourceEvents": on("applications", "get"),
  "applications.listLinks": on("applications", "get"),
  "applications.listResourceLinks": on("applications", "get"),
  "applications.listResourceActions": on("applications", "get"),
  "applications.getResource": on("applications", "get"),
  // These three are asked with the resource after the action: `delete/GROUP/KIND/NAMESPACE/NAME`, `action/GROUP/KIND/NAME`.
  "applications.patchResource": on("applications", "update"),
  "applications.deleteResource": on("applications", "delete"),
  "applications.runResourceAction": on("applications", "action"),
  "applications.runResourceActionV2": on("applications", "action"),
  "applications.podLogs": on("logs", "get"),

  "applicationSets.list": each("applicationsets"),
  "applicationSets.watch": each("applicationsets"),
  "applicationSets.get": on("applicationsets", "get"),
  "applicationSets.resourceTree": on("applicationsets", "get"),
  "applicationSets.listResourceEvents": on("applicationsets", "get"),
  "applicationSets.generate": on("applicationsets", "create"),
  "applicationSets.create": on("applicationsets", "create"),
  "applicationSets.delete": on("applicationsets", "delete"),

  "certificates.list": on("certificates", "get"),
  "certificates.create": on("certificates", "create"),
  "certificates.delete": on("certificates", "delete"),

  "clusters.list": each("clusters"),
  "clusters.get": on("clusters", "get"),
  "clusters.create": on("clusters", "create"),
  "clusters.update": on("clusters", "update"),
  "clusters.rotateAuth": on("clusters", "update"),
  "clusters.invalidateCache": on("clusters", "update"),
  "clusters.delete": on("clusters", "delete"),

  "credentials.list": each("repositories"),
  "credentials.create": on("repositories", "create"),
  "credentials.update": on("repositories", "update"),
  "credentials.delete": on("repositories", "delete"),
  "credentials.listWrite": HYDRATOR,
  "credentials.createWrite": HYDRATOR,
  "credentials.updateWrite": HYDRATOR,
  "credentials.deleteWrite": HYDRATOR,

  "gpgKeys.list": on("gpgkeys", "get"),
  "gpgKeys.get": on("gpgkeys", "get"),
  "gpgKeys.create": on("gpgkeys", "create"),
  "gpgKeys.delete": on("gpgkeys", "delete"),

  "notifications.listTriggers": "signed in",
  "notifications.listServices": "signed in",
  "notifications.listTemplates": "signed in",

  "projects.list": each("projects"),
  "projects.get": on("projects", "get"),
  "projects.getDetailedProject": on("projects", "get"),
  "projects.getGlobalProjects": on("projects", "get"),
  "projects.getSyncWindowsState": on("projects", "get"),
  "projects.listEvents": on("projects", "get"),
  "projects.listLinks": on("projects", "get"),
  "projects.create": on("projects", "create"),
  "projects.update": on("projects", "update"),
  "projects.delete": on("projects", "delete"),
  // The members of a role may manage its tokens too.
  "projects.createToken": on("projects", "update"),
  "projects.deleteToken": on("projects", "update"),

  "repositories.list": each("repositories"),
  "repositories.get": on("repositories", "get"),
  "repositories.listRefs": on("repositories", "get"),
  "repositories.listOCITags": on("repositories", "get"),
  "repositories.listApps": on("repositories", "get"),
  "repositories.getAppDetails": on("repositories", "get"),
  "repositories.getHelmCharts": on("repositories", "get"),
  "repositories.create": on("repositories", "create"),
  "repositories.validateAccess": on("repositories", "create"),
  "repositories.update": on("repositories", "update"),
  "repositories.delete": on("repositories", "delete"),
  "repositories.listWrite": HYDRATOR,
  "repositories.getWrite": HYDRATOR,
  "repositories.createWrite": HYDRATOR,
  "repositories.updateWrite": HYDRATOR,
  "repositories.deleteWrite": HYDRATOR,
  "repositories.validateWriteAccess": HYDRATOR,

  "session.create": "public",
  "session.delete": "public",
  "session.getUserInfo": "public",
  "settings.get": "public",
  "settings.getPlugins": "signed in",
  "version.get": "public",
} satisfies Record<MethodName, Permission>;

export const permissions: Record<MethodName, Permission> = table;

/** The operations that need no handler. */
export type Missing = {
  [Name in MethodName]: (typeof table)[Name] extends { missing: string } ? Name : never;
}[MethodName];

export function isPublic(name: MethodName): boolean {
  return permissions[name] === "public";
}
