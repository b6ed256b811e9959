import { createPrivateKey, X509Certificate } from "node:crypto";
import { compareSync } from "bcryptjs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { limits } from "../../base/limits.ts";
import { parseYaml } from "../../base/yaml/index.ts";
import { renderTemplates, TemplateFailure } from "../index.ts";

const sources = (...texts) => texts.map((text, index) => ({ text, origin: `t${index}` }));
const render = async (text, data = {}, options = []) => (await renderTemplates(sources(text), [data], options))[0][0];
const failure = (texts, data = [{}], options = []) =>
  renderTemplates(sources(...texts), data, options).catch((error) => error);

describe("as in Go", () => {
  test.each([
    ["{{ .n }} {{ .big }} {{ .nope }} {{ .nil }}", "3 1e+06 <no value> <no value>"],
    ['{{ range $k, $v := dict "b" 1 "a" 2 }}{{ $k }}{{ $v }}{{ end }}', "a2b1"],
    ["{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}", "02"],
    ['a {{- block "b" .n }}<{{ $ }}>{{ end -}} {{/* c */}}', "a<3>"],
    ['{{ len "é" }} {{ trunc 2 "éa" }} {{ b64dec "/w==" | b64enc }}', "2 é /w=="],
    [
      '{{ printf "%d|%05.1f|%x|%+s|%#v" .n 2.25 .n 1 (list "a") }}',
      '%!d(float64=3)|002.2|0x1.8p+01|%!s(int=+1)|[]interface {}{"a"}',
    ],
    ['{{ .constructor }} {{ get (dict "__proto__" 1) "__proto__" }}', "<no value> 1"],
    [
      '{{ slugify 9 false "Feature/A/b" }} {{ slugify 4 false "a--bb" }} {{ slugify 8 "a.bc-defgh" }}',
      "feature-a a-b a-bc",
    ],
    ['{{ semverCompare "^0.2" "0.3.0" }} {{ semverCompare ">=1.2-0, <2" "1.3.0-rc.1" }}', "false true"],
    ['{{ regexReplaceAll "a*" "baac" "<$0>" }}', "<>b<aa>c<>"],
    ['{{ dateInZone "15:04 MST" 1709993107 "Europe/Berlin" }}', "15:05 CET"],
    ['{{ fromYaml "---\\n---\\na: 1" }} {{ fromYaml "# c\\n---\\na: 1\\n---\\n]" }}', "map[] map[a:1]"],
    ['{{ derivePassword 1 "long" "password" "user" "example.com" }}', "ZedaFaxcZaso9*"],
  ])("%s", async (text, output) => {
    expect(await render(text, { n: 3, big: 1_000_000, nil: null })).toBe(output);
  });
});

describe("many runs", () => {
  test("come back by item and template, across batches", async () => {
    const data = Array.from({ length: 250 }, (_, n) => ({ n }));
    expect(await renderTemplates(sources("a{{ .n }}", "b{{ .n }}"), data)).toEqual(
      data.map(({ n }) => [`a${n}`, `b${n}`]),
    );
  });

  test("may give more together than one may", async () => {
    const result = await renderTemplates(sources(...["a", "b", "c"].map((s) => `{{ repeat 5000000 "${s}" }}`)), [
      {},
      {},
    ]);
    expect(result.map((row) => row.map((text) => text[0]).join(""))).toEqual(["abc", "abc"]);
  });

  test("do not see each other's changes", async () => {
    const texts = ['{{ set .m "a" 1 }}', '{{ merge .m (dict "b" 1) }}', '{{ unset .m "k" }}', "{{ .m }}"];
    expect(await renderTemplates(sources(...texts), [{ m: { k: 0 } }])).toEqual([
      ["map[a:1 k:0]", "map[b:1 k:0]", "map[]", "map[k:0]"],
    ]);
  });
});

