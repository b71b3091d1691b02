import * as v from "valibot";
import { type Tool, type ToolResult, tool } from "../../system/http/mcp-tool.ts";
import type { Corpus } from "./corpus.ts";
import { findPage } from "./find-page.ts";
import { decodePath, encodePath, isWithin, splitTarget } from "./paths.ts";
import type { Search } from "./search.ts";

const LIST_LENGTH = 200;
export const MCP_PATH = "/mcp";

export interface DocsTrace {
  path: string;
  status: number;
  pages: string[];
  hits?: string[];
  unresolved?: boolean;
}

const whole = (least: number, most: number, description: string): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most), v.description(description));

export function docsTools(corpus: Corpus, search: Search): Tool<DocsTrace>[] {
  const noPage = { path: MCP_PATH, status: 200, pages: [] };
  return [
    tool({
      name: "list_docs",
      description: `List the pages of the ${corpus.title} documentation, each with its path and what it covers.`,
      input: v.object({
        offset: v.optional(whole(0, 1_000_000, "How many pages to skip, for a long list.")),
      }),
      readOnly: true,
      run({ offset = 0 }): ToolResult<DocsTrace> {
        const shown = corpus.listed.slice(offset, offset + LIST_LENGTH);
        const lines = shown.map(
          ({ path, title, description }) => `- ${path}: ${title}${description && `. ${description}`}`,
        );
        const left = corpus.listed.length - offset - shown.length;
        if (left > 0)
          lines.push(`${left} more: call again with offset ${offset + shown.length}, or use search_docs.`);
        return { text: lines.join("\n") || "There are no more pages.", trace: noPage };
      },
    }),
    tool({
      name: "get_doc",
      description: "Read one whole documentation page as Markdown.",
      input: v.object({
        page: v.pipe(
          v.string(),
          v.maxLength(2000),
          v.description("The page's path, from list_docs, search_docs or a link."),
        ),
      }),
      readOnly: true,
      run({ page: name }): ToolResult<DocsTrace> {
        const page = findPage(corpus, name);
        if (page)
          return {
            text: page.markdown(),
            trace: { path: encodePath(page.path), status: 200, pages: [page.path] },
          };
        const asked = `/${decodePath(URL.parse(name)?.pathname ?? splitTarget(name)[0]).replace(/^\/+/, "")}`;
        const path = isWithin(asked, corpus.root) ? asked : corpus.root + asked;
        const unresolved = "unresolved" in (corpus.at(path) ?? {});
        const text = `There is no page ${path}. Use list_docs or search_docs to find the right path.`;
        return { text, failed: true, trace: { path: encodePath(path), status: 404, pages: [], unresolved } };
      },
    }),
    tool({
      name: "search_docs",
      description:
        "Search the documentation. Gives the best pages first, each with an excerpt; read one with get_doc.",
      input: v.object({
        query: v.pipe(v.string(), v.maxLength(1000), v.description("Words or a question.")),
        limit: v.optional(whole(1, 20, "How many pages to give. The default is 5.")),
      }),
      readOnly: true,
      run({ query, limit = 5 }): ToolResult<DocsTrace> {
        const hits = search(query, limit);
        const entries = hits.map(({ page, heading, excerpt }, index) => {
          const section = heading === page.title ? "" : `, under "${heading}"`;
          return `${index + 1}. ${page.title} (${page.path})${section}\n\n${excerpt}`;
        });
        const text = entries.join("\n\n---\n\n") || "No page matches. Try other words, or list_docs.";
        return { text, trace: { ...noPage, hits: hits.map(({ page }) => page.path) } };
      },
    }),
  ];
}
