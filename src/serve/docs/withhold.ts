import { once } from "../../system/once.ts";
import type { Corpus, Page } from "./corpus.ts";

/** The docs with some pages gone from every surface. A link to one in another page's text stays, and is a dead end. */
export function withholding(corpus: Corpus, paths: readonly string[]): Corpus {
  if (paths.length === 0) return corpus;
  const isServed = ({ path }: Page): boolean => !paths.includes(path);
  const listed = once(() => corpus.listed.filter(isServed));
  return {
    ...corpus,
    pages: corpus.pages.filter(isServed),
    get listed() {
      return listed();
    },
    digest: Bun.SHA256.hash([corpus.digest, ...paths.toSorted()].join("\0"), "hex"),
    at(path) {
      const entry = corpus.at(path);
      return entry && "page" in entry && !isServed(entry.page) ? undefined : entry;
    },
  };
}