describe("a fault", () => {
  test("of parsing names the template and the line, even with no data", async () => {
    const error = await failure(["ok", "\n{{ nosuch }}"], []);
    expect(error).toBeInstanceOf(TemplateFailure);
    expect(error).toMatchObject({
      kind: "invalid",
      message: 't1:2: function "nosuch" is not defined',
      template: 1,
      data: undefined,
    });
  });

  test("of running names the item too", async () => {
    const data = [...Array(120).fill({ a: { b: 1 } }), { a: {} }];
    const message = 't1:3: .a.b: map has no entry for key "b"';
    expect(await failure(["ok", "\n\n{{ .a.b }}"], data, ["missingkey=error"])).toMatchObject({
      message,
      template: 1,
      data: 120,
    });
  });

  test.each([
    ["{{ upper 1 }}", "invalid", "t0:1: upper: expected string, got int"],
    ["{{ (now).constructor }}", "invalid", 'time.Time has no field "constructor"'],
    ['{{ genPrivateKey "dsa" }}', "unsupported", 'genPrivateKey "dsa"'],
    ['{{ repeat 400000000 "a" }}', "refused", "scriptResultBytes"],
    ['{{ $s := repeat 20000 "a" }}{{ replace "a" $s $s }}', "refused", "scriptResultBytes"],
    ["{{ until 1000000000 }}", "refused", "scriptResultBytes"],
    ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "refused", "nesting"],
    ['{{ set . "self" . | toJson }}', "refused", "nesting"],
    [`{{ ${"(".repeat(201)}1${")".repeat(201)} }}`, "refused", "nesting"],
  ])("in %.60s is %s", async (text, kind, words) => {
    expect(await failure([text])).toMatchObject({ kind, message: expect.stringContaining(words) });
  });

  test("of time is laid on the run that took it", async () => {
    const error = await failure(["ok", "{{ range int .n }}{{ end }}"], [{ n: 1 }, { n: 1e15 }]);
    expect(error).toMatchObject({
      kind: "refused",
      message: expect.stringMatching(/^t1: .*scriptSeconds/),
      template: 1,
      data: 1,
    });
  }, 20_000);

  test("in the options is refused", async () => {
    await expect(render("", {}, ["missingkey=no"])).rejects.toThrow('"missingkey=no" is not a template option');
  });
});

describe("what differs at each run", () => {
  test("has the form asked for", async () => {
    const text =
      '{{ randAlpha 4 }} {{ randNumeric 3 }} {{ randInt 5 6 }} {{ randBytes 3 }} {{ shuffle "aé" }} {{ uuidv4 }} {{ now | dateModify "-90m" | ago }}';
    expect(await render(text)).toMatch(/^[a-zA-Z]{4} \d{3} 5 [\w+/]{4} (aé|éa) [\da-f-]{36} 1h30m[01]s$/);
  });

  test("a password can be checked, and a secret read back", async () => {
    const [user, hash, plain] = (
      await render('{{ htpasswd "u" "pé" }}:{{ encryptAES "k" "é" | decryptAES "k" }}')
    ).split(":");
    expect([user, hash.slice(0, 7), compareSync("pé", hash), plain]).toEqual(["u", "$2a$10$", true, "é"]);
  });

  test("a certificate is signed by its authority, for its names and its key", async () => {
    const text = `{{ $ca := genCA "ca" 2 }}
      {{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}
      {{ genSignedCertWithKey "web" (list "10.0.0.1") (list "a.example") 1 $ca (genPrivateKey "ed25519") | list $ca | toJson }}`;
    const [ca, leaf] = JSON.parse(await render(text));
    const [authority, certificate] = [ca, leaf].map(({ Cert }) => new X509Certificate(Cert));
    expect([authority.ca, certificate.ca]).toEqual([true, false]);
    expect(certificate.checkIssued(authority) && certificate.verify(authority.publicKey)).toBe(true);
    expect(certificate.checkPrivateKey(createPrivateKey(leaf.Key))).toBe(true);
    expect(certificate.subjectAltName).toBe("DNS:a.example, IP Address:10.0.0.1");
  });
});

test("any value survives JSON and YAML", async () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.string({ unit: fc.constantFrom(..."a1 :#-'\"\n\t.y"), maxLength: 150, size: "max" }),
  );
  const data = fc.sample(
    fc.record({
      v: fc.array(fc.dictionary(fc.stringMatching(/^[a-z0-9 ]*$/), fc.oneof(text, fc.integer()), { maxKeys: 3 }), {
        maxLength: 3,
      }),
    }),
    { seed: 1, numRuns: 200 },
  );
  const results = await renderTemplates(sources("{{ toJson . }}", "{{ toYaml . }}\n"), data);
  expect(results.map(([json]) => JSON.parse(json))).toEqual(data);
  expect(results.map(([, yaml]) => parseYaml(yaml, "yaml"))).toEqual(data);
});

test("the time of several calls counts together", async () => {
  const spent = { milliseconds: 0 };
  const run = () => renderTemplates(sources("{{ range 100000 }}{{ end }}"), [{}], [], spent);
  await run();
  expect(spent.milliseconds).toBeGreaterThan(0);
  spent.milliseconds = limits.generatedSeconds.value * 1000;
  await expect(run()).rejects.toThrow("(generatedSeconds)");
});
