import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse as tldts } from "tldts";
import { environmentError, type PdeskError, reasonOf, usageError } from "../../system/error.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { IMPATIENT } from "../../system/process/environment.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { readInput } from "../../system/text/text-file.ts";

const NAME = String.raw`(?:@\w[\w.~-]*/[\w.~-]+|[a-zA-Z\d][\w.~-]*)`;
/** A version, range or tag. With no slash or colon, it cannot send npm to a folder, a URL or a repository. */
const NAME_AND_VERSION = new RegExp(String.raw`^(${NAME})(?:@([\w^~<>=*][\w.+^~<>=*| -]*))?$`);
const ARCHIVE = /\.(tgz|tar\.gz|tar)$/i;
const MOST_MIB = 200;
const FETCH_MS = 300_000;
const GIVE = "Give an npm name, such as ws or ws@8, or the .tgz file that `npm pack` writes.";

export interface Tarball {
  name: string;
  version: string;
  /** The commands that it installs. */
  bins: string[];
  /** Where its package.json says that its docs are, if that is a public site. */
  homepage?: URL;
  bytes: Buffer;
}

/** True only of what npm can take for nothing but a name in the registry. */
export function isPackageName(text: string): boolean {
  return text.length <= 214 && new RegExp(`^${NAME}$`).test(text) && !ARCHIVE.test(text);
}

export function isTarballPath(given: string): boolean {
  return ARCHIVE.test(given) || !NAME_AND_VERSION.test(given);
}

export async function readTarball(path: string): Promise<Tarball> {
  const refuse = (why: string): PdeskError => usageError("bad_package", `--package ${path} ${why}.`, GIVE);
  const stats = existsSync(path) && statSync(path);
  if (!stats) throw refuse(ARCHIVE.test(path) ? "does not exist" : "is neither an npm name nor a file");
  if (stats.isDirectory()) throw refuse("is not a file");

  const bytes = readInput(path, "the package", MOST_MIB);
  let text: string | undefined;
  try {
    const tar = gunzipSync(bytes, { maxOutputLength: 5 * MOST_MIB * 2 ** 20 });
    const files = await new Bun.Archive(tar).files("**/package.json");
    // npm drops the first folder, whatever its name.
    text = await [...files].findLast(([name]) => /^[^/]+\/package\.json$/.test(name))?.[1].text();
  } catch (error) {
    throw refuse(`cannot be read as an npm tarball: ${reasonOf(error)}`);
  }
  if (text === undefined) throw refuse("is no npm tarball: it has no package/package.json");
  const manifest = asObject(parseJson(text));
  const [name = "", version = ""] = [asText(manifest.name), asText(manifest.version)];
  if (!new RegExp(`^${NAME}$`).test(name) || !/^\d+\.\d+\.\d+[\w.+-]*$/.test(version))
    throw refuse("is no npm tarball: its package.json lacks a valid name or version");
  const bins = asText(manifest.bin) ? [name.replace(/.*\//, "")] : Object.keys(asObject(manifest.bin));
  const site = URL.parse(asText(manifest.homepage) ?? "");
  const isPublic = site?.protocol === "https:" && site.port === "" && tldts(site.hostname).isIcann === true;
  return { name, version, bins, bytes, ...(isPublic && { homepage: site }) };
}

/** With the user's own npm, in the user's folder, so that their registry and login apply. */
export async function fetchTarball(given: string, signal: AbortSignal): Promise<Tarball> {
  // Someone who means their folder `sdk` must not get whatever the registry has under that name.
  if (existsSync(given)) {
    const remedy = `For your own code, give the file that \`npm pack\` writes. For the registry's, write ${given}@latest.`;
    throw usageError("bad_package", `--package ${given} is both an npm name and a path here.`, remedy);
  }
  if (!Bun.which("npm", { PATH: process.env.PATH ?? "" }))
    throw environmentError(
      "no_npm",
      `Fetching ${given} needs npm, which is not on the PATH.`,
      "Install Node.js.",
    );
  await using scratch = scratchFolder();
  const [, name, version = "latest"] = NAME_AND_VERSION.exec(given) ?? [];
  const flags = [
    "--ignore-scripts",
    "--dry-run=false",
    "--loglevel=error",
    "--color=false",
    "--prefer-online",
  ];
  const { code, stderr } = await runTrusted({
    argv: ["npm", "pack", `${name}@${version}`, "--pack-destination", scratch.path, ...flags],
    cwd: process.cwd(),
    env: { ...IMPATIENT, ...process.env },
    timeoutMs: FETCH_MS,
    signal,
  });
  const file = readdirSync(scratch.path).find((entry) => ARCHIVE.test(entry));
  if (code === 0 && file) return await readTarball(join(scratch.path, file));

  const why = /^npm (?:error|ERR!) code (\S+)/m.exec(stderr)?.[1];
  if (why === "E404") {
    const remedy = "Check the spelling. For a private package, log in with npm first.";
    throw usageError("unknown_package", `The registry has no package ${name}.`, remedy);
  }
  if (/^(ETARGET|ENOVERSIONS|EINVALID\w+)$/.test(why ?? "")) {
    const remedy = `\`npm view ${name} versions\` lists those that it has.`;
    throw usageError("unknown_package", `The registry has no version ${version} of ${name}.`, remedy);
  }
  const reason = why ?? (maskKeys(stderr.trim().split("\n")[0] ?? "") || "no answer in time");
  const remedy = `Check the network, and npm's registry, proxy and login: \`npm view ${name}\` should work here.`;
  throw environmentError("no_registry", `npm could not fetch ${given}: ${reason}.`, remedy);
}
