import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError } from "../../../system/error.ts";
import type { Sdk } from "../install.ts";

interface Distribution {
  name: string;
  version: string;
  /** As pip takes them, without those that are URLs or belong to an extra. */
  requires: string[];
  files(): string[];
}

/** What stands beside a package in its repository, and now and then in its wheel. */
const NOT_THE_PACKAGE =
  /^(tests?|testing|docs?|examples?|samples?|scripts?|build|dist|venv|node_modules|setup|conftest|noxfile)(\.|$)/;
const PLAIN_REQUIREMENT = /^[A-Za-z\d][\w.-]*(\[[\w., -]*\])? *(\(? *[<>=!~][\w.*+!<>=~, ]*\)?)? *(;.*)?$/;

/** The name that a requirement begins with, as PyPI compares names. */
export function normalName(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[_.-]+/g, "-");
}

export function distributionsIn(folder: string): Distribution[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".dist-info"))
    .map((info) => {
      const read = (file: string): string =>
        readFileSync(join(folder, info, file), "utf8").replaceAll("\r", "");
      const [headers = ""] = read("METADATA").split("\n\n", 1);
      const field = (name: string): string[] => headers.match(new RegExp(`(?<=^${name}: ).*`, "gm")) ?? [];
      return {
        name: normalName(field("Name")[0] ?? ""),
        version: field("Version")[0] ?? "",
        requires: field("Requires-Dist").filter(
          (each) => PLAIN_REQUIREMENT.test(each) && !/\bextra *==/.test(each),
        ),
        files: () => read("RECORD").match(/^[\w/]+\.pyi?(?=,)/gm) ?? [],
      };
    });
}

export function installedPackage(base: string, name: string): Sdk {
  const found = distributionsIn(base).find((each) => each.name === normalName(name));
  const label = `pypi:${name}==${found?.version}`;
  const sdk = sdkOf(label, base, found?.files() ?? []);
  if (sdk) return sdk;
  throw usageError("bad_sdk", `${label} holds no Python code.`, "Name the package that samples import from.");
}

/** A package itself, or a project with its packages at the top or under `src`. */
export function localPackage(folder: string, label: string): Sdk | undefined {
  if (existsSync(join(folder, "__init__.py")) && !existsSync(join(folder, "pyproject.toml")))
    return sdkOf(label, dirname(folder), [`${basename(folder)}/__init__.py`]);
  const patterns = ["*/__init__.{py,pyi}", "*/*/__init__.{py,pyi}", "*.{py,pyi}"];
  const hasManifest = (name: string): boolean => existsSync(join(folder, name));
  // An npm package may have a Python script or two of its own.
  if (hasManifest("package.json") && !["pyproject.toml", "setup.py", "setup.cfg"].some(hasManifest))
    return undefined;
  return [join(folder, "src"), folder]
    .filter((base) => existsSync(base))
    .map((base) => {
      const files = patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(base)]);
      return sdkOf(label, base, files);
    })
    .find((sdk) => sdk !== undefined);
}

/** Its modules are its outermost packages, so that a namespace which it shares, such as `google`, is not one. */
function sdkOf(label: string, base: string, files: readonly string[]): Sdk | undefined {
  const paths = new Set(files.map((file) => file.replace(/(\/__init__)?\.pyi?$/, "")));
  const isOutermost = (path: string): boolean =>
    !path.split("/").some((_, depth, parts) => paths.has(parts.slice(0, depth).join("/")));
  const tops = [...paths].filter(
    (path) => /^[\w/]+$/.test(path) && !NOT_THE_PACKAGE.test(path.replaceAll("/", ".")) && isOutermost(path),
  );
  if (tops.length === 0) return undefined;
  const own = tops.flatMap((path) => [path, `${path}.py`, `${path}.pyi`].map((each) => join(base, each)));
  const modules = tops.map((path) => path.replaceAll("/", "."));
  return { language: "python", label, modules, base, own: own.filter((path) => existsSync(path)) };
}
