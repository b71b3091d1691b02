import { posix } from "node:path";
import { reasonOf, usageError } from "../../../system/error.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import { parseYaml } from "../../../system/text/yaml.ts";
import type { Operation } from "../openapi/spec.ts";
import { isExternal, isWithin, prefixOf } from "../paths.ts";
import { MARKDOWN_FILE } from "./documents.ts";
import { splitFrontMatter } from "./front-matter.ts";
import type { PlacedPage, SiteConfig } from "./site-config.ts";

const DEEPEST = 32;
const MOST_ITEMS = 200_000;
/** Fern makes a slug as lodash's kebabCase does, so "OAuth2 APIs" gives o-auth-2-ap-is. */
const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+(?:st|nd|rd|th)\b|\d+|\p{L}+/gu;

/** Where an item of the navigation stands. */
interface Scope {
  /** The configuration file that holds it. Its paths start from there. */
  file: string;
  tabs: JsonObject;
  /** The slugs of its product and version, which a page's own `slug` does not replace. */
  base: string;
  /** The same with the slug of a default version, as a page's own `slug` may spell it out. */
  fullBase: string;
  path: string;
  hidden: boolean;
  inChangelog?: true;
  depth: number;
}

/** Fern's docs.yml, which gives each page its address and leaves all other files unpublished. */
export function readFern(files: ReadonlyMap<string, string>): SiteConfig | undefined {
  const file = ["docs.yml", "fern/docs.yml"].find((name) => /^instances *:/m.test(textOf(files, name)));
  if (file === undefined) return undefined;
  const data = yamlOf(files, file);
  const instance = asObject(asArray(data.instances)[0]);
  const address = asText([instance["custom-domain"]].flat()[0]) ?? asText(instance.url) ?? "";
  const url = URL.parse(isExternal(address) ? address : `https://${address}`)?.href.replace(/\/$/, "");
  const prefix = url ? prefixOf(url) : "";
  const unprefixed = (path: string): string =>
    isWithin(path, prefix) ? path.slice(prefix.length) || "/" : path;
  const config: FernConfig = {
    ...{ generator: "fern", title: asText(data.title), url, root: posix.dirname(file) },
    ...{ navigation: [], references: [], gaps: [], placed: new Map() },
    redirects: asArray(data.redirects).flatMap((rule) => {
      const [from, to] = [asText(asObject(rule).source), asText(asObject(rule).destination)];
      return from && to ? [[unprefixed(from), unprefixed(to)]] : [];
    }),
  };
  navigationReader(files, config)(data, {
    file,
    tabs: {},
    base: "/",
    fullBase: "/",
    path: "/",
    hidden: false,
    depth: 0,
  });
  return config;
}

type FernConfig = SiteConfig & { root: string; placed: Map<string, PlacedPage> };

function navigationReader(
  files: ReadonlyMap<string, string>,
  config: FernConfig,
): (item: unknown, scope: Scope) => void {
  let items = 0;
  const nameOf = (path: unknown, { file }: Scope): string =>
    posix.join(posix.dirname(file), String(path).normalize("NFC"));
  const absent = (target: string, { file }: Scope): void =>
    void config.gaps.push({ kind: "file", source: file, target, reason: "it is no file of the docs folder" });

  /** Gives the path that the page has in the end. */
  const place = (name: string, title: string | undefined, scope: Scope): string => {
    if (!files.has(name)) absent(name, scope);
    const own = asText(splitFrontMatter(textOf(files, name)).data.slug);
    const below = (slug: string): string =>
      isWithin(slug, scope.fullBase) ? slug.slice(scope.fullBase.length) : slug;
    const path = own === undefined ? scope.path : posix.join(scope.base, below(posix.join("/", own)));
    if (config.placed.has(name)) config.redirects.push([path, `/${name}`]);
    else config.placed.set(name, { path, title, hidden: scope.hidden, inChangelog: scope.inChangelog });
    if (!scope.hidden) config.navigation.push(config.placed.get(name)?.path ?? path);
    return path;
  };
  const placeFolder = (folder: string, scope: Scope, slugOf: (stem: string) => string): void => {
    const names = [...files.keys()].filter((name) => isWithin(name, folder) && MARKDOWN_FILE.test(name));
    if (names.length === 0) absent(folder, scope);
    for (const name of names) {
      const slug = slugOf(name.slice(folder.length + 1).replace(MARKDOWN_FILE, ""));
      place(name, undefined, { ...scope, path: posix.join(scope.path, slug) });
    }
  };
  const addApi = (item: JsonObject, scope: Scope): void => {
    const name = asText(item["api-name"]);
    const specs = specsOf(files, name ? posix.join(config.root, "apis", name) : config.root);
    for (const spec of specs) config.references.push({ ...spec, directory: scope.path.slice(1) });
    if (specs.length > 0) return;
    const reason = "Fern makes this reference from no OpenAPI file of the docs folder";
    config.gaps.push({ kind: "file", source: scope.file, target: `api: ${item.api}`, reason });
  };
  /** A product or a version has a file of its own. The first version is also the one with no slug. */
  const readPart = (entry: JsonObject, scope: Scope, isDefault: boolean): void => {
    const slugged = posix.join(scope.base, slugOf(entry, entry["display-name"]));
    const base = isDefault ? scope.base : slugged;
    if (isDefault) config.redirects.push([`${slugged}/:rest*`, posix.join(base, ":rest*")]);
    const within = { ...scope, base, fullBase: slugged, path: base, depth: scope.depth + 1 };
    if (entry.versions !== undefined) read({ versions: entry.versions }, within);
    else if (entry.path !== undefined) {
      const file = nameOf(entry.path, scope);
      if (files.has(file)) read(yamlOf(files, file), { ...within, file });
      else absent(file, scope);
    }
  };

  const read = (node: unknown, outer: Scope): void => {
    if (++items > MOST_ITEMS || outer.depth > DEEPEST) {
      const problem = `has a navigation of more than ${DEEPEST} levels or ${grouped(MOST_ITEMS)} items`;
      throw usageError("bad_site_config", `${files.get(outer.file)} ${problem}.`, "Mend it.");
    }
    const given = asObject(node);
    const item = { ...asObject(outer.tabs[String(given.tab)]), ...given };
    const folder = item.folder === undefined ? undefined : nameOf(item.folder, outer).replace(/\/$/, "");
    const title = item.page ?? item.section ?? item.api ?? item["display-name"] ?? item.title;
    const label = title ?? (item.changelog ? "Changelog" : folder && posix.basename(folder));
    const isTop = item.navigation !== undefined || item.versions !== undefined || item.products !== undefined;
    const scope: Scope = {
      ...outer,
      tabs: item.tabs === undefined ? outer.tabs : asObject(item.tabs),
      path: isTop || item["skip-slug"] === true ? outer.path : posix.join(outer.path, slugOf(item, label)),
      hidden: outer.hidden || item.hidden === true,
      depth: outer.depth + 1,
    };
    const page = asText(item.path) ?? asText(item.summary);
    if (page && MARKDOWN_FILE.test(page)) scope.path = place(nameOf(page, scope), asText(title), scope);
    if (folder) placeFolder(folder, scope, fileSlug);
    if (item.changelog)
      placeFolder(
        nameOf(item.changelog, scope).replace(/\/$/, ""),
        { ...scope, inChangelog: true },
        entrySlug,
      );
    if (item.api !== undefined) addApi(item, scope);

    for (const product of asArray(item.products)) readPart(asObject(product), scope, false);
    for (const [at, version] of asArray(item.versions).entries())
      readPart(asObject(version), scope, at === 0);
    const children = [
      item["landing-page"] ?? [],
      ...[item.navigation, item.layout, item.contents, item.variants].map(asArray),
    ];
    for (const child of children.flat()) read(packageOf(child), scope);
  };
  return read;
}

