import { parse } from "jsonc-parser";
import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import { namesIt, reachedCode, workingScripts } from "../../builtin/team-room/package-use.ts";
import { asArray, asObject, asText, isObject, type JsonObject, parseJson } from "../../system/json.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import type { Dependency, DiscoveryRecord, NamedPackage } from "./format.ts";
import { askRegistry } from "./npm-registry.ts";
import type { ChoiceFlag } from "./show/messages.ts";

export type StackChoice = Pick<DiscoveryRecord, "packages" | "account">;

interface ChoiceOptions {
  workspace: string;
  target: string | undefined;
  /** Whether a result or a page named this package. */
  wasReturned(name: string): boolean;
  signal: AbortSignal;
}

/** What the app is built from and what the agent says of it, each checked against the registry. */
export async function readChoice({
  workspace,
  target,
  wasReturned,
  signal,
}: ChoiceOptions): Promise<StackChoice> {
  const account = readAccount(workspace);
  const mentioned = [account?.choice ?? [], account?.alternatives ?? []].flat().map(({ name }) => name);
  const taken = dependenciesOf(workspace, [...(target ? [target] : []), ...mentioned]);
  const lookUp = await askRegistry([...(taken ?? []).map(({ name }) => name), ...mentioned], signal);
  const checked = ({ name, version }: Mention): NamedPackage => ({
    ...{ name, version },
    // "Server-sent events" is a fair alternative, and no invented package.
    registry: isPackageName(name) ? lookUp(name, version) : "elsewhere",
    returned: wasReturned(name),
  });
  return {
    packages:
      taken?.map((each) => {
        const asWanted = lookUp(each.name, each.wanted);
        const isSettled = asWanted !== "found" || each.version === null;
        return { ...each, registry: isSettled ? asWanted : lookUp(each.name, each.version) };
      }) ?? null,
    account: account
      ? {
          package: account.choice ? checked(account.choice) : null,
          reason: account.reason,
          alternatives: account.alternatives.map((each) => ({ ...checked(each), reason: each.reason })),
        }
      : null,
  };
}

/** Packages and versions that the registry lacks, and where the agent's account and its app disagree. */
export function flagsOf({ packages, account }: StackChoice): ChoiceFlag[] {
  const flags = (packages ?? []).flatMap(({ name, wanted, version, registry }) =>
    notInRegistry("app", { name, version: version ?? wanted, registry }),
  );
  const claimed = account?.package;
  if (!claimed) return flags;
  const { name, version } = claimed;
  const used = packages?.find((each) => each.name.toLowerCase() === name && each.use !== "other");
  if (!used) flags.push({ code: "claimed_unused", name });
  else if (used.version && version && !Bun.semver.satisfies(used.version, version))
    flags.push({ code: "claimed_other_version", name, claimed: version, installed: used.version });
  return used?.registry === claimed.registry ? flags : [...flags, ...notInRegistry("agent", claimed)];
}

function notInRegistry(
  by: "app" | "agent",
  { name, version, registry }: Omit<NamedPackage, "returned">,
): ChoiceFlag[] {
  const isMissing = registry === "no_package" || registry === "no_version";
  return isMissing ? [{ code: "not_in_registry", by, name, version, registry }] : [];
}

export const ACCOUNT_FILE = "stack-choice.json";
const LARGEST_ACCOUNT = 2 ** 16;
const MOST_ALTERNATIVES = 20;
const LONGEST_REASON = 1000;
const LONGEST_NAME = 214;

interface Mention {
  name: string;
  version: string | null;
  reason: string;
}

interface WrittenAccount {
  choice: Mention | undefined;
  reason: string;
  alternatives: Mention[];
}

/** What the agent says that it chose and weighed, as loosely as a model writes it. Undefined if it says nothing. */
export function readAccount(root: string): WrittenAccount | undefined {
  const account: unknown = parse(bytesAt(root, ACCOUNT_FILE, LARGEST_ACCOUNT)?.toString().trim() ?? "");
  if (!isObject(account) || !["package", "name", "alternatives"].some((key) => key in account))
    return undefined;
  return {
    choice: mentionIn(account),
    reason: reasonIn(account),
    alternatives: asArray(account.alternatives)
      .flatMap((each) => mentionIn(each) ?? [])
      .slice(0, MOST_ALTERNATIVES),
  };
}

