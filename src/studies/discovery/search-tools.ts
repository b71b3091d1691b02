import * as v from "valibot";
import type { McpService } from "../../system/http/mcp-endpoint.ts";
import { asyncTool, type ToolResult } from "../../system/http/mcp-tool.ts";
import type { SearchCall } from "../search/format.ts";
import type { CallResult, FoundPage, SearchSession } from "../search/session.ts";

/** Each is paid for. Far more than a choice of stack takes. */
export const MOST_CALLS = 100;
const RESULTS = 10;

const text = (most: number, description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.minLength(1), v.maxLength(most), v.description(description));

/** One source, in the very words that the agent was given. */
export interface ShownSource {
  call: SearchCall;
  source: Pick<FoundPage, "id" | "url">;
  text: string;
}

interface SearchTools extends McpService<undefined> {
  shown: ShownSource[];
  /** Whether a call was refused for the limit. */
  ranOut(): boolean;
}

export function searchTools(session: SearchSession): SearchTools {
  const shown: ShownSource[] = [];
  let ranOut = false;

  async function answer(ask: () => Promise<CallResult>, nothing: string): Promise<ToolResult<undefined>> {
    const refusal = (why: string): ToolResult<undefined> => ({ text: why, failed: true, trace: undefined });
    ranOut ||= session.ledger.calls.length >= MOST_CALLS;
    if (ranOut) return refusal(`You have made all ${MOST_CALLS} calls. Go on with what you have.`);
    const { call, found, unopened } = await ask();
    if (call.failure) return refusal(`That failed: ${call.failure.reason}.`);
    if (found.length === 0 && unopened[0]) return refusal(`The page did not open: ${unopened[0].reason}.`);
    const texts = found.map(({ id, url, title, date, excerpts, content }) => {
      const lines = [title, url, date && `Published ${date}`, content ?? excerpts.join("\n")];
      return { call, source: { id, url }, text: lines.filter(Boolean).join("\n") };
    });
    shown.push(...texts);
    return { text: texts.map((each) => each.text).join("\n\n---\n\n") || nothing, trace: undefined };
  }

  const tools = [
    asyncTool({
      name: "web_search",
      description: "Search the web. Gives each result's title, URL, date and excerpts.",
      input: v.object({
        query: text(200, "A few keywords"),
        objective: v.optional(text(1000, "What you want to find out, in a sentence")),
      }),
      readOnly: true,
      run: ({ query, objective }) =>
        answer(
          () => session.search({ queries: [query], objective, depth: "balanced", maxResults: RESULTS }),
          "No results.",
        ),
    }),
    asyncTool({
      name: "open_page",
      description: "Read one web page as text.",
      input: v.object({ url: text(2000, "The page's address") }),
      readOnly: true,
      run: ({ url }) => answer(() => session.open({ urls: [url] }), "The page did not open."),
    }),
  ];
  const instructions = "Search the web with web_search, and read a page with open_page.";
  return { name: "search", instructions, tools, shown, ranOut: () => ranOut };
}
