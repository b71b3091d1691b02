import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { compile } from "./compile.ts";
import { noticesFor } from "./release-notices.ts";

const OUT = "dist/release";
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

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });

const bundled: string[] = [];
for (const system of SYSTEMS) {
  const binary = join(OUT, `pdesk-${system}${system.startsWith("windows") ? ".exe" : ""}`);
  bundled.push(...(await compile(binary, `bun-${system}`)));
  refuseOwnPaths(binary);
  console.error(`Built ${binary}`);
}
copyFileSync("LICENSE", join(OUT, "LICENSE"));
writeFileSync(join(OUT, "THIRD-PARTY-NOTICES.txt"), noticesFor(bundled));
await Bun.$`npm pack --loglevel=error --pack-destination ${OUT}`.quiet();

const sums = readdirSync(OUT)
  .sort()
  .map((name) => `${Bun.SHA256.hash(readFileSync(join(OUT, name)), "hex")}  ${name}\n`);
writeFileSync(join(OUT, "SHA256SUMS"), sums.join(""));
console.error(`Wrote ${OUT}/SHA256SUMS`);
