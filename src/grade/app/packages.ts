import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFolder } from "../../system/disk-paths.ts";
import { environmentError } from "../../system/error.ts";
import { isObject, parseJson } from "../../system/json.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { decodeText } from "../../system/text/decode.ts";
import { entriesUnder, find } from "../../system/workspace-files.ts";
import type { AppPlan } from "./plan/plan.ts";

const COPY_MS = 600_000;
const LARGEST_SCRIPT = 2 ** 20;
/** Where the tools that keep packages outside a project put them, and what Go compiles of them, from a HOME. */
const HOME_CACHES = [
  "go/pkg/mod",
  ".cache/go-build",
  "Library/Caches/go-build",
  ".cargo/registry",
  ".cargo/git",
  ".m2/repository",
  ".gradle/caches/modules-2",
];
/** The files that say what is installed. */
const MANIFEST =
  /(^|\/)(package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.(npm|yarn)rc(\.yml)?|bunfig\.toml|pyproject\.toml|Pipfile|Gemfile|composer\.json|(requirements|constraints)[^/]*(\/[^/]+)?\.txt)$|[.-]lock(b|\.json|\.yaml)?$|\.(tgz|tar\.gz|whl|gemspec|patch)$/;
/** Installed files that may spell out the folder in which they were installed, as a virtualenv's programs do. */
const NAMES_ITS_FOLDER =
  /(^|\/)(\.?bin\/[^/]+|pyvenv\.cfg|__editable__[^/]*|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$|\.(pth|egg-link)$/;

const PNPM_HOME = /^( {0,4}"?storeDir"?: "?)\/.{1,500}?(?=\/(?:\.local\/share|Library)\/pnpm\/store)/m;

/** What one install made. Each taker gets a real copy and no link, so that none can change what another gets. */
export interface InstalledPackages {
  /** The topmost paths that the install added to the project. */
  added: readonly string[];
  /** Adds those of them that a project lacks, and gives the paths that it added. */
  copyInto(project: string, signal: AbortSignal): Promise<string[]>;
  /** Makes a new HOME ready for work on a project that has its copy. */
  fillHome(home: string, project: string, signal: AbortSignal): Promise<void>;
  /** For an app that grew from the project: whether they are all that its install would make, a start on that, or no use. */
  fit(app: string, plan: AppPlan): "all" | "some" | "none";
}

export interface Installation {
  /** The project, installed. */
  folder: string;
  plan: AppPlan;
  /** Its paths before the install. */
  own: ReadonlySet<string>;
  /** The HOME of the install, and a new folder to keep its downloads in. */
  home: string;
  caches: string;
}

export function keepPackages({ folder, plan, own, home, caches }: Installation): InstalledPackages {
  const added = Array.from(
    entriesUnder(folder, (path) => path.includes("/") && !own.has(dirname(path))),
    ({ path }) => path,
  ).filter((path) => !own.has(path));
  const naming = new Map(added.map((top) => [top, filesNaming(folder, top)]));
  const cached = HOME_CACHES.filter((path) => isFolder(join(home, path)));
  for (const path of cached) {
    mkdirSync(dirname(join(caches, path)), { recursive: true });
    renameSync(join(home, path), join(caches, path));
  }
  const manifests = manifestsIn(folder, added);

  return {
    added,
    async copyInto(project, signal) {
      const lacking = added.filter(
        (path) =>
          isFolder(dirname(join(project, path))) &&
          !lstatSync(join(project, path), { throwIfNoEntry: false }),
      );
      for (const top of lacking) {
        await copyWhole(join(folder, top), join(project, top), signal);
        for (const path of naming.get(top) ?? []) {
          const [file, mode] = [join(project, path), lstatSync(join(folder, path)).mode];
          rmSync(file);
          writeFileSync(
            file,
            readFileSync(join(folder, path), "utf8").replaceAll(folder, () => project),
            { mode },
          );
        }
      }
      return lacking;
    },
    async fillHome(other, project, signal) {
      for (const top of added) pointAtStore(project, `${top}/.modules.yaml`, other);
      for (const path of cached.filter((each) => !existsSync(join(other, each))))
        await copyWhole(join(caches, path), join(other, path), signal);
    },
    fit(app, other) {
      const tools = ({ install }: AppPlan): string[] =>
        install.map(({ cwd, line }) => `${cwd} ${line.split(" && ")[0]}`);
      if (added.length === 0 || !Bun.deepEquals(tools(plan), tools(other))) return "none";
      const now = manifestsIn(app, added);
      for (const path of added)
        if (!now.has(path) && manifests.has(path)) now.set(path, manifests.get(path) ?? "");
      return !other.installsOwnCode && Bun.deepEquals(now, manifests) ? "all" : "some";
    },
  };
}

/** pnpm adds nothing to packages that came from a store in another HOME. The project may be as an agent left it. */
function pointAtStore(project: string, path: string, home: string): void {
  const found = find(project, path);
  if (found.kind !== "file" || found.size > 64 * LARGEST_SCRIPT) return;
  const text = readFileSync(found.real, "utf8");
  rmSync(found.real);
  writeFileSync(
    found.real,
    text.replace(PNPM_HOME, (_, key: string) => key + home),
  );
}

function filesNaming(folder: string, top: string): string[] {
  const entries = lstatSync(join(folder, top)).isDirectory() ? entriesUnder(folder, () => false, top) : [];
  return Array.from(entries).flatMap(({ path, stats }) => {
    if (!stats?.isFile() || stats.size > LARGEST_SCRIPT || !NAMES_ITS_FOLDER.test(path)) return [];
    const bytes = readFileSync(join(folder, path));
    return bytes.includes(folder) && !bytes.includes(0) ? path : [];
  });
}

/** A digest of each by its path. A new script, or another layout of a package.json, changes no package. */
function manifestsIn(folder: string, installed: readonly string[]): Map<string, string> {
  const manifests = new Map<string, string>();
  for (const { path, stats } of entriesUnder(folder, (each) => installed.includes(dirname(each)))) {
    if (!stats?.isFile() || !MANIFEST.test(path)) continue;
    const bytes = readFileSync(join(folder, path));
    const parsed = path.endsWith("package.json") ? parseJson(decodeText(bytes)) : undefined;
    manifests.set(
      path,
      Bun.SHA256.hash(isObject(parsed) ? JSON.stringify({ ...parsed, scripts: undefined }) : bytes, "hex"),
    );
  }
  return manifests;
}

/** In a process of its own, as packages may be gigabytes and other trials' sandboxes must go on answering. Dates are kept: npm goes by them. */
async function copyWhole(from: string, to: string, signal: AbortSignal): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const { code, stderr } = await runTrusted({
    argv: ["cp", "-RPp", from, to],
    cwd: "/",
    env,
    timeoutMs: COPY_MS,
    signal,
  });
  if (code === 0) return;
  const problem = `Cannot copy the starter's packages: ${stderr.trim().split("\n")[0] || "it did not finish"}.`;
  throw environmentError("no_workspace", problem, "Check that TMPDIR has room.");
}
