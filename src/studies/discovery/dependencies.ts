import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import { namesIt, reachedCode, workingScripts } from "../../builtin/team-room/package-use.ts";
import { asObject, asText, type JsonObject, parseJson } from "../../system/json.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import type { Dependency } from "./format.ts";

const LARGEST = 20 * 2 ** 20;
const MOST_PACKAGES = 100;
const LOCKFILES = ["npm-shrinkwrap.json", "package-lock.json"];
const ALIAS = /^npm:(@?[^@]+)(?:@(.*))?$/;
/** A page may load an npm package from one of these, and package.json then knows nothing of it. */
const FROM_A_CDN =
  /\/\/(?:unpkg\.com|esm\.(?:sh|run)|cdn\.skypack\.dev|cdn\.jsdelivr\.net\/npm)\/((?:@[\w.-]+\/)?[\w.-]+)(?:@([\w.^~-]+))?/g;

export const MANIFESTS = ["package.json", ...LOCKFILES];

export type Taken = Omit<Dependency, "registry">;

/**
 * What an app is built from, by its manifest, its lockfile and its source. `suspects` are looked for in the source
 * even if nothing declares them. Null where there is no app.
 */
export function dependenciesOf(root: string, suspects: readonly string[]): Taken[] | null {
  const jsonAt = (path: string): JsonObject =>
    asObject(parseJson(bytesAt(root, path, LARGEST)?.toString().trim() ?? ""));
  const manifest = jsonAt("package.json");
  const scripts = workingScripts(manifest);
  const source = reachedCode(root, scripts).slice(1);
  // A bundle names the dependencies of its dependencies too, so it speaks only where there is no source.
  const code = source.length > 0 ? source : [bytesAt(root, "dist/app.js", LARGEST)?.toString() ?? ""];
  if (code.every((text) => text.trim() === "")) return null;

  const linked = new Map(
    code.flatMap((text) =>
      Array.from(text.matchAll(FROM_A_CDN), ([, name = "", range = "latest"]) => [name, range] as const),
    ),
  );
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
    .map((name): Taken => {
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
