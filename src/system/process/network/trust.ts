import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { getCACertificates } from "node:tls";
import { MIB } from "../../http/body.ts";
import { orElse } from "../../or-else.ts";
import type { Command } from "../confinement.ts";
import { packageFiles } from "../package-settings.ts";
import { type ScratchFolder, scratchFolder } from "../scratch-folder.ts";

/** Each names a file that replaces a program's own authorities. OpenSSL, Go, Ruby and httpx read the first. */
const REPLACING = [
  ...["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE"],
  ...["AWS_CA_BUNDLE", "HTTPLIB2_CA_CERTS"],
];
/** Each names a file that adds to them. It is kept short, since Node parses all of it at every start. */
const ADDING = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
/** Where Debian, Fedora, SUSE, and Alpine and macOS keep the system's authorities. */
const SYSTEM_BUNDLES = [
  ...["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"],
  ...["/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"],
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const LARGEST_BUNDLE = 16 * MIB;

/** The authorities that the programs of one enclosure trust besides the usual ones. The machine is left as it is. */
export interface Trust extends AsyncDisposable {
  /** In PEM. */
  certificates: string[];
  /** What makes a command trust them, and all that it trusted before. Undefined while there are none. */
  settingsFor(command: Pick<Command, "env" | "cwd">): TrustSettings | undefined;
}

export interface TrustSettings {
  env: Record<string, string>;
  /** The command must be able to read it. */
  folder: string;
  /** For a program that reads no variable: each of the system's bundles, and the file to show in its place. */
  standIns: Record<string, string>;
}

export function newTrust(): Trust {
  const certificates: string[] = [];
  let scratch: ScratchFolder | undefined;
  return {
    certificates,
    settingsFor({ env, cwd }) {
      if (certificates.length === 0) return undefined;
      scratch ??= scratchFolder();
      const folder = scratch.path;
      const namedBy = (names: readonly string[]): string[] =>
        names.flatMap((name) => (env[name] ? resolve(cwd, env[name]) : []));
      const bundleOf = (files: readonly string[], more: readonly string[] = []): string => {
        const all = [...[...new Set(files)].map(textOf), ...more, ...certificates].join("\n");
        const text = `${[...new Set(all.match(CERTIFICATE))].join("\n")}\n`;
        const path = join(folder, `${Bun.hash(text).toString(16)}.pem`);
        if (!existsSync(path)) writeFileSync(path, text);
        return path;
      };
      const system = SYSTEM_BUNDLES.filter((path) => existsSync(path));
      // A variable overrides the certificate in pip's settings, and on macOS the keychain, so those go in too.
      const whole = bundleOf(
        [...system, ...namedBy(REPLACING), ...packageFiles()],
        process.platform === "linux" && system.length > 0
          ? []
          : [...getCACertificates("bundled"), ...getCACertificates("system")],
      );
      return {
        folder,
        env: Object.fromEntries([
          ...REPLACING.map((name) => [name, whole]),
          ...ADDING.map((name) => [name, bundleOf(namedBy([name]))]),
        ]),
        standIns: Object.fromEntries(system.map((path) => [path, whole])),
      };
    },
    [Symbol.asyncDispose]: async () => scratch?.[Symbol.asyncDispose](),
  };
}

/** Empty for what is no readable file of a bundle's size. */
function textOf(path: string): string {
  return orElse(() => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST_BUNDLE ? readFileSync(path, "latin1") : "";
  }, "");
}
