import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import { withoutSearchKey } from "../../run/agents/search-key.ts";
import { asObject, parseJson } from "../../system/json.ts";
import { IMPATIENT, inherited } from "../../system/process/environment.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import type { RegistryStatus } from "./format.ts";

const AT_ONCE = 4;
const LOOKUP_MS = 30_000;
const NOT_A_RANGE = /[:/]|\.t(ar\.)?gz$/;

type Listing = { versions: string[]; tags: string[] } | "no_package" | "unknown";

/** What the registry said of a name, at a version, range or tag. */
type RegistryLookup = (name: string, version: string | null) => RegistryStatus;

/** Asks with the user's own npm, so that their registry, proxy and login apply, and with an empty cache. */
export async function askRegistry(names: readonly string[], signal: AbortSignal): Promise<RegistryLookup> {
  await using scratch = scratchFolder();
  const listings = new Map<string, Listing>();
  const waiting = new Set(names.filter(isPackageName)).values();
  const asker = async (): Promise<void> => {
    for (const name of waiting) listings.set(name, await listingOf(name, scratch.path, signal));
  };
  if (Bun.which("npm", { PATH: process.env.PATH ?? "" }))
    await Promise.all(Array.from({ length: AT_ONCE }, asker));

  return (name, version) => {
    if (version !== null && NOT_A_RANGE.test(version)) return "elsewhere";
    const listing = isPackageName(name) ? (listings.get(name) ?? "unknown") : "no_package";
    if (typeof listing === "string") return listing;
    if (!version || listing.tags.includes(version) || listing.versions.includes(version)) return "found";
    // Bun takes a range that it cannot read to allow everything.
    const isRange = /^[\s^~<>=v]*[\d*x]/.test(version);
    return isRange && listing.versions.some((each) => Bun.semver.satisfies(each, version))
      ? "found"
      : "no_version";
  };
}

/** Only the registry's own 404 says that a package is missing. */
async function listingOf(name: string, folder: string, signal: AbortSignal): Promise<Listing> {
  const flags = [
    "--json",
    "--offline=false",
    "--fetch-retries=1",
    "--update-notifier=false",
    `--cache=${folder}`,
  ];
  const { stdout } = await runTrusted({
    argv: ["npm", "view", `${name}@latest`, "versions", "dist-tags", ...flags],
    cwd: folder,
    env: { ...IMPATIENT, ...withoutSearchKey(inherited(() => true)) },
    timeoutMs: LOOKUP_MS,
    signal,
  });
  const { error, versions, "dist-tags": tags } = asObject([parseJson(stdout)].flat()[0]);
  const { code, summary } = asObject(error);
  if (code === "E404") return /No match found for version/.test(String(summary)) ? "unknown" : "no_package";
  if (versions === undefined) return "unknown";
  return { versions: [versions].flat().map(String), tags: Object.keys(asObject(tags)) };
}
