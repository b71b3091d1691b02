import { codeOf, reasonOf, usageError } from "../../system/error.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import type { Send } from "../../system/process/network/streams.ts";

const ANSWER_TIMEOUT_MS = 10_000;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(?=$|[:/])/i;

/** What came of one POST. `unreachable` means that the receiver never saw it. */
export type PostAnswer =
  | { kind: "status"; status: number; location?: string }
  | { kind: "dropped" | "timeout" | "unreachable"; reason: string };

export interface Outgoing {
  headers: Headers | Record<string, string>;
  body: Uint8Array;
}

/** A receiver's URL as typed. One on this machine may leave out `http://`. */
export function parseReceiverUrl(text: string): URL {
  const url = URL.parse(LOOPBACK.test(text) ? `http://${text}` : text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const remedy = "Give one such as http://localhost:3000/webhooks.";
  throw usageError("bad_url", `"${text}" is not an http or https URL.`, remedy);
}

export function isAccepted(answer: PostAnswer): boolean {
  return answer.kind === "status" && answer.status >= 200 && answer.status < 300;
}

export function describeAnswer(answer: PostAnswer): string {
  if (answer.kind !== "status") return answer.reason;
  return answer.location ? `${answer.status} to ${answer.location}` : String(answer.status);
}

/** Posts once to a URL that the user named, as a webhook sender would: redirects are not followed. */
export async function post(
  url: URL,
  { headers, body }: Outgoing,
  timeoutMs = ANSWER_TIMEOUT_MS,
  send: Send = fetch,
): Promise<PostAnswer> {
  try {
    const response = await send(url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      // On a reused connection, an idle close would look like a crash.
      keepalive: false,
      decompress: false,
      signal: AbortSignal.timeout(timeoutMs),
      // A proxy's loopback is not this machine's.
      ...(isLoopbackHost(url.hostname) && { proxy: false }),
    });
    await response.body?.cancel().catch(() => undefined);
    const { status } = response;
    const location =
      status >= 300 && status < 400 ? response.headers.get("location")?.slice(0, 200) : undefined;
    return { kind: "status", status, location };
  } catch (error) {
    if (error instanceof Error && error.name === "TimeoutError") {
      return { kind: "timeout", reason: `no answer in ${timeoutMs / 1000} s` };
    }
    if (codeOf(error) === "ECONNRESET") return { kind: "dropped", reason: "connection dropped" };
    return { kind: "unreachable", reason: reasonOf(error) };
  }
}
