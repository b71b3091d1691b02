import type { Corpus } from "./corpus.ts";

export interface ComparedDocs {
  corpus: Corpus;
  docsMcp?: string;
}

/** For each version of the docs, a digest of every part that is not the same in all of them. One that it lacks is left out. */
export function differingParts(versions: readonly ComparedDocs[]): Record<string, string>[] {
  if (new Set(versions.map(({ corpus, docsMcp }) => `${corpus.digest} ${docsMcp}`)).size === 1)
    return versions.map(() => ({}));
  const paths = versions.map(({ corpus }) => new Set(corpus.pages.map(({ path }) => path)));
  const parts = versions.map((version) => partsOf(version, (path) => paths.every((own) => own.has(path))));
  return parts.map((own) =>
    Object.fromEntries(
      [...own].filter(([name, digest]) => parts.some((other) => other.get(name) !== digest)),
    ),
  );
}

/** pdesk's own rendering repeats the navigation on every page, so there the Markdown stands for a page. */
function partsOf(
  { corpus, docsMcp }: ComparedDocs,
  isShared: (path: string) => boolean,
): Map<string, string> {
  const texts: [name: string, text: string | undefined][] = [
    ...corpus.pages.map((page): [string, string] => [
      page.path,
      page.markdown() + (corpus.rendered ? "" : page.html()),
    ]),
    [
      "navigation",
      corpus.listed
        .map(({ path }) => path)
        .filter(isShared)
        .join(),
    ],
    ...(corpus.linked?.() ?? []),
    ["redirects", corpus.redirects],
    ["llms.txt", corpus.llms],
    ["llms-full.txt", corpus.llmsFull],
    ["OpenAPI", corpus.openapi?.()],
    ["docs MCP", docsMcp],
    ...(corpus.skills ?? []).map(({ name, digest }): [string, string] => [`skills/${name}`, digest]),
  ];
  return new Map(
    texts.flatMap(([name, text]) =>
      text === undefined ? [] : [[name, Bun.SHA256.hash(text, "hex").slice(0, 12)]],
    ),
  );
}
