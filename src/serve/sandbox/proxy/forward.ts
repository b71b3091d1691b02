import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { Readable } from "node:stream";
import { isLoopbackHost } from "../../../system/http/hosts.ts";
import { passedHeaders } from "../../../system/http/passed-headers.ts";
import { isReading, PROBE_HEADER, type Visit } from "../visit.ts";

const ANSWER_TIMEOUT_MS = 120_000;

export interface Forwarding {
  verb?: string;
  /** In place of the request's own stream, where that has been read. */
  body?: Uint8Array | ReadableStream<Uint8Array>;
  /** Asks for an uncompressed answer, because pdesk has to read it. */
  readable?: boolean;
  keepHost?: boolean;
}

/** Passes a request on as it came. Undefined where the upstream gave no answer. */
export async function forward(
  { request, verb: own }: Visit,
  url: string,
  { verb = own, body, readable, keepHost }: Forwarding = {},
): Promise<Response | undefined> {
  const headers = passedHeaders(request.headers, keepHost ? [PROBE_HEADER] : ["host", PROBE_HEADER]);
  if (readable || !headers.has("accept-encoding")) headers.set("accept-encoding", "identity");
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), ANSWER_TIMEOUT_MS);
  const signal = AbortSignal.any([patience.signal, request.signal]);
  try {
    const sent = body ?? request.body;
    if (own === "GET" && sent)
      return await getWithBody(url, headers, await new Response(sent).bytes(), signal);
    return await fetch(url, {
      method: verb,
      headers,
      body: isReading(verb) ? undefined : sent,
      redirect: "manual",
      decompress: false,
      // A test server may close an idle connection just as it is reused, which would look like an outage.
      keepalive: false,
      proxy: isLoopbackHost(new URL(url).hostname) ? false : undefined,
      signal,
    });
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** `fetch` refuses to send one. */
function getWithBody(
  url: string,
  headers: Headers,
  body: Uint8Array,
  signal: AbortSignal,
): Promise<Response> {
  const send = url.startsWith("https:") ? httpsRequest : httpRequest;
  const options = {
    headers: { ...Object.fromEntries(headers), "content-length": body.length },
    agent: false,
    signal,
  };
  return new Promise((resolve, reject) =>
    send(url, options, (answer) => {
      const { statusCode: status = 502, statusMessage: statusText, headersDistinct } = answer;
      const pairs = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
        values.map((value): [string, string] => [name, value]),
      );
      resolve(
        new Response(Readable.toWeb(answer) as unknown as ReadableStream, {
          status,
          statusText,
          headers: pairs,
        }),
      );
    })
      .on("error", reject)
      .end(body),
  );
}
