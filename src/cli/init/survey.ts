import { existsSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { isExternal } from "../../serve/docs/paths.ts";
import { MARKDOWN_FILE } from "../../serve/docs/source/documents.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import { refuseOtherFormats } from "../../serve/docs/source/other-formats.ts";
import { readSiteConfig } from "../../serve/docs/source/site-config.ts";
import { isFolder, realPathToBe } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { readTextFile } from "../../system/text/text-file.ts";

/** Where generators keep the files that are served from the site's root, from the docs folder. */
const ASSET_FOLDERS = [
  "public",
  "static",
  "../public",
  "../static",
  "../../public",
  "../../static",
  "../../../public",
  "../website/static",
];
const OPENAPI_NAME = /(?:open-?api|swagger).*\.(?:json|ya?ml)$/i;
const OPENAPI_VERSION = /\b(?:openapi["']?\s*:\s*["']?3|swagger["']?\s*:\s*["']?2)\./;
const GENERIC_NAME = /^(docs?|content|src|site|website|pages|build|dist|public|out|_site|en)$/i;

/** What can be told about a team's docs by looking at them. Paths are absolute. */
export interface Survey {
  kind: "folder" | "site";
  /** A URL or a folder. */
  location: string;
  title: string;
  assets: string[];
  /** Where a source folder is published. */
  url?: string;
  llms?: string;
  /** The first OpenAPI file that the site's configuration names. */
  openapi?: string;
  /** The OpenAPI files that lie among the docs. */
  heldOpenApi(): string[];
}

export function requireUrl(flag: string, url: string | undefined): void {
  if (url === undefined || (/^https?:\/\/[^/@\s]+(\/\S*)?$/i.test(url) && URL.canParse(url))) return;
  const remedy = "Give one that starts with http:// or https://, with no password in it.";
  throw usageError("bad_url", `${flag} is not a URL.`, remedy);
}

export function requireStarter(starter: string, scenarioFolder: string): void {
  if (!isFolder(starter))
    throw usageError(
      "bad_starter",
      `--starter ${starter} is not a folder.`,
      "Give the folder of the codebase.",
    );
  if (realPathToBe(starter) === realPathToBe(scenarioFolder)) {
    const remedy = "Give the scenario a folder of its own, which may lie within the codebase.";
    throw usageError("bad_starter", `--starter ${starter} is the scenario's own folder.`, remedy);
  }
}

export function surveyDocs(docs: string): Survey {
  if (/^https?:\/\//i.test(docs) && URL.canParse(docs)) {
    return {
      kind: "site",
      location: docs,
      title: new URL(docs).hostname,
      assets: [],
      heldOpenApi: () => [],
    };
  }
  const location = resolve(docs);
  if (!isFolder(location)) {
    const remedy = "Give a folder of Markdown, a built site's folder, or a URL that starts with https://.";
    throw usageError("no_docs", `--docs ${docs} is not a folder or a URL.`, remedy);
  }
  const { files } = listFolder(location);
  refuseOtherFormats(docs, files);
  const tally = (pattern: RegExp): number => [...files.keys()].filter((name) => pattern.test(name)).length;
  const [html, markdown] = [tally(/\.html?$/i), tally(MARKDOWN_FILE)];
  if (html + markdown === 0)
    throw usageError(
      "no_pages",
      `${docs} holds no .md, .mdx or .html page.`,
      "Give the folder that holds the pages.",
    );
  // A built site may publish a Markdown twin of each page, and a source folder may hold a template or two.
  if (files.has("index.html") ? 2 * html > markdown : html > markdown)
    return {
      kind: "site",
      location,
      title: nameOf(location),
      assets: [],
      heldOpenApi: () => openApiFilesIn([location]),
    };

  const site = readSiteConfig(files);
  const assets = ASSET_FOLDERS.map((path) => join(location, path)).filter(
    (path) => path !== location && isFolder(path),
  );
  const mkdocs = mkdocsSettings(location);
  const source = site.references.find(
    ({ source, unapplied }) => !isExternal(source) && !unapplied?.length,
  )?.source;
  return {
    kind: "folder",
    location,
    title: site.title ?? mkdocs("site_name") ?? nameOf(location),
    url: site.url ?? mkdocs("site_url")?.match(/^https?:\/\/[^\s@]+$/)?.[0],
    assets,
    llms: [location, ...assets].map((folder) => join(folder, "llms.txt")).find((path) => existsSync(path)),
    openapi: source && files.get(posix.join("/", source).slice(1)),
    heldOpenApi: () => openApiFilesIn([location, ...assets]),
  };
}

/** Those nearest the top come first. A site often holds one description twice, as JSON and as YAML. */
function openApiFilesIn(folders: readonly string[]): string[] {
  const found = folders
    .flatMap((folder) => [...listFolder(folder).files])
    .filter(([name]) => OPENAPI_NAME.test(name))
    .sort(([a], [b]) => a.split("/").length - b.split("/").length)
    .map(([, path]) => path)
    .filter((path) => OPENAPI_VERSION.test(readTextFile(path, "the OpenAPI file", 50)));
  return [...Map.groupBy(found, (path) => path.replace(/\.\w+$/, "")).values()].flatMap(
    ([path]) => path ?? [],
  );
}

/** The production URL that a team's llms.txt links to most, as far down as all those links agree. */
export function hostInLlms(path: string): string | undefined {
  const links = [...readTextFile(path, "docs.llms", 10).matchAll(/\]\((https?:\/\/[^\s)]+)/g)].flatMap(
    ([, link = ""]) => URL.parse(link) ?? [],
  );
  const [origin, own = []] =
    [...Map.groupBy(links, (link) => link.origin)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (origin === undefined || own.length * 2 <= links.length) return undefined;
  const first = own[0]?.pathname.split("/")[1] ?? "";
  const shared =
    /^(docs?|documentation|developers?)$/i.test(first) &&
    own.every(({ pathname }) => pathname.split("/")[1] === first);
  return shared ? `${origin}/${first}` : origin;
}

/** Single lines are read, because a YAML parser refuses the Python tags that the file may hold. */
function mkdocsSettings(docs: string): (key: string) => string | undefined {
  const path = join(docs, "../mkdocs.yml");
  const text = existsSync(path) ? readTextFile(path, "the site configuration", 20) : "";
  return (key) => new RegExp(`^${key}: *["']?([^!\\s"'].*?)["']?(?: +#.*| *)$`, "m").exec(text)?.[1];
}

function nameOf(folder: string): string {
  return GENERIC_NAME.test(basename(folder)) && dirname(folder) !== folder
    ? nameOf(dirname(folder))
    : basename(folder) || "API";
}
