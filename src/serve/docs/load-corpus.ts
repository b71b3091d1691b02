import { existsSync } from "node:fs";
import { join, posix, relative } from "node:path";
import type { DocsConfig } from "../../record/formats/scenario.ts";
import { reasonOf, usageError } from "../../system/error.ts";
import type { JsonObject } from "../../system/json.ts";
import { progress } from "../../system/log.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Corpus } from "./corpus.ts";
import { loadOpenApi } from "./openapi/load.ts";
import type { Reference } from "./openapi/reference-pages.ts";
import { isExternal } from "./paths.ts";
import { openSnapshot, type Snapshot } from "./site/snapshot-file.ts";
import { readDocuments } from "./source/documents.ts";
import { type FolderListing, listFolder } from "./source/files.ts";
import { refuseOtherFormats } from "./source/other-formats.ts";
import { loadPageSpecs } from "./source/page-operation.ts";
import { readSiteConfig, type SiteConfig } from "./source/site-config.ts";
import { sourceCorpus } from "./source/source-corpus.ts";

export const SNAPSHOT_FILE = "site.snapshot";
const REPORT_EVERY = 200;

export interface CorpusRequest {
  /** With its paths resolved, but for `site`, which a snapshot remembers as it was written. */
  docs: DocsConfig;
  /** The built folder that `docs.site` names, if it is not a URL. */
  siteFolder(): string | undefined;
  /** The folder of scenario.yaml, where a snapshot is kept. */
  scenarioFolder: string;
  /** The snapshot's name in that folder. Each site has its own. */
  snapshotName?: string;
  /** Where to take a snapshot that the scenario lacks, if not into its folder. */
  spareFolder?(): string;
  /** A folder whose files replace or join those of `docs.folder`. */
  edits?: string;
  /** The paths of pages that no navigation may name. */
  unlisted?: readonly string[];
  title: string;
  summary: string | undefined;
  /** The API's description, and whether its reference is one page. */
  openapi: { spec: JsonObject; single: boolean } | undefined;
  refresh: boolean;
}

export interface LoadedCorpus {
  corpus: Corpus;
  /** Where the docs were copied from, if that was a site with a known address. */
  siteUrl?: string;
  /** The OpenAPI files that the site's configuration names besides the scenario's own. */
  otherSpecs?: JsonObject[];
}

export async function loadCorpus(request: CorpusRequest): Promise<LoadedCorpus> {
  const { docs, title } = request;
  const llms = docs.llms && readTextFile(docs.llms, "docs.llms", 10);
  if (llms?.trim() === "") {
    throw usageError(
      "empty_llms",
      `${docs.llms} is empty.`,
      "Remove docs.llms to have an index made from the pages.",
    );
  }
  if (docs.site !== undefined) {
    const snapshot = await snapshotOf(docs.site, request);
    const { siteCorpus } = await import("./site/site-corpus.ts");
    const corpus = siteCorpus({ snapshot, docs, title, summary: request.summary ?? "", llms });
    return { corpus, siteUrl: snapshot.info.url ?? undefined };
  }

  const { folder } = docs;
  const listing: FolderListing = folder
    ? listFolder(folder, await unpublishedIn(folder, exclusions(folder, request)))
    : { files: new Map(), outside: [] };
  for (const [name, path] of request.edits ? listFolder(request.edits).files : [])
    listing.files.set(name, path);
  refuseOtherFormats(folder ?? "", listing.files);
  const site = readSiteConfig(listing.files);
  const documents = readDocuments(folder ?? "", listing.files, site.root);
  const references = await referencesOf(site, listing, request);
  const pageSpecs = await loadPageSpecs(documents.all.values(), listing.files, references);
  const summary = request.summary ?? site.summary ?? "";
  const corpus = sourceCorpus({
    listing,
    documents,
    assets: docs.assets.map((path) => listFolder(path, exclusions(path, request))),
    site,
    docs,
    title,
    summary,
    references,
    pageSpecs,
    llms,
    unlisted: request.unlisted ?? [],
  });
  if (folder && corpus.pages.every((page) => page.source === null)) {
    throw usageError(
      "no_pages",
      `${folder} holds no .md or .mdx page.`,
      "Name the folder of pages, or use docs.site for built HTML.",
    );
  }
  const others = new Map([...references, ...pageSpecs.values()].map(({ name, spec }) => [name, spec]));
  return { corpus, otherSpecs: [...others.values()].filter((spec) => spec !== request.openapi?.spec) };
}

