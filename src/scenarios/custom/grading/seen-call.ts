import type { Fault, Log } from "../../../formats/events.ts";
import { parseJson } from "../../../formats/json.ts";
import type { Answering } from "../../../sandbox/unlogged-sandbox.ts";

/** An API call that the app made while it was being judged. Scripts are handed these, so keys may only be added. */
export interface SeenCall {
  /** Its operationId, or its verb and path where OpenAPI has none. */
  operation: string;
  /** Whether the OpenAPI file describes it. True where there is no such file. */
  known: boolean;
  verb: string;
  path: string;
  /** With its `?`, or empty. */
  query: string;
  headers: Record<string, string>;
  body: string;
  status: number;
  /** The answer, where it is JSON. */
  answer: unknown;
}

/** Answers a request, and tells `witness` of it if it was an API call. */
export async function witnessed(
  request: Request,
  answer: Answering,
  witness: (call: Omit<SeenCall, "known">, fault: Fault | undefined) => void,
): Promise<Response> {
  const { url, method: verb, signal } = request;
  const headers = Object.fromEntries(request.headers);
  const sent = await request.bytes();
  request.headers.delete("accept-encoding");
  let logged: { operation: string; fault?: Fault } | undefined;
  const log: Log = (...[head, details]) => {
    if (head.evt === "api_request")
      logged = { operation: head.method, fault: "fault" in details ? details.fault : undefined };
  };
  const again = new Request(url, {
    method: verb,
    headers: request.headers,
    body: sent.length > 0 ? sent : undefined,
    signal,
  });
  const response = await answer(again, log);
  const { status } = response;
  // A browser's preflight is not the app's doing, and nor is the end of a call that a reload cut off.
  if (!logged || verb === "OPTIONS" || status === 499) return response;
  const isJson = /^application\/(.+\+)?json\b/i.test(response.headers.get("content-type") ?? "");
  const received = isJson && verb !== "HEAD" ? await response.bytes() : undefined;
  const { pathname: path, search: query } = new URL(url);
  const [body = "", json = ""] = [sent, received].map((bytes) => new TextDecoder().decode(bytes));
  witness(
    { operation: logged.operation, verb, path, query, headers, body, status, answer: parseJson(json) },
    logged.fault,
  );
  return received?.length
    ? new Response(received, response)
    : new Response(received ? null : response.body, response);
}
