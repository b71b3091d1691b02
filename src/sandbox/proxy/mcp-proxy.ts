import type { Corpus, Page } from "../../docs/corpus.ts";
import { findPage } from "../../docs/find-page.ts";
import { SANDBOX_ORIGIN } from "../../docs/hosts.ts";
import { type DocsTrace, MCP_PATH } from "../../docs/mcp-tools.ts";
import { encodePath } from "../../docs/paths.ts";
import { asArray, asObject, type JsonObject, parseJson } from "../../formats/json.ts";
import { MIB, readBody } from "../../http/body.ts";
import type { DocsRoute } from "../docs-route.ts";
import { logMcpRequest, type RpcMessage, readMcpPost, refuse, toolNameOf } from "../mcp-gate.ts";
import { logDocsCall, type Route } from "../mcp-routes.ts";
import { faultOf, forward, without } from "./forward.ts";

const LARGEST_ANSWER = 32 * MIB;
const READS = ["tools/call", "resources/read"];
const PAGE_ARGUMENT = /^(page|path|url|uri|slug|id|doc|document|file|name)(_?(path|id|url|name))?$/i;
const NOT_FOUND = /not found|no such|no page|does not exist|unknown (page|doc)|\b404\b/i;

/** The team's own docs MCP server. Its tools are its own, so a call counts for a page when an argument names one. */
export function proxiedMcpRoute(upstream: string, corpus: Corpus, route: DocsRoute): Route {
  return async (visit) => {
    const post = visit.verb === "POST" ? await readMcpPost(visit) : undefined;
    if (post instanceof Response) return post;
    const messages = post?.messages ?? [];
    // The Origin was checked here, and would only be refused there.
    visit.request.headers.delete("origin");
    const answer = await forward(visit, upstream, { body: post?.bytes, readable: true });
    const fault = visit.request.signal.aborted ? undefined : faultOf(answer);
    if (fault) visit.log({ evt: "environment_fault", reason: fault, source: "docs_mcp" }, {});
    if (!answer) return refuse(visit, 502, -32000, "The docs server behind this sandbox did not answer.");

    const { status } = answer;
    const isRead = ({ method }: RpcMessage): boolean => READS.includes(method ?? "") && status === 200;
    const others = messages.length === 0 ? [undefined] : messages.filter((message) => !isRead(message));
    const endless = post === undefined || messages.some(({ method }) => method === "subscriptions/listen");
    const bytes = endless ? undefined : await readBody(answer, LARGEST_ANSWER).catch(() => undefined);
    if (!endless && !bytes) {
      visit.log({ evt: "environment_fault", reason: "upstream_down", source: "docs_mcp" }, {});
      return refuse(visit, 502, -32000, "The docs server's answer was cut off or over 32 MiB.");
    }
    for (const message of others) logMcpRequest(visit, status, message?.method);
    if (!bytes) return new Response(answer.body, { status, headers: without(answer.headers) });

    const text = new TextDecoder().decode(bytes);
    const replies = repliesIn(text);
    for (const message of messages.filter(isRead)) {
      const reply = replies.find(({ id, method }) => id === message.id && method === undefined);
      const tool = message.method === "tools/call" ? toolNameOf(message) : "resources/read";
      logDocsCall(visit, route.mode, tool, {
        ...traceOf(message, reply, (name) => findPage(corpus, route.rehost(name, SANDBOX_ORIGIN))),
        bytes: bytes.length,
      });
    }
    const headers = without(answer.headers, ["content-length"]);
    return new Response(text === "" ? null : route.rehost(text, route.originOf(visit)), { status, headers });
  };
}

/** From a JSON body or an event stream. */
function repliesIn(text: string): JsonObject[] {
  const events = text.split(/\r?\n\r?\n/).map((event) => (event.match(/(?<=^data:).*/gm) ?? []).join("\n"));
  return [parseJson(text) ?? events.map(parseJson)].flat(2).map(asObject);
}

function traceOf(
  { params }: RpcMessage,
  reply: JsonObject | undefined,
  pageNamed: (name: string) => Page | undefined,
): DocsTrace {
  const named = Object.entries({ uri: params.uri, ...asObject(params.arguments) }).flatMap(([key, value]) =>
    typeof value === "string" && PAGE_ARGUMENT.test(key) ? [value] : [],
  );
  const page = named.map(pageNamed).find(Boolean);
  const result = asObject(reply?.result);
  const failed = reply?.result === undefined || result.isError === true;
  const complaint = JSON.stringify([asObject(reply?.error).message, asArray(result.content)]);
  const missing =
    named[0] !== undefined && NOT_FOUND.test(complaint) && !/\btool\b.*not found/i.test(complaint);
  const asked =
    failed && missing
      ? `/${(URL.parse(named[0] ?? "")?.pathname ?? named[0] ?? "").replace(/^\/+|[?#].*/g, "")}`
      : MCP_PATH;
  return {
    path: encodePath(page?.path ?? asked),
    status: failed ? (missing ? 404 : 400) : 200,
    pages: page && !failed ? [page.path] : [],
  };
}
