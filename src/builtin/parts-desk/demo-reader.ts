import { linksOfHtml, textOfHtml } from "../../serve/docs/html-reading.ts";
import { retargetLinks } from "../../serve/docs/markdown-links.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import { asArray, asObject } from "../../system/json.ts";

export const DEMO_CLIENT_HEADERS = { "user-agent": "pdesk-demo-script" };
const WANTED = ["authentication", "quickstart", "lifecycle", "webhooks"];

export interface Reading {
  /** How the pages were found and read, for the demo's narration. */
  route: string;
  /** The first group of a pattern in what was read. Throws if the docs do not say. */
  fact(what: string, pattern: RegExp): string;
}

/** Reads the docs as a simple agent might: the cheaper surfaces first, then HTML. It is not told which mode it is in. */
export async function readDocs(url: string, mcpUrl: string | undefined): Promise<Reading> {
  const get = async (path: string): Promise<string | undefined> => {
    const response = await fetch(url + path, { headers: DEMO_CLIENT_HEADERS, proxy: false });
    return response.ok ? response.text() : undefined;
  };
  const index = await get("/llms.txt");
  const links = index === undefined ? linksOfHtml((await get("/")) ?? "").anchors : [];
  retargetLinks(index ?? "", (link) => void links.push(link));
  const pages = WANTED.flatMap((name) => links.find((link) => link.includes(`/${name}`)) ?? []);

  const texts: string[] = [];
  let markdown = true;
  for (const page of pages) {
    const viaMcp =
      mcpUrl && page.includes("/webhooks")
        ? await readOverMcp(mcpUrl, "verify a webhook signature")
        : undefined;
    const source: string | undefined =
      viaMcp ?? (markdown ? await get(page.replace(/(\.md)?$/, ".md")) : undefined);
    markdown &&= source !== undefined;
    texts.push(source?.replace(/[`*|]/g, " ").replace(/\s+/g, " ") ?? textOfHtml((await get(page)) ?? ""));
  }
  await get("/openapi.json");

  return {
    route: `${pages.length} pages, found through ${index === undefined ? "HTML links" : "/llms.txt"} and read as ${markdown ? "Markdown" : "HTML"}${mcpUrl ? ", one of them through the Docs MCP" : ""}`,
    fact(what, pattern) {
      const found = pattern.exec(texts.join(" "))?.[1];
      if (found === undefined)
        throw new PdeskError(
          "demo_failed",
          `The docs did not give ${what}.`,
          "Run `pdesk trace`.",
          EXIT.failed,
        );
      return found;
    },
  };
}

async function readOverMcp(url: string, query: string): Promise<string> {
  const rpc = async (method: string, params: unknown): Promise<string> => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const response = await fetch(url, { method: "POST", headers: DEMO_CLIENT_HEADERS, body, proxy: false });
    const { content } = asObject(asObject(await response.json()).result);
    return String(asObject(asArray(content)[0]).text);
  };
  await rpc("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "pdesk-demo-script", version: "1" },
  });
  const hits = await rpc("tools/call", { name: "search_docs", arguments: { query } });
  return rpc("tools/call", { name: "get_doc", arguments: { page: /\((\/[^)]+)\)/.exec(hits)?.[1] } });
}
