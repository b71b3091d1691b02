import type { Fault } from "../../../record/formats/events.ts";
import { passedHeaders } from "../../../system/http/passed-headers.ts";
import type { Corpus, Page } from "../../docs/corpus.ts";
import { findPage } from "../../docs/find-page.ts";
import { SANDBOX_ORIGIN } from "../../docs/hosts.ts";
import type { DocsRoute } from "../docs-route.ts";
import { logMcpRequest, type RpcMessage, readMcpPost, refuse, toolNameOf } from "../mcp-gate.ts";
import { logDocsCall, type Route } from "../mcp-routes.ts";
import { forward } from "./forward.ts";
import { readReplies, traceOf } from "./mcp-replies.ts";
import { outageFinder, outageShownBy } from "./upstream-health.ts";

const READS = ["tools/call", "resources/read"];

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
    const report = (reason: Fault | undefined): void => {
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
