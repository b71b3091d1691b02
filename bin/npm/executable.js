import { spawnSync } from "node:child_process";
import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { createRequire } from "node:module";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = dirname(dirname(dirname(fileURLToPath(import.meta.url))));

const MANIFEST = join(PACKAGE, "package.json");
const SUFFIX = process.platform === "win32" ? ".exe" : "";
const { version, files, dependencies, optionalDependencies } = JSON.parse(readFileSync(MANIFEST, "utf8"));

/**
 * The compiled pdesk, which is built on first use. It is kept in the package, so that npm removes it with the rest,
 * or else in the user's cache, as after `sudo npm install -g`.
 * @returns {string}
 */
export function executable() {
  const own = join(PACKAGE, "dist", `pdesk${SUFFIX}`);
  const path = existsSync(own) || isWritable(PACKAGE) ? own : cached();
  if (!existsSync(path)) build(path);
  return path;
}

/** Two commits can have one version, so the name also says when the package was installed. */
function cached() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "pdesk", `${version}-${Math.floor(statSync(MANIFEST).ctimeMs)}`, `pdesk${SUFFIX}`);
}

/** @param {string} folder */
function isWritable(folder) {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} path */
function build(path) {
  const bun = findBun();
  mkdirSync(dirname(path), { recursive: true });
  console.error(`Building pdesk ${version} for this machine. This happens once.`);
  const project = mkdtempSync(join(tmpdir(), "pdesk-build-"));
  // Another first run may be building too, and neither may start half a file.
  const draft = `${path}.${process.pid}${SUFFIX}`;
  try {
    layOut(project);
    const { status, error, stderr } = spawnSync(bun, ["bin/build.ts", draft], {
      cwd: project,
      encoding: "utf8",
    });
    if (status !== 0)
      throw new Error(
        `The build failed. Install pdesk again, or use a release binary.\n${error?.message ?? stderr}`,
      );
    renameSync(draft, path);
  } finally {
    for (const left of [project, draft]) rmSync(left, { recursive: true, force: true });
  }
}

/**
 * Makes the package a project of its own, since Bun runs no macro from a folder under node_modules.
 * @param {string} project
 */
function layOut(project) {
  for (const name of ["package.json", ...files.filter((name) => !name.startsWith("!"))])
    cpSync(join(PACKAGE, name), join(project, name), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(installed(name), link, "junction");
  }
}

function findBun() {
  const system = process.platform.replace("win32", "windows");
  const name = `@oven/bun-${system}-${process.arch.replace("arm64", "aarch64")}`;
  if (name in optionalDependencies) return join(installed(name), "bin", `bun${SUFFIX}`);
  throw new Error(
    `There is no pdesk for ${system} on ${process.arch}. Use Linux or macOS on x64 or arm64, or Windows on x64.`,
  );
}

/**
 * The folder of a package, wherever npm has put it.
 * @param {string} name
 */
function installed(name) {
  const places = createRequire(MANIFEST).resolve.paths(name);
  const folder = places.map((place) => join(place, name)).find(existsSync);
  if (folder) return realpathSync(folder);
  const remedy =
    name in optionalDependencies
      ? "Install pdesk again with --include=optional. On Linux it needs glibc."
      : "Install pdesk again.";
  throw new Error(`The package ${name} is missing. ${remedy}`);
}
