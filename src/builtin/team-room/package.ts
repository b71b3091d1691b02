import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { PackageAssignment, PackageChoice } from "../../run/builtin.ts";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import { PdeskError, reasonOf, usageError } from "../../system/error.ts";
import { asObject, parseJson } from "../../system/json.ts";
import { isStream, readTextFile, requireUtf8 } from "../../system/text/text-file.ts";
import { realTarget } from "../../system/workspace-files.ts";
import { sourceTest } from "./package-source.ts";
import { fetchTarball, isTarballPath, readTarball } from "./package-tarball.ts";
import { whyUnused } from "./package-use.ts";

const DOCS_FOLDER = "package-docs";

/** Reads everything once, so that every trial gets the same bytes. */
export async function assignPackage(choice: PackageChoice, signal: AbortSignal): Promise<PackageAssignment> {
  const instructions = choice.instructions === undefined ? undefined : readInstructions(choice.instructions);
  const local = isTarballPath(choice.package);
  const assigned = await (local ? readTarball(choice.package) : fetchTarball(choice.package, signal));
  const { name, version, homepage, bytes } = assigned;
  const docs = choice.docs === undefined ? undefined : readPackageDocs(choice.docs, name);
  const file = `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
  const tarball = `vendor/${file}`;
  const manifest = { name: "team-room", private: true, dependencies: { [name]: `file:${tarball}` } };
  const files = new Map<string, Buffer | string>([
    ["package.json", `${JSON.stringify(manifest, null, 2)}\n`],
    [tarball, bytes],
    ...[...(docs?.files ?? [])].map(([path, content]) => [join(DOCS_FOLDER, path), content] as const),
  ]);

  const paragraphs = [
    `Build it with the npm package ${name}, version ${version}. The package.json in this folder already takes it from ${tarball}: keep that entry and that file as they are, and run \`npm install\`. You may add other packages.`,
    `Learn the package from ${docs ? `its docs in ${DOCS_FOLDER}/, not from the web` : `its public docs${homepage ? `, at ${homepage.href}` : ""}`}. You may also read its README and its type declarations. Do not read its source code.`,
    ...(instructions ? [instructions.text] : []),
  ];
  return {
    name,
    version,
    promptFor: (brief) => [brief.trim(), ...paragraphs].join("\n\n"),
    digests: {
      package: `${name}@${version} sha256:${Bun.SHA256.hash(bytes, "hex")}`,
      ...(docs && { docs: docs.digest }),
    },
    docsHost: docs ? undefined : homepage?.hostname,
    seed(workspace) {
      for (const [path, content] of files) {
        mkdirSync(dirname(join(workspace, path)), { recursive: true });
        writeFileSync(join(workspace, path), content);
      }
    },
    offLimits: { what: `the source of ${name}`, isIn: sourceTest(name, file) },
    sources: [local ? choice.package : undefined, choice.docs, instructions?.file].flatMap((path) =>
      path === undefined || isStream(path) ? [] : realpathSync(path),
    ),
    unused: (workspace) =>
      whyUnused(realTarget(workspace) ?? resolve(workspace), assigned, { tarball, docs: DOCS_FOLDER }),
  };
}

function readInstructions(given: string): { text: string; file?: string } {
  const exists =
    isStream(given) || (realTarget(given) !== undefined && given !== "" && !statSync(given).isDirectory());
  // A mistyped path would otherwise reach the agent as its instructions, and nobody would know.
  const file = exists || /^(\S+\.(md|txt)|(\.\.?|~)?\/(\S*|.*\.(md|txt)))$/i.test(given) ? given : undefined;
  const text = (
    file ? requireUtf8(readTextFile(file, "the instructions", 1), file, "unreadable_file") : given
  ).trim();
  if (text === "")
    throw usageError(
      "no_instructions",
      "--instructions is empty.",
      "Give some text or a file, or leave it out.",
    );
  return { text, file };
}

const MOST_FILES = 5000;
const MOST_MIB = 100;

interface PackageDocs {
  /** Read once, so that an edit during the run reaches no trial. */
  files: Map<string, Buffer>;
  digest: string;
}

/** All of a folder but its hidden files, which may hold secrets, and its installed packages. */
function readPackageDocs(folder: string, packageName: string): PackageDocs {
  const refuse = (why: string, remedy: string): PdeskError =>
    usageError("bad_docs", `--docs ${folder} ${why}.`, remedy);
  const files = new Map<string, Buffer>();
  let bytes = 0;
  const visit = (under: string, above: readonly string[]): void => {
    for (const name of readdirSync(join(folder, under)).sort()) {
      if (name.startsWith(".") || name === "node_modules") continue;
      const path = join(under, name);
      const real = realpathSync(join(folder, path));
      if (!isInside(above[0] ?? "", real))
        throw refuse(`has a link that leaves it: ${path}`, "Put a copy in the link's place.");
      const stats = statSync(real);
      if (stats.isDirectory() && !above.includes(real)) visit(path, [...above, real]);
      if (!stats.isFile()) continue;
      bytes += stats.size;
      if (files.size >= MOST_FILES || bytes > MOST_MIB * 2 ** 20)
        throw refuse(`is over the limit of ${MOST_FILES} files or ${MOST_MIB} MiB`, "Give only the pages.");
      files.set(path, readFileSync(real));
    }
  };

  if (!isFolder(folder))
    throw refuse("is not a folder", "Give a local folder, or leave --docs out to use the public docs.");
  try {
    visit("", [realpathSync(folder)]);
  } catch (error) {
    throw error instanceof PdeskError
      ? error
      : refuse(`cannot be read: ${reasonOf(error)}`, "Check its links and permissions.");
  }
  if (files.size === 0) throw refuse("holds no files", "Give the folder that has the pages.");
  if (asObject(parseJson(files.get("package.json")?.toString() ?? "")).name === packageName)
    throw refuse(
      "is the package's own folder, so the agent would get its source",
      "Give a folder of docs alone.",
    );
  const listing = [...files].map(([path, content]) => [path, Bun.SHA256.hash(content, "hex")]);
  return { files, digest: Bun.SHA256.hash(JSON.stringify(listing), "hex") };
}
