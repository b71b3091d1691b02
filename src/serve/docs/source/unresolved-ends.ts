import { posix } from "node:path";
import type { DocsLink } from "../corpus.ts";
import { isExternal, isPicture, isWithin, pathOfTarget } from "../paths.ts";
import { MARKDOWN_FILE } from "./documents.ts";
import type { FolderListing } from "./files.ts";
import { DOCS_ROOT, underRoot } from "./routes.ts";
import type { SiteConfig } from "./site-config.ts";

/** Tells a link of a source folder that is broken on the real site too from one that only pdesk may fail to resolve. */
export function unresolvedEnds(
  { files, outside }: FolderListing,
  site: SiteConfig,
): (link: Omit<DocsLink, "end">) => DocsLink["end"] {
  const generated = site.references.map(({ directory }) => underRoot(directory));
  return ({ file = "", target, path }) => {
    const written = pathOfTarget(target);
    // An alias, such as @assets/, means what the site's bundler says it does.
    if (/^[@~]/.test(written)) return "unseen";
    const isRelative = !isExternal(target) && !written.startsWith("/");
    if (isRelative && posix.join(posix.dirname(file), written).startsWith("..")) return "unseen";

    // The folder has something there that pdesk does not serve, such as a partial, and a generator may publish it.
    const name = path.slice(DOCS_ROOT.length + 1);
    const spellings = [name, `${name}.md`, `${name}.mdx`];
    const isThere = (spelling: string): boolean =>
      files.has(spelling) || outside.some((link) => isWithin(spelling, link));
    if (spellings.some(isThere) || path.includes("/.")) return "unseen";

    if (isExternal(target) || generated.some((folder) => isWithin(path, folder))) return "unresolved";
    if (isRelative && MARKDOWN_FILE.test(written) && MARKDOWN_FILE.test(file)) return "no_file";
    // A site that declares its navigation as data declares its redirects so too. It adds only files such as a feed.
    const isDeclared =
      site.generator === "mintlify" &&
      site.navigation.length > 0 &&
      (posix.extname(path) === "" || isPicture(path));
    return isDeclared ? "no_route" : "unresolved";
  };
}
