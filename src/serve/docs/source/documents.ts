import { posix } from "node:path";
import type { Gap } from "../../../record/formats/trace.ts";
import { reasonOf, usageError } from "../../../system/error.ts";
import { isObject, type JsonObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import { parseYaml } from "../../../system/text/yaml.ts";
import type { SourceFile } from "./convert.ts";

export const MARKDOWN_FILE = /\.(mdx?|markdown)$/i;
const MOST_PAGES = 50_000;
const PAGE_LIMIT_MIB = 10;
const TOTAL_LIMIT_MIB = 500;
/** Files that generators include in other pages and never publish on their own. */
const PARTIAL = /^snippets\/|(^|\/)_(?!index\.)[^/]*$|(^|\/)_(partials|snippets|includes|components)\//i;

export interface Document extends SourceFile, FrontMatter {
  /** Whether it is a page of its own, and no draft or partial. */
  published: boolean;
  /** The whole file. */
  text: string;
}

export interface Documents {
  all: Map<string, Document>;
  gaps: Gap[];
  digest: string;
  /** The file that an `import` names. */
  imported(specifier: string, from: string): Document | undefined;
}

interface FrontMatter {
  /** With lower-case keys. */
  data: JsonObject;
  body: string;
  /** Why the front matter could not be read. It is left out of the body all the same. */
  problem?: string;
}

/** A value that runs on at the start of the next line. YAML forbids that, and site generators allow it. */
const RUN_ON_LINE = /^(?![\s#}\]-]|$|(?:[\w.$:-]+|"[^"\n]*"|'[^'\n]*') *:(?:\s|$)|[\w ]+: )/gm;

/** Reads the Markdown files among `files`, once, so that a trial sees one version of the docs throughout. */
export function readDocuments(folder: string, files: ReadonlyMap<string, string>): Documents {
  const names = [...files].filter(([name]) => MARKDOWN_FILE.test(name));
  const refuse = (amount: string): Error =>
    usageError("docs_too_large", `${folder} holds more than ${amount}.`, "Leave some out with docs.exclude.");
  if (names.length > MOST_PAGES) throw refuse(`${grouped(MOST_PAGES)} pages`);

  const all = new Map<string, Document>();
  const gaps: Gap[] = [];
  const hasher = new Bun.CryptoHasher("sha256");
  let size = 0;
  for (const [name, path] of names) {
    const text = readTextFile(path, "the page", PAGE_LIMIT_MIB);
    size += text.length;
    if (size > TOTAL_LIMIT_MIB * 1024 * 1024) throw refuse(`${TOTAL_LIMIT_MIB} MiB of Markdown`);
    hasher.update(`${name}\0${text}\0`);
    const matter = splitFrontMatter(text);
    if (matter.problem)
      gaps.push({ kind: "file", source: name, target: "front matter", reason: matter.problem });
    if (/[\0\uFFFD]/.test(text))
      gaps.push({ kind: "file", source: name, target: "text", reason: "some of it is not UTF-8" });
    const draft = matter.data.draft === true || matter.data.published === false;
    all.set(name, { name, text, ...matter, published: !draft && !PARTIAL.test(name) });
  }

  return {
    all,
    gaps,
    digest: hasher.digest("hex"),
    imported(specifier, from) {
      const aliased = specifier.replace(/^(@site|[@~])\//, "/").normalize("NFC");
      const path = posix.join(aliased.startsWith("/") ? "." : posix.dirname(from), aliased);
      // "@site/docs/_x.mdx" names the docs folder itself.
      const within = path.replace(/^[^/]*\//, "");
      const spellings = [path, `${path}.mdx`, `${path}.md`, ...(aliased.startsWith("/") ? [within] : [])];
      return spellings.map((name) => all.get(name)).find(Boolean);
    },
  };
}

export function isHidden({ data }: Document): boolean {
  return data.hidden === true || data.unlisted === true;
}

/** YAML between `---` lines, or TOML between `+++` lines. */
export function splitFrontMatter(text: string): FrontMatter {
  const match = /^\s*(---|\+\+\+)[ \t]*\n(?:([\s\S]*?)\n)??\1[ \t]*(?:\n|$)/.exec(text);
  if (!match) return { data: {}, body: text };
  const [whole, fence, head = ""] = match;
  const body = text.slice(whole.length);
  try {
    const data: unknown =
      (fence === "---" ? parseYaml(head.replace(RUN_ON_LINE, " ")) : Bun.TOML.parse(head)) ?? {};
    // Prose between two horizontal rules is valid YAML too.
    if (!isObject(data)) return { data: {}, body: text };
    return {
      data: Object.fromEntries(Object.entries(data).map(([key, value]) => [key.toLowerCase(), value])),
      body,
    };
  } catch (error) {
    return /^\s*[\w-]+\s*[:=]/.test(head)
      ? { data: {}, body, problem: reasonOf(error) }
      : { data: {}, body: text };
  }
}
