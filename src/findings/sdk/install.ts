import { existsSync, mkdirSync, realpathSync, renameSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { cacheFolder } from "../../system/cache-folder.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { usageError, writeError } from "../../system/error.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { progress } from "../../system/log.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { npmInstall, pipInstall } from "./package-managers.ts";
import { installedPackage, localPackage } from "./python/packages.ts";
import type { Language } from "./samples.ts";

/** An SDK on disk. */
export interface Sdk {
  language: Language;
  /** With its version, as in `npm:acme@4.1.0`. */
  label: string;
  /** What samples import it as. */
  modules: string[];
  /** The folder that those are looked up from. */
  base: string;
  /** The real paths of its own code. */
  own: string[];
}

/** An SDK as the user named it. */
export type SdkName =
  | { registry: "npm" | "pypi"; name: string; version: string | undefined }
  | { registry?: undefined; folder: string; written: string };

export interface Installing {
  /** Holds what is not kept for the next time. */
  cleanUp: AsyncDisposableStack;
  signal: AbortSignal;
}

/** TypeScript 6 is the last that infers the types of prototypes and of most CommonJS, which untyped SDKs need. */
const CHECKERS: Record<Language, Record<string, string>> = {
  typescript: { typescript: "6.0.3", "@types/node": "22.20.8" },
  python: { pyright: "1.1.414" },
};

/** Only a registry's own packages: npm would also take a URL or a git repository here, and build it. */
const ON_NPM = /^npm:((?:@\w[\w.~-]*\/)?\w[\w.~-]*)(?:@([\w^~<>=*][\w.^~<>=*|+ -]*))?$/;
const ON_PYPI = /^pypi:([A-Za-z\d][\w.-]*)(?:==(\d[\w.!+*]*))?$/;
const ARCHIVE = /\.(tgz|tar|gz|zip|whl)$/i;
const FORMS = "Write npm:NAME, npm:NAME@RANGE, pypi:NAME, pypi:NAME==VERSION or the path of a folder.";

/** A folder is taken from `from`. */
export function parseSdkName(written: string, from: string): SdkName {
  const [, name, version] = ON_NPM.exec(written) ?? ON_PYPI.exec(written) ?? [];
  if (name && !ARCHIVE.test(version ?? name))
    return { registry: written.startsWith("npm:") ? "npm" : "pypi", name, version };
  const folder = resolve(from, written.replace(/^~(?=\/)/, homedir()));
  if (written !== "" && isFolder(folder)) return { folder: realpathSync(folder), written };
  throw usageError(
    "bad_sdk",
    `The SDK ${inQuotes(written)} is neither a package's name nor a folder.`,
    FORMS,
  );
}

/** A folder may hold a package of each language. */
export async function installSdk(sdk: SdkName, installing: Installing): Promise<Sdk[]> {
  if (!sdk.registry) return sdksInFolder(sdk.folder, sdk.written, installing);
  const { registry, name, version } = sdk;
  const wanted = name + (version ? `${registry === "npm" ? "@" : "=="}${version}` : "");
  const isExact = (registry === "npm" ? /^\d+\.\d+\.\d+(-[\w.-]+)?$/ : /^[^*]+$/).test(version ?? "");
  // Anything but an exact version may mean another release tomorrow.
  const base = await filledFolder(isExact ? `${registry}-${wanted}` : undefined, installing, (folder) => {
    progress(`Installing ${registry}:${wanted}`);
    return registry === "npm"
      ? npmInstall([wanted], folder, "sdk", installing.signal)
      : pipInstall(wanted, folder, installing.signal);
  });
  if (registry === "pypi") return [installedPackage(base, name)];
  const own = join(base, "node_modules", name);
  const label = `npm:${name}@${manifestIn(own).version}`;
  return [{ language: "typescript", label, modules: [name], base, own: [own] }];
}

/** The `node_modules` that holds a language's checker. */
export async function installChecker(language: Language, installing: Installing): Promise<string> {
  const packages = Object.entries(CHECKERS[language]).map(([name, version]) => `${name}@${version}`);
  const folder = await filledFolder(`checker-${packages.join("+")}`, installing, (into) => {
    progress(`Installing ${packages[0]}, to check the samples with`);
    return npmInstall(packages, into, "checker", installing.signal);
  });
  return join(folder, "node_modules");
}

function sdksInFolder(folder: string, written: string, installing: Installing): Sdk[] {
  const python = localPackage(folder, written);
  const { name, isPrivate } = existsSync(join(folder, "package.json")) ? manifestIn(folder) : {};
  // A Python project may have a private package.json for its tools.
  if (python && (!name || isPrivate)) return [python];
  if (!name || !ON_NPM.test(`npm:${name}`)) {
    const remedy = "Name the folder that has the SDK's package.json with its name, or its Python package.";
    throw usageError("bad_sdk", `${written} holds no npm or Python package.`, remedy);
  }
  const base = temporaryFolder(installing);
  const link = join(base, "node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(folder, link);
  const npm: Sdk = { language: "typescript", label: written, modules: [name], base, own: [folder] };
  return python ? [npm, python] : [npm];
}

function manifestIn(folder: string): { name?: string; version?: string; isPrivate?: boolean } {
  const file = join(folder, "package.json");
  const manifest = parseJson(readTextFile(file, "the SDK's", 10));
  if (manifest === undefined) throw usageError("bad_sdk", `${file} is not JSON.`, "Correct it.");
  const { name, version, private: isPrivate } = asObject(manifest);
  return { name: asText(name), version: asText(version), isPrivate: isPrivate === true };
}

/** With a key it is kept, and appears whole or not at all, so that two audits can run at once. */
async function filledFolder(
  key: string | undefined,
  installing: Installing,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const kept = key && join(sdksFolder(), key.replaceAll("/", "+"));
  if (kept && existsSync(kept)) return kept;
  const folder = temporaryFolder(installing);
  await fill(folder);
  if (!kept) return folder;
  try {
    renameSync(folder, kept);
  } catch (error) {
    if (!existsSync(kept)) throw writeError(kept, error);
  }
  return kept;
}

function temporaryFolder({ cleanUp }: Installing): string {
  return cleanUp.use(scratchFolder(sdksFolder())).path;
}

function sdksFolder(): string {
  return cacheFolder("sdks", "SDKs are installed");
}
