import { createParser } from "eventsource-parser";
import { MIB } from "../../../system/http/body.ts";
import { asArray, asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import { chunkDecoder } from "../../../system/text/decode.ts";
import type { Page } from "../../docs/corpus.ts";
import { type DocsTrace, MCP_PATH } from "../../docs/mcp-tools.ts";
import { encodePath } from "../../docs/paths.ts";
import type { RpcMessage } from "../mcp-gate.ts";

const LARGEST_ANSWER = 32 * MIB;
const PAGE_ARGUMENT = /^(page|path|url|uri|slug|id|doc|document|file|name)(_?(path|id|url|name))?s?$/i;
const NOT_FOUND =
  /not found|(not|n't|unable to) (find|locate|exist)|no (such|page|doc)|unknown (page|doc|path)|\b404\b/i;
/** A real page may well mention "not found". An answer this short that does is saying so. */
const LONGEST_COMPLAINT = 300;

export interface Replies {
  text: string;
  replies: JsonObject[];
}

/** Reads a JSON body to its end, or an event stream until each request is answered, as some stay open. Undefined past 32 MiB. */
export async function readReplies(
  answer: Response,
  messages: readonly RpcMessage[],
): Promise<Replies | undefined> {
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
export function traceOf(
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
