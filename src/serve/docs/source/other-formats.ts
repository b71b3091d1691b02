import type { Gap } from "../../../record/formats/trace.ts";
import { usageError } from "../../../system/error.ts";
import { count } from "../../../system/text/plural.ts";
import { MARKDOWN_FILE } from "./documents.ts";
import { REPOSITORY_FILE } from "./site-config.ts";

const FORMATS: [name: string, file: RegExp][] = [
  ["reStructuredText", /\.(rst|rest)$/i],
  ["AsciiDoc", /\.(adoc|asciidoc)$/i],
  ["Markdoc", /\.mdoc$/i],
  ["Quarto or R Markdown", /\.[qr]md$/i],
  ["Org", /\.org$/i],
];
/** Sphinx may be told that its pages end in .txt. */
const SPHINX_TEXT = /(?<!(^|\/)(requirements|robots|llms)[^/]*)\.txt$/i;
/** Templates, and what a build left among the sources. */
const NO_BUILT_PAGE = /(^|\/)(_[^/]+|build|templates?|themes?|partials|layouts)\//i;

/** The pages that are written in a format that pdesk does not read. */
export function pagesInOtherFormats(files: ReadonlyMap<string, string>): Gap[] {
  const isSphinx = files.has("conf.py") && files.has("index.txt");
  return [...files.keys()].flatMap((source): Gap | [] => {
    const spelled = isSphinx ? source.replace(SPHINX_TEXT, ".rst") : source;
    const [format] = FORMATS.find(([, file]) => file.test(spelled)) ?? [];
    return format && !REPOSITORY_FILE.test(source.replace(/\.\w+$/, ".md"))
      ? { kind: "file", source, target: format, reason: "pdesk does not read it; give the built site" }
      : [];
  });
}

/** Serving the few Markdown or HTML files of such a folder would measure docs that nobody reads. */
export function refuseOtherFormats(folder: string, files: ReadonlyMap<string, string>): void {
  const unread = pagesInOtherFormats(files);
  const names = [...files.keys()];
  const markdown = names.filter((name) => MARKDOWN_FILE.test(name) && !REPOSITORY_FILE.test(name));
  const html = names.filter((name) => /\.html?$/i.test(name) && !NO_BUILT_PAGE.test(name));
  const isBuilt = html.length > unread.length || (files.has("index.html") && html.length === unread.length);
  if (unread.length <= markdown.length || isBuilt) return;
  const formats = [...new Set(unread.map(({ target }) => target))].join(" and ");
  throw usageError(
    "unread_format",
    `${folder} holds ${count(unread.length, "page")} of ${formats}, such as ${unread[0]?.source}, which pdesk does not read.`,
    "Build the docs, and give the built site's folder or its URL.",
  );
}
