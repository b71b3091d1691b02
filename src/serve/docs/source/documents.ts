import { posix } from "node:path";
import type { Gap } from "../../../record/formats/trace.ts";
import { usageError } from "../../../system/error.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { lineAt, readTextFile } from "../../../system/text/text-file.ts";
import { foldersAbove, isWithin } from "../paths.ts";
import type { SourceFile } from "./convert.ts";
import { isDraft, isOutsideItsDates, splitFrontMatter, valueNamed } from "./front-matter.ts";

/** Slate's pages may be Ruby templates too. */
export const MARKDOWN_FILE = /\.(mdx?|markdown|md\.erb)$/i;
const MOST_PAGES = 50_000;
const PAGE_LIMIT_MIB = 10;
const TOTAL_LIMIT_MIB = 500;
/** Files that generators include in other pages, or keep back, and never publish on their own. */
const UNPUBLISHED =
  /^snippets\/|(^|\/)_(?!index\.)[^/]*$|(^|\/)(_(partials|snippets|includes|components|drafts)|custom_blocks)\//i;
const README_BLOCK = /(^|\/)custom_blocks\//;

export interface Document extends SourceFile {
  /** Its front matter, with lower-case keys. */
  data: JsonObject;
  /** Whether it is a page of its own, and no draft or partial. */
  published: boolean;
  /** The whole file. */
  text: string;
  /** The parts of the file that could not be read. */
  unread: Gap[];
}

export interface Documents {
  all: Map<string, Document>;
  digest: string;
  /** The Markdown file that an import or an include names. */
  imported(specifier: string, from: string): Document | undefined;
  /** Any other file that a page includes, as a block of code. */
  sample(specifier: string, from: string): { name: string; text: string } | undefined;
  /** One of ReadMe's reusable blocks, which a page uses as a component without importing it. */
  block(component: string): Document | undefined;
  /** Hugo's `param`: a value of the page's front matter, or one that a folder above it hands down. */
  param(page: Document, name: string): string | undefined;
  /** Slate's `includes`, which follow the page's own text, each with its file if there is one. */
  appended(page: Document): [name: string, file: Document | undefined][];
}

/**
 * Reads the Markdown files among `files`, once, so that a trial sees one version of the docs throughout.
 * `root` is the folder that an include's leading slash stands for.
 */
export function readDocuments(folder: string, files: ReadonlyMap<string, string>, root = "."): Documents {
  const names = [...files].filter(([name]) => MARKDOWN_FILE.test(name));
  const refuse = (amount: string): Error =>
    usageError("docs_too_large", `${folder} holds more than ${amount}.`, "Leave some out with docs.exclude.");
  if (names.length > MOST_PAGES) throw refuse(`${grouped(MOST_PAGES)} pages`);

  const all = new Map<string, Document>();
  const blocks = new Map<string, Document>();
  const hasher = new Bun.CryptoHasher("sha256");
  const now = Date.now();
  let size = 0;
  for (const [name, path] of names) {
    const text = readTextFile(path, "the page", PAGE_LIMIT_MIB);
    size += text.length;
    if (size > TOTAL_LIMIT_MIB * 1024 * 1024) throw refuse(`${TOTAL_LIMIT_MIB} MiB of Markdown`);
    hasher.update(`${name}\0${text}\0`);
    const document = documentOf(name, text);
    if (isOutsideItsDates(document.data, now)) {
      document.published = false;
      // The same files are other docs on another day.
      hasher.update("unpublished\0");
    }
    all.set(name, document);
    if (README_BLOCK.test(name)) blocks.set(asText(document.data.name) ?? posix.parse(name).name, document);
  }

  const placesOf = (specifier: string, from: string): string[] => {
    const aliased = specifier.replace(/^(@site|[@~])\//, "/").normalize("NFC");
    if (!aliased.startsWith("/")) return [posix.join(posix.dirname(from), aliased)];
    const path = posix.join(root, aliased);
    // "@site/docs/_x.mdx" names the docs folder itself.
    return [path, path.replace(/^[^/]*\//, "")];
  };
  const imported: Documents["imported"] = (specifier, from) =>
    placesOf(specifier, from)
      // A partial's file has an underscore that Slate's includes leave out.
      .flatMap((path) => [path, path.replace(/[^/]*$/, "_$&")])
      .flatMap((path) => ["", ".mdx", ".md", ".md.erb", ".html.md", ".markdown"].map((end) => path + end))
      .map((name) => all.get(name))
      .find(Boolean);
  const appended: Documents["appended"] = ({ name, data }) =>
    asArray(data.includes)
      .filter((each) => typeof each !== "object")
      .map((each) => [
        String(each),
        imported(`includes/${each}`, name) ?? imported(`/includes/${each}`, name),
      ]);
  for (const page of all.values())
    for (const [, file] of appended(page)) if (file && file !== page) file.published = false;

  const withheld = [...all.values()].flatMap((page) =>
    withholdsFolder(page) ? posix.dirname(`/${page.name}`) : [],
  );
  for (const page of all.values())
    if (withheld.some((folder) => isWithin(`/${page.name}`, folder)) && page.data.draft !== false)
      page.published = false;

  return {
    all,
    digest: hasher.digest("hex"),
    imported,
    appended,
    block: (component) => blocks.get(component),
    param(page, name) {
      const indexes = foldersAbove(page.name).flatMap(
        (above) => all.get(posix.join(above, "_index.md")) ?? [],
      );
      return [page.data, ...indexes.flatMap(cascadesOf)]
        .flatMap((data) => [data.params, data])
        .map((data) => valueNamed(data, name))
        .find((value) => value !== undefined);
    },
    sample(specifier, from) {
      const name = placesOf(specifier, from).find((each) => files.has(each));
      const path = name && files.get(name);
      if (!name || !path || Bun.file(path).size > PAGE_LIMIT_MIB * 1024 * 1024) return undefined;
      return { name, text: readTextFile(path, "the included file", PAGE_LIMIT_MIB) };
    },
  };
}

function documentOf(name: string, text: string): Document {
  const { data, body, problems } = splitFrontMatter(text);
  const unread = problems.map(
    (problem): Gap => ({ kind: "file", source: name, target: "front matter", ...problem }),
  );
  const garbled = text.search(/[\0\uFFFD]/);
  if (garbled !== -1) {
    const line = lineAt(text, garbled);
    unread.push({ kind: "file", source: name, line, target: "text", reason: "some of it is not UTF-8" });
  }
  return { name, text, data, body, unread, published: !isDraft(data) && !UNPUBLISHED.test(name) };
}

/** Hugo lets a folder's index make drafts of all its pages, or keep them only for others to include. */
function withholdsFolder(page: Document): boolean {
  return (
    /(^|\/)_?index\.\w+$/.test(page.name) && (cascadesOf(page).some(isDraft) || page.data.headless === true)
  );
}

/** The front matter that a folder's index hands down to all its pages. */
function cascadesOf({ data }: Document): JsonObject[] {
  return [data.cascade]
    .flat()
    .map(asObject)
    .filter((each) => !each.target && !each._target);
}

export function isHidden({ data }: Document): boolean {
  return data.hidden === true || data.unlisted === true || asObject(data.privacy).view === "anyone_with_link";
}
