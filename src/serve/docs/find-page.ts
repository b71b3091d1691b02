import type { Corpus, Page } from "./corpus.ts";
import { decodePath, MOST_REDIRECTS, pathOfTarget, splitTarget } from "./paths.ts";

/** The page that a person or an agent means by a path, a URL, a path below the docs' root, or a source file. */
export function findPage(corpus: Corpus, reference: string): Page | undefined {
  const typed = reference.trim().replaceAll("\\", "/");
  const path = decodePath(URL.parse(typed)?.pathname ?? splitTarget(typed)[0]).replace(/^\.?\//, "");
  const bySource = corpus.pages.find(({ source }) => source === path || source === typed);
  if (bySource) return bySource;

  const stem = path.replace(/\.(mdx?|html?)$|\/$/, "");
  for (const prefix of [corpus.root, ""]) {
    for (const spelling of [path, stem, `${stem}/`, `${stem}.html`, stem.replace(/(^|\/)index$/, "$1")]) {
      const page = pageAt(corpus, `${prefix}/${spelling}`);
      if (page) return page;
    }
  }
  return undefined;
}

/** The page at a path, after redirects. */
export function pageAt(corpus: Pick<Corpus, "at">, path: string): Page | undefined {
  let entry = corpus.at(path);
  for (let hops = 0; entry && "redirect" in entry && hops < MOST_REDIRECTS; hops++) {
    entry = corpus.at(pathOfTarget(entry.redirect));
  }
  return entry && "page" in entry ? entry.page : undefined;
}
