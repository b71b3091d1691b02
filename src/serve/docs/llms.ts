import type { Surface } from "../../record/formats/mode.ts";
import type { Corpus, Page } from "./corpus.ts";
import { linkText, retargetLinks } from "./markdown-links.ts";
import { decodePath, encodePath, markdownPathOf, splitTarget } from "./paths.ts";
import { SKILLS_INDEX } from "./well-known-skills.ts";

type On = ReadonlySet<Surface>;

/** The index. It links only to what this mode serves, or pdesk would be making dead ends of its own. */
export function llmsIndex(corpus: Corpus, on: On): string {
  if (corpus.llms !== undefined)
    return on.has("markdown") ? corpus.llms : withoutMarkdownLinks(corpus, corpus.llms, on);
  const entry = (page: Page): string =>
    `- [${linkText(page.title)}](${bestLink(corpus, page, on)})${page.description && `: ${page.description}`}`;
  const extras = [
    "- [Full text](/llms-full.txt): every page in one file",
    on.has("openapi") && corpus.openapi
      ? "- [OpenAPI](/openapi.json): the API as a machine-readable file"
      : "",
    on.has("skills") ? `- [Skills](${SKILLS_INDEX}): instructions that an agent can load` : "",
  ];
  const blocks = [
    `# ${corpus.title}`,
    corpus.summary && `> ${corpus.summary}`,
    "## Docs",
    corpus.listed.map(entry).join("\n"),
    "## Optional",
    extras.filter(Boolean).join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function llmsFullText(corpus: Corpus): string {
  if (corpus.llmsFull !== undefined) return corpus.llmsFull;
  const { listed, pages } = corpus;
  const ordered = [...new Set([...listed, ...pages])];
  return ordered.map((page) => `<!-- ${encodePath(page.path)} -->\n\n${page.markdown()}`).join("\n\n");
}

/** The pages that the full text delivers. A team's own file is taken to hold those whose titles it has as headings. */
export function pagesInFullText({ pages, llmsFull }: Corpus): string[] {
  const headings = llmsFull?.match(/(?<=^#{1,2} +).*/gm)?.map((heading) => heading.trim());
  const titles = llmsFull === undefined ? undefined : new Set(headings);
  return pages.filter((page) => titles?.has(page.title) ?? true).map((page) => page.path);
}

function bestLink(corpus: Corpus, page: Page, on: On): string {
  if (on.has("markdown")) return encodePath(markdownPathOf(page.path, corpus.root));
  return on.has("html") ? encodePath(page.path) : "/llms-full.txt";
}

function withoutMarkdownLinks(corpus: Corpus, llms: string, on: On): string {
  const byMarkdownPath = new Map(corpus.pages.map((page) => [markdownPathOf(page.path, corpus.root), page]));
  return retargetLinks(llms, (target) => {
    const [path, suffix] = splitTarget(target);
    const page = byMarkdownPath.get(decodePath(path));
    return page && bestLink(corpus, page, on) + suffix;
  });
}
