import type { Fault, Log } from "../../record/formats/events.ts";
import type { AnswerRequest } from "../../serve/sandbox/unlogged-sandbox.ts";
import { parseJson } from "../../system/json.ts";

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

/** Answers a request, and tells `witness` of it if it was an API call. `onFault` hears of an outage that it met. */
export async function witnessed(
  request: Request,
  answer: AnswerRequest,
  witness: (call: Omit<SeenCall, "known">) => void,
  onFault: (fault: Fault) => void,
): Promise<Response> {
  const { url, method: verb, signal } = request;
  const headers = Object.fromEntries(request.headers);
  const sent = await request.bytes();
  request.headers.delete("accept-encoding");
  let operation: string | undefined;
  const log: Log = (...[head]) => {
    if (head.evt === "api_request") operation = head.method;
    if (head.evt === "environment_fault") onFault(head.reason);
  };
  const again = new Request(url, {
    method: verb,
    headers: request.headers,
    body: sent.length > 0 ? sent : undefined,
    signal,
  });
  const response = await answer(again, log);
  // A browser's preflight is not the app's doing, and nor is the end of a call that a reload cut off.
  if (!operation || verb === "OPTIONS" || response.status === 499) return response;
  const isJson = /^application\/(.+\+)?json\b/i.test(response.headers.get("content-type") ?? "");
  const received = isJson && verb !== "HEAD" ? await response.bytes().catch(() => null) : undefined;
  const status = received === null ? 502 : response.status;
  const { pathname: path, search: query } = new URL(url);
  const [body = "", json = ""] = [sent, received].map((bytes) =>
    new TextDecoder().decode(bytes ?? undefined),
  );
  witness({ operation, verb, path, query, headers, body, status, answer: parseJson(json) });
  if (received === null) return new Response(null, { status });
  return received?.length
    ? new Response(received, response)
    : new Response(received ? null : response.body, response);
}
