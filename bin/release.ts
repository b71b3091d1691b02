import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { compile } from "./compile.ts";
import { installerFor, pack } from "./release-archive.ts";
import { noticesFor } from "./release-notices.ts";

const OUT = "dist/release";
const UNPACKED = "dist/unpacked";
const SYSTEMS = ["linux-x64", "linux-arm64", "darwin-arm64", "darwin-x64", "windows-x64"] as const;

function refuse(problem: string): never {
  console.error(problem);
  process.exit(1);
}

/** A bundler can write a file's place into its code. That names the builder, and breaks on any other machine. */
function refuseOwnPaths(binary: string): void {
  const bytes = readFileSync(binary);
  const found = ["bin", "src", "eval-data", "node_modules", "dist"]
    .map((folder) => join(process.cwd(), folder))
    .find((path) => bytes.includes(path) || bytes.includes(path, 0, "utf16le"));
  if (found) refuse(`${binary} holds the path ${found}. See what puts it there, and mend bin/compile.ts.`);
}

process.chdir(join(import.meta.dir, ".."));

const tag = process.env.RELEASE_TAG;
if (tag !== undefined && tag !== `v${version}`)
  refuse(
    `The tag is ${tag}, but package.json has version ${version}. Tag v${version}, or change the version.`,
  );

if (!Bun.which("zip")) refuse("The archive for Windows needs the program zip. Install it.");
const repository = process.env.RELEASE_REPOSITORY;
if (tag !== undefined && !repository)
  refuse("A tagged release needs RELEASE_REPOSITORY, the repository's address.");

for (const folder of [OUT, UNPACKED]) rmSync(folder, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });

const installer = readFileSync("bin/install.sh", "utf8");
writeFileSync(join(OUT, "install.sh"), repository ? installerFor(installer, repository) : installer);
if (!repository) console.error("RELEASE_REPOSITORY is not set, so install.sh will ask for PDESK_REPOSITORY.");

const megabytes = (path: string): string => `${(Bun.file(path).size / 1e6).toFixed(1)} MB`;
for (const system of SYSTEMS) {
  const folder = join(UNPACKED, `pdesk-${system}`);
  mkdirSync(folder, { recursive: true });
  const binary = join(folder, system.startsWith("windows") ? "pdesk.exe" : "pdesk");
  const bundled = await compile(binary, `bun-${system}`);
  refuseOwnPaths(binary);
  copyFileSync("LICENSE", join(folder, "LICENSE"));
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), noticesFor(bundled));
  const archive = await pack(folder, OUT);
  console.error(`Built ${archive}: ${megabytes(archive)}, from a binary of ${megabytes(binary)}`);
}
rmSync(UNPACKED, { recursive: true });
await Bun.$`npm pack --loglevel=error --pack-destination ${OUT}`.quiet();

const sums = readdirSync(OUT)
  .sort()
  .map((name) => `${Bun.SHA256.hash(readFileSync(join(OUT, name)), "hex")}  ${name}\n`);
writeFileSync(join(OUT, "SHA256SUMS"), sums.join(""));
console.error(`Wrote ${OUT}/SHA256SUMS`);
