import { createSecureContext, type SecureContextOptions, type SecureVersion } from "node:tls";
import { codeOf, Failure, messageOf } from "../base/errors.ts";
import { insist } from "../base/time.ts";
import type { Backend } from "../operations/index.ts";
import { SECRET_NAME } from "../settings/index.ts";

const OWN_SECRET = "argocd-server-tls";
const YEAR_MILLISECONDS = 365 * 24 * 3_600_000;

/**
 * The server's certificate, as its Secret changes. One that cannot be used leaves the one before in place.
 * If the first cannot be stored, that is tried again in the background, so that the controllers go on without the API.
 */
export async function followCertificate(backend: Backend): Promise<() => SecureContextOptions | undefined> {
  const { annex, log } = backend;
  let usable: SecureContextOptions | undefined;
  const source = (): string | undefined => [OWN_SECRET, SECRET_NAME].find((name) => annex.secret(name).text("tls.crt"));
  const load = (): void => {
    const name = source();
    if (!name) return;
    const { "tls.crt": cert, "tls.key": key = "" } = annex.secret(name).data;
    try {
      const options = { cert, key, ...versionsOf(backend) };
      createSecureContext(options);
      usable = options;
    } catch (error) {
      log.error(
        error instanceof Failure
          ? error.message
          : `Secret ${name}: tls.crt and tls.key cannot be used (${codeOf(error)})`,
      );
    }
  };
  const provide = async (): Promise<void> => {
    if (!source()) {
      const made = await selfSigned("argocd-server", backend.namespace);
      await annex.changeSecret(SECRET_NAME, (values) => (values.text("tls.crt") ? {} : made));
    }
    load();
  };
  annex.onChange((name) => [OWN_SECRET, SECRET_NAME].includes(name) && load());
  await insist(provide, (error) => log.error(`the server has no certificate: ${messageOf(error)}`));
  return () => usable;
}

function versionsOf({ plane }: Backend): { minVersion: SecureVersion; maxVersion: SecureVersion } {
  const { values } = plane.configuration.params;
  return {
    minVersion: `TLSv${values.choice("server.tls.minversion", ["1.2", "1.3"])}`,
    maxVersion: `TLSv${values.choice("server.tls.maxversion", ["1.3", "1.2"])}`,
  };
}

export async function selfSigned(name: string, namespace: string): Promise<Record<string, string>> {
  const { default: selfsigned } = await import("selfsigned");
  const service = [name, namespace, "svc", "cluster.local"];
  const names = ["localhost", ...service.map((_, i) => service.slice(0, i + 1).join("."))];
  const { cert, private: key } = await selfsigned.generate([{ name: "organizationName", value: "bowline" }], {
    keyType: "ec",
    algorithm: "sha256",
    notAfterDate: new Date(Date.now() + YEAR_MILLISECONDS),
    extensions: [{ name: "subjectAltName", altNames: names.map((value) => ({ type: 2, value })) }],
  });
  return { "tls.crt": cert, "tls.key": key };
}
