import { expect, test } from "vitest";
import { Values } from "../settings/index.ts";
import { policyIn } from "./policy.ts";

/** `question` is `ACTION RESOURCE OBJECT`. */
function may(keys, who, question, project?) {
  const [action, resource, object] = question.split(" ");
  const policy = policyIn(new Values("argocd-rbac-cm", typeof keys === "string" ? { "policy.csv": keys } : keys));
  return policy.judge({ kind: "sso", subject: "user", groups: [], ...who }, { action, resource }, project)(object);
}

test("roles are inherited, also in a circle, and a deny in any of them beats every allow", () => {
  const policy = `
    g, user, role:a
    g, role:a, role:b
    g, role:b, role:a
    p, role:a, applications, *, shop/*, allow
    p, role:b, applications, delete, */db, deny`;
  const answers = ["delete applications shop/web", "delete applications shop/db", "get applications bank/web"];
  expect(answers.map((question) => may(policy, {}, question))).toEqual([true, false, false]);
});

test("a deny does not take away what the default role gives", () => {
  const keys = { "policy.default": "role:readonly", "policy.csv": "p, user, *, *, *, deny" };
  expect([may(keys, {}, "get clusters any"), may(keys, {}, "delete clusters any")]).toEqual([true, false]);
});

test("a group counts only where a line gives it a role", () => {
  expect(may("g, team, role:admin", { groups: ["team"] }, "delete projects shop")).toBe(true);
  expect(may("", { groups: ["role:readonly-too", "team"] }, "get projects shop")).toBe(false);
});

test("a glob spans slashes, and regular expressions are for those who ask for them", () => {
  expect(may("p, user, applications, action/*, *, allow", {}, "action/apps/Deployment/restart applications a/b")).toBe(
    true,
  );
  const lines = { "policy.team.csv": 'p, user, applications, get, "^shop/web-[0-9]{1,2}$", allow' };
  expect(may(lines, {}, "get applications shop/web-12")).toBe(false);
  expect(may({ ...lines, "policy.matchMode": "regex" }, {}, "get applications shop/web-12")).toBe(true);
});

test("a project's roles are for its groups and its own tokens", () => {
  const roles = [{ name: "ci", groups: ["team"], policies: ["p, proj:shop:ci, applications, sync, shop/*, allow"] }];
  const [project, question] = [{ metadata: { name: "shop" }, spec: { roles } }, "sync applications shop/web"];
  expect(may("", { groups: ["team"] }, question, project)).toBe(true);
  expect(may("", { kind: "project", subject: "proj:shop:ci" }, question, project)).toBe(true);
  expect(may("g, proj:bank:ci, role:admin", { kind: "project", subject: "proj:bank:ci" }, question, project)).toBe(
    false,
  );
});

test("a line of neither form is refused by its place", () => {
  expect(() => may("# a remark\r\n\r\np, user, applications, get, allow", {}, "get applications a/b")).toThrow(
    'argocd-rbac-cm, policy.csv, line 3: must be "p, SUBJECT',
  );
});

test.each(["Deny", "deny # why"])("an effect of %s denies", (effect) => {
  const policy = `p, user, applications, *, */*, allow\np, user, applications, delete, prod/*, ${effect}`;
  expect(may(policy, {}, "delete applications prod/db")).toBe(false);
});
