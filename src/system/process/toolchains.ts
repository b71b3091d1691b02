import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { isInside } from "../disk-paths.ts";
import { orElse } from "../or-else.ts";
import { isTooWide, projectAmongSystem, realOrSame, SYSTEM_FOLDERS } from "./places.ts";

/** Under a home, the folders in which version managers and installers keep what their shims start. */
const MANAGED = [
  ...[".nvm", ".volta", ".fnm", ".nodenv", ".pyenv", ".rbenv", ".rvm", ".asdf", ".rustup", ".sdkman"],
  ...[".tool-versions", ".cache/node/corepack", ".local/lib", ".local/pipx/shared"],
  ...[".bun/install/global", ".claude/local", ".local/share/pipx/shared"],
  ...["mise", "fnm", "uv/python", "pnpm/global", "pnpm/.tools", "gem"].map((name) => `.local/share/${name}`),
];
const NAMES_A_PLACE =
  /^(JAVA_HOME|GOROOT|GEM_(HOME|PATH)|NVM_DIR|(PYENV|RBENV|NODENV|ASDF|MISE|VOLTA|RUSTUP|COREPACK)_(ROOT|HOME|(DATA_)?DIR)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_(CERT|FIND_LINKS)|npm_config_cafile)$/i;
/** What a program that is run from a checkout needs of it. The rest is the user's work, such as the docs' source. */
const PARTS_OF_A_PROGRAM = ["bin", "lib", "libexec", "node_modules", "package.json"];
const MOST_LINKS = 10;

/** What must be readable for the user's own runtimes and tools to start, wherever they are installed. */
export function toolchains(): string[] {
  const named = Object.entries(process.env).flatMap(([name, value = ""]) =>
    NAMES_A_PLACE.test(name) ? value.split(delimiter) : [],
  );
  const places = [...MANAGED.map((path) => join(homedir(), path)), ...named].filter(isShowable);
  return [...places, ...installsOnPath(process.env.PATH ?? "")];
}

export function installsOnPath(path: string): string[] {
  const found = new Set<string>();
  for (const folder of path.split(delimiter).filter(isShowable)) addPrograms(resolve(folder), found);
  const onPath = path.split(delimiter).map((folder) => resolve(folder));
  return [...found].flatMap((place) =>
    isCheckout(place) && !onPath.includes(place)
      ? PARTS_OF_A_PROGRAM.map((part) => join(place, part))
      : place,
  );
}

/** Version managers are installed by cloning too, but into a folder such as `~/.goenv`. */
function isCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git")) && !folder.includes("/.");
}

/** The files in which `npm config set --global` has put a login, for the system's Node or for one of these installs. */
export function globalNpmLogins(installs: readonly string[]): string[] {
  const versions = installs
    .filter((folder) => existsSync(join(folder, "versions/node")))
    .flatMap((folder) => [
      ...new Bun.Glob("versions/node/*").scanSync({ cwd: folder, absolute: true, onlyFiles: false }),
    ]);
  return ["/", "/usr", "/usr/local", "/opt/homebrew", ...installs, ...versions]
    .map((prefix) => join(prefix, "etc/npmrc"))
    .filter(holdsNpmLogin);
}

export function holdsNpmLogin(file: string): boolean {
  return /_auth|_password/.test(orElse(() => readFileSync(file, "utf8"), ""));
}

/** The file, each link on the way to it, and what was installed with it. */
export function installOf(program: string): string[] {
  const found = new Set([program]);
  addProgram(program, found);
  return [...found];
}

function isShowable(path: string): boolean {
  return isAbsolute(path) && existsSync(path) && !isTooWide(path);
}

function isSystem(path: string): boolean {
  const isIn = (folders: readonly string[]): boolean => folders.some((folder) => isInside(folder, path));
  return isIn(SYSTEM_FOLDERS) && !isIn([homedir(), ...projectAmongSystem()]);
}

function addPrograms(folder: string, found: Set<string>): void {
  // Thousands of links lie in these, and none leads to a user's files.
  if (found.has(folder) || /^(\/usr)?\/s?bin$/.test(folder)) return;
  found.add(folder).add(rootOf(folder));
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      if (entry.isSymbolicLink()) addProgram(join(folder, entry.name), found);
  } catch {
    // A folder that the user cannot list has nothing that the user can be said to have installed.
  }
}

function addProgram(start: string, found: Set<string>): void {
  if (!existsSync(start) || !statSync(start).isFile()) return;
  let file = start;
  for (let hops = 0; hops < MOST_LINKS; hops++) {
    const folder = dirname(file);
    if (!isSystem(file)) {
      found.add(file);
      // A virtual environment's python is one more link.
      if (basename(folder) === "bin" && isShowable(folder)) addPrograms(folder, found);
      else if (file.includes("/node_modules/") || isOwnFolder(folder)) found.add(rootOf(folder));
    }
    if (!lstatSync(file).isSymbolicLink()) return;
    file = resolve(realOrSame(folder), readlinkSync(file));
    if (!existsSync(file)) return;
  }
}

/** The whole install that a folder of programs is part of. */
function rootOf(folder: string): string {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return packages;
  const parent = dirname(folder);
  const isPrefix = ["lib", "libexec"].some((name) => existsSync(join(parent, name)));
  return /^(s?bin|condabin|shims)$/.test(basename(folder)) && isPrefix && isOwnFolder(parent)
    ? parent
    : folder;
}

/** False for a folder that a program shares with the user's work or data. */
function isOwnFolder(folder: string): boolean {
  if (isTooWide(folder) || isInside(realOrSame(folder), process.cwd())) return false;
  return !/\/\.(local(\/share(\/opencode)?)?|config|cache|claude|codex|gemini|copilot|cargo)$/.test(folder);
}
