import { createParser } from "eventsource-parser";
import type { FaultReason } from "../../../record/formats/events.ts";
import { MIB } from "../../../system/http/body.ts";
import { passedHeaders } from "../../../system/http/passed-headers.ts";
import { asArray, asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import { chunkDecoder } from "../../../system/text/decode.ts";
import type { Corpus, Page } from "../../docs/corpus.ts";
import { findPage } from "../../docs/find-page.ts";
import { SANDBOX_ORIGIN } from "../../docs/hosts.ts";
import { type DocsTrace, MCP_PATH } from "../../docs/mcp-tools.ts";
import { encodePath } from "../../docs/paths.ts";
import type { DocsRoute } from "../docs-route.ts";
import { logMcpRequest, type RpcMessage, readMcpPost, refuse, toolNameOf } from "../mcp-gate.ts";
import { logDocsCall, type Route } from "../mcp-routes.ts";
import { forward } from "./forward.ts";
import { outageFinder, outageShownBy } from "./upstream-health.ts";

const READS = ["tools/call", "resources/read"];

const LARGEST_ANSWER = 32 * MIB;
const PAGE_ARGUMENT = /^(page|path|url|uri|slug|id|doc|document|file|name)(_?(path|id|url|name))?s?$/i;
const NOT_FOUND =
  /not found|(not|n't|unable to) (find|locate|exist)|no (such|page|doc)|unknown (page|doc|path)|\b404\b/i;
/** A real page may well mention "not found". An answer this short that does is saying so. */
const LONGEST_COMPLAINT = 300;

interface Replies {
  text: string;
  replies: JsonObject[];
}

/** The team's own docs MCP server, passed through and logged. */
export function proxiedMcpRoute(upstream: string, corpus: Corpus, route: DocsRoute): Route {
  const pageNamed = (name: string): Page | undefined => findPage(corpus, route.rehost(name, SANDBOX_ORIGIN));
  const outageBehind = outageFinder(upstream);
  return async (visit) => {
    const post = visit.verb === "POST" ? await readMcpPost(visit) : undefined;
    if (post instanceof Response) return post;
    const messages = post?.messages ?? [];
    const asks = (methods: string[]): boolean =>
      messages.some(({ method }) => methods.includes(method ?? ""));
    const report = (reason: FaultReason | undefined): void => {
      if (reason && !visit.request.signal.aborted)
        visit.log({ evt: "environment_fault", reason, source: "docs_mcp" }, {});
    };
    const giveUp = (message: string): Response => {
      report("upstream_down");
      return refuse(visit, 502, -32000, message);
    };

    // The Origin was checked here, and would only be refused there.
    visit.request.headers.delete("origin");
    const answer = await forward(visit, upstream, { body: post?.bytes, readable: true });
    if (!answer) return giveUp("The docs server behind this sandbox did not answer.");
    const { status } = answer;
    // Unreported, a server that turns the agent away would look like one that the agent did not want.
    const isRefusal =
      status >= 400 && asks(outageShownBy(status) ? ["initialize"] : ["initialize", ...READS]);
    report((await outageBehind(visit, upstream, status)) ?? (isRefusal ? "upstream_error" : undefined));
    if (post === undefined || asks(["subscriptions/listen"])) {
      logMcpRequest(visit, status, messages[0]?.method);
      return new Response(answer.body, { status, headers: passedHeaders(answer.headers) });
    }

    const read = await readReplies(answer, messages).catch(() => undefined);
    if (!read) return giveUp("The docs server's answer was cut off or over 32 MiB.");
    const isRead = ({ method }: RpcMessage): boolean => READS.includes(method ?? "") && status === 200;
    if (messages.length === 0) logMcpRequest(visit, status);
    for (const message of messages) {
      if (!isRead(message)) {
        logMcpRequest(visit, status, message.method);
        continue;
      }
      const trace = traceOf(
        message,
        read.replies.find(({ id }) => id === message.id),
        pageNamed,
      );
      const tool = message.method === "tools/call" ? toolNameOf(message) : "resources/read";
      logDocsCall(visit, route.mode, tool, { ...trace, bytes: Buffer.byteLength(read.text) });
    }
    const body = read.text === "" ? null : route.rehost(read.text, route.originOf(visit));
    return new Response(body, { status, headers: passedHeaders(answer.headers, ["content-length"]) });
  };
}

/** Reads a JSON body to its end, or an event stream until each request is answered, as some stay open. Undefined past 32 MiB. */
async function readReplies(answer: Response, messages: readonly RpcMessage[]): Promise<Replies | undefined> {
  const streamed = answer.headers.get("content-type")?.includes("event-stream");
  const waiting = new Set(
    messages.filter(({ id, method }) => id !== undefined && method).map(({ id }) => id),
  );
  const decode = chunkDecoder();
  const replies: JsonObject[] = [];
  const take = (json: string): void => {
    for (const reply of [parseJson(json)].flat().map(asObject)) {
      if (reply.method === undefined && waiting.delete(reply.id)) replies.push(reply);
    }
  };
  const events = createParser({ onEvent: ({ data }) => take(data) });
  let text = "";
  for await (const chunk of answer.body ?? []) {
    const more = decode(chunk);
    text += more;
    if (text.length > LARGEST_ANSWER) return undefined;
    if (!streamed) continue;
    events.feed(more);
    // The next event may have begun.
    if (waiting.size === 0) return { text: /^[\s\S]*\n\r?\n/.exec(text)?.[0] ?? "", replies };
  }
  if (!streamed) take(text);
  return { text, replies };
}

/** A team's tools are its own, so a call counts for a page when an argument names one. */
function traceOf(
  { params }: RpcMessage,
  reply: JsonObject | undefined,
  pageNamed: (name: string) => Page | undefined,
): DocsTrace {
  const named = Object.entries({ uri: params.uri, ...asObject(params.arguments) })
    .filter(([key]) => PAGE_ARGUMENT.test(key))
    .flatMap(([, value]) => [value].flat().flatMap((item) => asText(item) ?? []));
  const pages = named.flatMap((name) => pageNamed(name)?.path ?? []);
  const result = asObject(reply?.result);
  const failed = reply?.result === undefined || result.isError === true;
  const said = [
    asObject(reply?.error).message,
    ...asArray(result.content).map((part) => asObject(part).text),
  ].join(" ");
  const complains = NOT_FOUND.test(said) && !/\b(tool|method)\b.*not found/i.test(said);

  const [first] = named;
  if (
    first !== undefined &&
    complains &&
    (failed || (pages.length === 0 && said.length <= LONGEST_COMPLAINT))
  ) {
    const asked = `/${(URL.parse(first)?.pathname ?? first).replace(/^\/+|[?#].*/g, "")}`;
    return { path: encodePath(pages[0] ?? asked), status: 404, pages: [] };
  }
  return { path: encodePath(pages[0] ?? MCP_PATH), status: failed ? 400 : 200, pages: failed ? [] : pages };
}