/** In an API's layout, `- orders: [...]` is a section that is named by its key. */
function packageOf(node: unknown): unknown {
  const [[name, value] = [], ...others] = Object.entries(asObject(node));
  if (others.length > 0 || typeof value !== "object" || name === "link") return node;
  return { section: name, ...(Array.isArray(value) ? { contents: value } : value) };
}

function slugOf(item: JsonObject, title: unknown): string {
  if (item.slug !== undefined && item.slug !== null) return String(item.slug);
  return kebab(String(title ?? ""));
}

function kebab(title: string): string {
  const plain = title
    .normalize("NFD")
    .replace(/['’]|[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return (plain.match(WORD) ?? []).join("-").toLowerCase();
}

/** Where Fern puts an operation below its API: by its SDK's names, or by its tag and by its id without that tag. */
export function fernPathsOf({ id, tag = "", definition }: Operation): string[] {
  const group = [definition["x-fern-sdk-group-name"] ?? tag].flat().map((name) => kebab(String(name)));
  // Fern splits an id at its capitals only if it has no other separator.
  const methods = [asText(definition["x-fern-sdk-method-name"]) ?? id, id.toLowerCase()].map(kebab);
  const short = methods.map((method) => method.replace(new RegExp(`^${kebab(tag)}-`), ""));
  return [...methods, ...short].map((method) => posix.join(...group, method));
}

function fileSlug(stem: string): string {
  return stem
    .toLowerCase()
    .replace(/(^|\/)index$/, "")
    .replace(/[\s_]+/g, "-");
}

/** An entry of a changelog is named by its date, and stands at year/month/day. */
function entrySlug(stem: string): string {
  const [first, second, third] = (stem.match(/\d+/g) ?? []).map(Number);
  if (first === undefined || third === undefined)
    return /^(overview|summary|index)$/.test(stem) ? "" : fileSlug(stem);
  return (first > 31 ? [first, second, third] : [third < 100 ? 2000 + third : third, first, second]).join(
    "/",
  );
}

/** The OpenAPI files of an API's folder: those that its generators.yml names, or else the one in `openapi/`. */
function specsOf(
  files: ReadonlyMap<string, string>,
  folder: string,
): { source: string; unapplied: string[] }[] {
  const { api, openapi } = yamlOf(files, posix.join(folder, "generators.yml"));
  const named = [asObject(api).specs ?? api ?? openapi].flat().flatMap((entry) => {
    const { openapi: spec = asObject(entry).path ?? entry, overrides, overlays } = asObject(entry);
    const source = typeof spec === "string" ? posix.join(folder, spec) : "";
    const unapplied = [overrides, overlays]
      .flat()
      .flatMap((path) => (asText(path) ? posix.join(folder, String(path)) : []));
    return files.has(source) ? { source, unapplied } : [];
  });
  const usual = ["json", "yaml", "yml"].map((end) => posix.join(folder, `openapi/openapi.${end}`));
  return named.length > 0
    ? named
    : usual.flatMap((source) => (files.has(source) ? { source, unapplied: [] } : []));
}

function textOf(files: ReadonlyMap<string, string>, name: string): string {
  const path = files.get(name);
  return path === undefined ? "" : readTextFile(path, "the site configuration", 20);
}

function yamlOf(files: ReadonlyMap<string, string>, name: string): JsonObject {
  const text = textOf(files, name);
  try {
    return asObject(parseYaml(text));
  } catch (error) {
    const remedy = "Mend it, or name it under docs.exclude.";
    throw usageError("bad_site_config", `${files.get(name)} is not valid YAML: ${reasonOf(error)}.`, remedy);
  }
}
