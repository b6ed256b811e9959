import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../../test/support/forges.ts";
import { tempFolder, writeFiles } from "../../../test/support/git.ts";
import { emptyCache } from "../../../test/support/render.ts";
import { Credentials } from "../credentials.ts";
import { Downloads } from "../downloads.ts";
import { ownRegistryLogin } from "../helm/own-logins.ts";
import { Artifacts } from "./artifacts.ts";
import { registryShelf } from "./charts.ts";
import { Registry } from "./registry.ts";

async function registryThat(answer) {
  const { address, requests } = await serve(answer);
  const credentials = await Credentials.of(`${address}/team/shop`);
  return { address, requests, credentials, registry: new Registry(credentials) };
}

test.each([
  [',service="s",scope="repository:a:pull repository:b:pull"', ["repository:a:pull", "repository:b:pull"]],
  [",service=s", ["repository:team/shop:pull"]],
  [', service="s", scope="repository:a:pull,push", Basic realm="other"', ["repository:a:pull,push"]],
])("the challenge %s is answered with a token for %j", async (rest, scopes) => {
  const asked: unknown[] = [];
  const { address, registry } = await registryThat(({ pathname, searchParams }, { headers }) => {
    if (pathname === "/token") {
      asked.push(searchParams.get("service"), searchParams.getAll("scope"));
      return { body: { token: "t" } };
    }
    const challenge = { "www-authenticate": `Bearer realm="${address}/token"${rest}` };
    return headers.authorization === "Bearer t" ? { body: {} } : { status: 401, headers: challenge, body: {} };
  });
  await registry.get("tags/list");
  expect(asked).toEqual(["s", scopes]);
});

test("a registry that is busy for a moment is asked again", async () => {
  const statuses = [429, 503, 200];
  const { registry } = await registryThat(() => ({
    status: statuses.shift(),
    headers: { "retry-after": "0" },
    body: {},
  }));
  expect(await registry.get("tags/list")).toMatchObject({ status: 200 });
});

test.each([
  ["0", 3],
  ["3600", 1],
  ["Fri, 01 Jan 2100 00:00:00 GMT", 1],
])("a lasting rate limit with Retry-After %s is named after %i requests", async (after, count) => {
  const { registry, requests } = await registryThat(() => ({
    status: 429,
    headers: { "retry-after": after },
    body: {},
  }));
  await expect(registry.get("tags/list")).rejects.toThrow("rate limit is used up");
  expect(requests).toHaveLength(count);
});

test("the link to more tags may have other parameters before its relation", async () => {
  await emptyCache();
  const link = '</v2/team/shop/tags/list?last=1.0.0>; type="application/json"; rel="next"';
  const { credentials } = await registryThat(({ searchParams }) =>
    searchParams.has("last") ? { body: { tags: ["2.0.0"] } } : { headers: { link }, body: { tags: ["1.0.0"] } },
  );
  expect(await new Artifacts(credentials, new Downloads({})).tags()).toEqual(["1.0.0", "2.0.0"]);
});

test("the identity token of `docker login` is traded for a token by OAuth", async () => {
  const forms: unknown[] = [];
  const service = createServer(async (request, response) => {
    forms.push(Object.fromEntries(new URLSearchParams(await text(request))));
    response.end('{"access_token":"t"}');
  }).listen(0, "127.0.0.1");
  await once(service, "listening");
  onTestFinished(() => void service.close().closeAllConnections());
  const challenge = { "www-authenticate": `Bearer realm="http://127.0.0.1:${service.address().port}",service="s"` };
  const { address } = await serve((_, { headers }) =>
    headers.authorization === "Bearer t" ? { body: {} } : { status: 401, headers: challenge },
  );
  const [folder, { host }] = [await tempFolder(), new URL(address)];
  await writeFiles(folder, { "config.json": JSON.stringify({ auths: { [host]: { identitytoken: "refresh" } } }) });
  vi.stubEnv("DOCKER_CONFIG", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const registry = new Registry(await Credentials.of(`${address}/shop`, await ownRegistryLogin(host)));
  expect(await registry.get("tags/list")).toMatchObject({ status: 200 });
  expect(forms).toMatchObject([
    { grant_type: "refresh_token", refresh_token: "refresh", service: "s", scope: "repository:shop:pull" },
  ]);
});

test.each([
  ["pages by `last` alone", 2500, (all, last) => all.filter((tag) => tag > last).slice(0, 1000), 3],
  ["ignores `last`", 1000, (all) => all, 2],
])("a registry that %s gives all of its %i tags", async (_, amount, pageOf, pages) => {
  await emptyCache();
  const all = Array.from({ length: amount }, (_, index) => `t${1000 + index}`);
  const { credentials, requests } = await registryThat(({ searchParams }) => ({
    body: { tags: pageOf(all, searchParams.get("last") ?? "") },
  }));
  expect(await new Artifacts(credentials, new Downloads({})).tags()).toEqual(all);
  expect(requests).toHaveLength(pages);
});

const sha256 = (content) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

/** One manifest, whose layer is the text "archive". */
async function artifactsWith(manifest, options = {}) {
  await emptyCache();
  const { credentials } = await registryThat(({ pathname }) => ({
    body: pathname.includes("/blobs/") ? "archive" : manifest,
  }));
  return new Artifacts(credentials, new Downloads(options));
}

test.each([
  ["application/vnd.oci.image.index.v1+json", { manifests: [{ digest: sha256("a") }] }, `such as ${sha256("a")}`],
  ["application/vnd.docker.distribution.manifest.list.v2+json", { manifests: [] }, "is an index or a manifest list"],
  ["application/vnd.docker.distribution.manifest.v1+json", { fsLayers: [] }, "is not an OCI manifest"],
])("a tag of the type %s is explained", async (mediaType, rest, text) => {
  const artifacts = await artifactsWith({ mediaType, ...rest });
  await expect(artifacts.snapshot("latest", {})).rejects.toMatchObject({
    kind: "unsupported",
    message: expect.stringContaining(text),
  });
});

test.each(["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"])(
  "a chart may be of the type %s, whatever other artifacts may",
  async (mediaType) => {
    const manifest = { layers: [{ mediaType, digest: sha256("archive"), size: 7 }] };
    const artifacts = await artifactsWith(manifest, { param: () => "application/vnd.acme.tar" });
    const chart = await registryShelf(async () => artifacts).fetch({ name: "shop", version: "1.0.0" }, {});
    expect(String(chart)).toBe("archive");
    await expect(artifacts.snapshot("1.0.0", {})).rejects.toMatchObject({ kind: "refused" });
  },
);
