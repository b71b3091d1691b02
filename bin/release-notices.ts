import { readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /(^|[/.])(licen[cs]e|copying|notice|thirdpartynotices)([-.](?![cm]?[jt]s$)[^/]*)?$/i;
/** Bun's own statement of its licence, and of the libraries that are linked into it. */
const BUN_LICENCE = "node_modules/bun-types/docs/project/license.mdx";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** The licences and notices of Bun, and of each package that one of these files belongs to. */
export function noticesFor(bundled: readonly string[]): string {
  const folders = new Set(bundled.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  return [
    "The pdesk executable holds the following software. pdesk's own licence is in LICENSE.",
    section(`Bun ${Bun.version}, from https://github.com/oven-sh/bun`, [readFileSync(BUN_LICENCE, "utf8")]),
    ...[...new Set([...folders].map(noticeOf))].sort(),
  ].join("\n\n");
}

function noticeOf(folder: string): string {
  const { name, version, license, author }: Manifest = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  const texts = [...new Bun.Glob("**").scanSync(folder)]
    .filter((file) => LEGAL_FILE.test(file) && !file.includes("node_modules/"))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8"));
  if (texts.length > 0) return section(`${name} ${version}`, texts);
  const holder = typeof author === "object" ? author.name : author;
  if (!license || !holder) throw new Error(`${folder} has no licence file, and names no licence and author.`);
  return section(`${name} ${version}`, [
    `By ${holder}, under the ${license} licence. The package holds no licence file.`,
  ]);
}

function section(title: string, texts: readonly string[]): string {
  return [`${"=".repeat(80)}\n${title}`, ...texts.map((text) => text.trim())].join("\n\n");
}