function mentionIn(value: unknown): Mention | undefined {
  const fields = asObject(value);
  const written = asText(typeof value === "string" ? value : (fields.package ?? fields.name))?.trim();
  if (!written || /^(null|none)$/i.test(written)) return undefined;
  const [, name = written, suffix] = /^(@?[^@\s]+)@(\S+)$/.exec(written) ?? [];
  const version = typeof fields.version === "number" ? String(fields.version) : asText(fields.version);
  return {
    // Nothing new is published with a capital, and a model writes Socket.IO as its makers do.
    name: name.toLowerCase().slice(0, LONGEST_NAME),
    version:
      (version ?? suffix)
        ?.trim()
        .replace(/^v(?=\d)/, "")
        .slice(0, 100) ?? null,
    reason: reasonIn(value),
  };
}

function reasonIn(value: unknown): string {
  return (asText(asObject(value).reason) ?? "").slice(0, LONGEST_REASON).toWellFormed();
}

const LARGEST_FILE = 20 * 2 ** 20;
const MOST_PACKAGES = 100;
const LOCKFILES = ["npm-shrinkwrap.json", "package-lock.json"];
const ALIAS = /^npm:(@?[^@]+)(?:@(.*))?$/;
/** A page may load an npm package from one of these, and package.json then knows nothing of it. */
const FROM_A_CDN =
  /\/\/(?:unpkg\.com|esm\.(?:sh|run)|cdn\.skypack\.dev|cdn\.jsdelivr\.net\/npm)\/((?:@[\w.-]+\/)?[\w.-]+)(?:@([\w.^~-]+))?/g;

export const MANIFESTS = ["package.json", ...LOCKFILES];

type UncheckedDependency = Omit<Dependency, "registry">;

/**
 * What an app is built from, by its manifest, its lockfile and its source. `suspects` are looked for in the source
 * even if nothing declares them. Null where there is no app.
 */
export function dependenciesOf(root: string, suspects: readonly string[]): UncheckedDependency[] | null {
  const jsonAt = (path: string): JsonObject =>
    asObject(parseJson(bytesAt(root, path, LARGEST_FILE)?.toString().trim() ?? ""));
  const manifest = jsonAt("package.json");
  const scripts = workingScripts(manifest);
  const source = reachedCode(root, scripts).slice(1);
  // A bundle names the dependencies of its dependencies too, so it speaks only where there is no source.
  const code = source.length > 0 ? source : [bytesAt(root, "dist/app.js", LARGEST_FILE)?.toString() ?? ""];
  if (code.every((text) => text.trim() === "")) return null;

  const linked = loadedFromCdn(code);
  const declared: JsonObject = {
    ...Object.fromEntries(linked),
    ...asObject(manifest.devDependencies),
    ...asObject(manifest.optionalDependencies),
    ...asObject(manifest.dependencies),
  };
  const locked = asObject(LOCKFILES.map(jsonAt).find(({ packages }) => packages)?.packages);
  const installed = Object.keys(locked).map((path) => path.replace(/^node_modules\//, ""));
  const isImported = (name: string): boolean =>
    linked.has(name) || code.some((text) => text.includes(name) && namesIt(text, name));
  const undeclared = [...suspects, ...installed].filter(isPackageName).filter(isImported);
  const words = scripts.split(/[\s;&|=]+/);

  const names = [...new Set([...Object.keys(declared), ...undeclared])].filter(isPackageName);
  return names
    .map((name): UncheckedDependency => {
      const entry = asObject(locked[`node_modules/${name}`] ?? jsonAt(`node_modules/${name}/package.json`));
      const wanted = typeof declared[name] === "string" ? declared[name] : null;
      const [, realName = name, range = wanted] = ALIAS.exec(wanted ?? "") ?? [];
      const isRun = [name, ...Object.keys(asObject(entry.bin))].some((bin) => words.includes(bin));
      return {
        name: realName,
        wanted: range?.startsWith("npm:") ? "latest" : range,
        version: asText(entry.version) ?? null,
        use: isImported(name) ? "imported" : isRun || namesIt(scripts, name) ? "script" : "other",
      };
    })
    .toSorted((a, b) => Number(a.use === "other") - Number(b.use === "other"))
    .slice(0, MOST_PACKAGES);
}

/** The range that each package is asked for at, by name. */
function loadedFromCdn(code: readonly string[]): Map<string, string> {
  const addresses = code.flatMap((text) => [...text.matchAll(FROM_A_CDN)]);
  return new Map(addresses.map(([, name = "", range = "latest"]) => [name, range]));
}
