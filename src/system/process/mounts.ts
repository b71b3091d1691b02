import { existsSync, readdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { EXPERIMENT_FILE, isFolder, isInside } from "../disk-paths.ts";
import { orElse } from "../or-else.ts";
import type { Bounds } from "./confinement.ts";
import { projectAmongSystem, realOrSame } from "./places.ts";
import { globalNpmLogins, toolchains } from "./toolchains.ts";

/** Of two mounts at one path, the later kind wins. */
const KINDS = ["read", "hide", "empty", "write"] as const;

export interface Mount {
  kind: (typeof KINDS)[number];
  path: string;
}

/** In a folder that is shown for a program's sake, these hold old answers and keys. A folder `.env` is Python's. */
const PRIVATE = [".git", ".env", ".env.local", ".credentials.json", "auth.json", "credentials"];
/** The machine's own keys, which a trial could read where pdesk runs as root. */
const SYSTEM_KEYS = [
  ...["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh"],
  ...["/etc/ssl/private", "/etc/pki/tls/private", "/etc/letsencrypt"],
];

/** What a program with given bounds is shown and denied, besides the system's own folders. */
export function viewOf(hidden: readonly string[]): (bounds: Bounds) => Mount[] {
  const tools = toolchains();
  const project = projectAmongSystem().filter((folder) => !tools.includes(folder));
  const always = [
    ...mountsOf("read", tools),
    ...mountsOf("hide", [...(homedir() === "/" ? [] : [homedir()]), ...privateFilesIn(tools)]),
    ...mountsOf("hide", [...SYSTEM_KEYS, ...globalNpmLogins(tools)]),
    ...mountsOf("empty", ["/tmp", "/var/tmp", tmpdir()]),
  ];
  return ({ writable, readable = [] }) => [
    ...always,
    ...mountsOf("read", readable),
    ...mountsOf("hide", [...hidden, ...privateFilesIn(readable)]),
    ...mountsOf(
      "hide",
      project.filter((folder) => !readable.includes(folder)),
    ),
    ...mountsOf("write", writable),
  ];
}

/** So ordered that the last mount above a path decides what it allows. */
export function inOrder(mounts: readonly Mount[]): Mount[] {
  return [...mounts, ...aliasesOfHidden(mounts)].toSorted(
    (a, b) => a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind),
  );
}

/** Each path that exists, both as it is named and as it really is. */
export function mountsOf(kind: Mount["kind"], paths: readonly string[]): Mount[] {
  const both = paths.flatMap((path) => (existsSync(path) ? [resolve(path), realOrSame(path)] : []));
  return [...new Set(both)].map((path) => ({ kind, path }));
}

/** With those, the results of other experiments and trials that lie at the top of these folders. */
function privateFilesIn(folders: readonly string[]): string[] {
  return folders.filter(isFolder).flatMap((folder) => {
    const isResults = (name: string): boolean =>
      name.endsWith(".trial") || existsSync(join(folder, name, EXPERIMENT_FILE));
    const results = folder.endsWith("/node_modules") ? [] : subfoldersOf(folder).filter(isResults);
    return [...PRIVATE.filter((name) => name === ".git" || !isFolder(join(folder, name))), ...results].map(
      (name) => join(folder, name),
    );
  });
}

function subfoldersOf(folder: string): string[] {
  const entries = orElse(() => readdirSync(folder, { withFileTypes: true }), []);
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));
}

/** bubblewrap's arguments for a view in which the deepest mount above a path decides what it allows. */
export function mountArguments(wanted: readonly Mount[]): string[] {
  const made: Mount[] = [];
  for (const mount of inOrder(wanted)) {
    const above = made.findLast(({ path }) => isInside(path, mount.path));
    if (isNeeded(mount, above)) made.push(mount);
  }
  const covers = made.filter(
    ({ kind, path }, index) => kind === "hide" && isFolder(path) && made[index + 1]?.path !== path,
  );
  return [...made.flatMap(argumentsOf), ...covers.flatMap(({ path }) => ["--remount-ro", path])];
}

function isNeeded({ kind, path }: Mount, above: Mount | undefined): boolean {
  if (above?.kind !== "read" && above?.kind !== "write") return kind !== "hide";
  if (kind === "read") return false;
  // A link in a folder that is shown cannot be mounted on. Its target has a mount of its own.
  return realOrSame(path) === join(realOrSame(above.path), path.slice(above.path.length));
}

/** A folder that is shown under a link's name shows what is hidden in it under that name too. */
function aliasesOfHidden(mounts: readonly Mount[]): Mount[] {
  const hidden = mounts.filter(({ kind }) => kind === "hide");
  return mounts.flatMap(({ kind, path }) => {
    const real = kind === "read" ? realOrSame(path) : path;
    if (real === path) return [];
    return hidden
      .filter((each) => isInside(real, each.path))
      .map((each) => ({ ...each, path: join(path, each.path.slice(real.length)) }));
  });
}

function argumentsOf({ kind, path }: Mount): string[] {
  if (kind === "read") return ["--ro-bind-try", path, path];
  if (kind === "write") return ["--bind", path, path];
  return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}