/** The scenario's own folder is never part of the docs: it holds the outcomes. */
function exclusions(folder: string, { docs, scenarioFolder }: CorpusRequest): (path: string) => boolean {
  const own = relative(folder, scenarioFolder).replaceAll("\\", "/");
  const globs = docs.exclude.map((pattern) => new Bun.Glob(pattern.replace(/^\.?\/|\/$/g, "")));
  return (path) =>
    path === own || path === posix.join(own, "scenario.yaml") || globs.some((glob) => glob.match(path));
}

/** Adds what Mintlify's .mintignore keeps off the site. */
async function unpublishedIn(folder: string, excluded: (path: string) => boolean): Promise<typeof excluded> {
  const file = join(folder, ".mintignore");
  if (!existsSync(file)) return excluded;
  const { default: ignore } = await import("ignore");
  const rules = ignore({ ignorecase: false }).add(readTextFile(file, "the list of unpublished files", 1));
  return (path) => excluded(path) || rules.ignores(path);
}

async function snapshotOf(site: string, request: CorpusRequest): Promise<Snapshot> {
  const { docs } = request;
  const name = request.snapshotName ?? SNAPSHOT_FILE;
  const kept = join(request.scenarioFolder, name);
  const file =
    request.spareFolder && (request.refresh || !existsSync(kept)) ? join(request.spareFolder(), name) : kept;
  if (request.refresh || !existsSync(file)) {
    const siteFolder = request.siteFolder();
    progress(`Taking a snapshot of ${site}`);
    const { takeSnapshot } = await import("./site/take-snapshot.ts");
    await takeSnapshot({
      site,
      folder: siteFolder,
      hosts: docs.hosts,
      skip: exclusions(siteFolder ?? "", request),
      file,
      onFetched: (fetched) => fetched % REPORT_EVERY === 0 && progress(`  ${fetched} fetched`),
    });
  }
  const snapshot = openSnapshot(file);
  if (snapshot.info.site === site) return snapshot;
  const problem = `${file} is a snapshot of ${snapshot.info.site}, but docs.site is now ${site}.`;
  throw usageError("stale_snapshot", problem, `Run \`pdesk init ${request.scenarioFolder} --refresh\`.`);
}

/** Those that the site's configuration names, then the scenario's own unless it is one of them. */
async function referencesOf(
  site: SiteConfig,
  { files }: FolderListing,
  { docs, openapi }: CorpusRequest,
): Promise<Reference[]> {
  const references: Reference[] = [];
  let includesOwn = false;
  const distinct = new Map(site.references.map((entry) => [`${entry.source} ${entry.directory}`, entry]));
  for (const { source, directory } of distinct.values()) {
    const onDisk = files.get(posix.join("/", source).slice(1));
    // A file that the site downloads is taken to be the scenario's own.
    const own = onDisk === docs.openapi || isExternal(source);
    // Fern takes files that are not valid OpenAPI, and the guides are of use without their reference.
    const unreadable = (error: unknown): undefined => {
      if (site.generator !== "fern") throw error;
      site.gaps.push({ kind: "file", source, target: "API reference", reason: reasonOf(error) });
    };
    const spec = own ? openapi?.spec : onDisk && (await loadOpenApi(onDisk).catch(unreadable));
    if (spec) references.push({ name: source, spec, directory, single: false });
    includesOwn ||= own;
  }
  const name = posix.basename(docs.openapi?.replaceAll("\\", "/") ?? "openapi.json");
  return openapi && !includesOwn
    ? [...references, { name, directory: "api-reference", ...openapi }]
    : references;
}
