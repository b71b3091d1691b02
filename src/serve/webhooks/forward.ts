import { passedHeaders } from "../../system/http/passed-headers.ts";
import { type PostAnswer, post } from "./post.ts";
import type { Message, Scheme } from "./schemes/scheme.ts";

/** More at once would overrun a development server's backlog, and turn a burst into failures. */
const AT_ONCE = 32;

export type Forward = (incoming: Message) => Promise<PostAnswer>;

/** Passes deliveries on with their bytes and headers as they came, so the target can verify them again. */
export function forwardTo(url: URL, scheme: Scheme, key: Uint8Array): Forward {
  const waiting: (() => void)[] = [];
  let free = AT_ONCE;
  return async (incoming) => {
    const headers = passedHeaders(incoming.headers, ["content-length", "host", "proxy-connection"]);
    const message = { url, headers, body: incoming.body };
    if (scheme.urlSigning) signAnew(message, incoming.url, scheme, key);
    if (free > 0) free -= 1;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    const answer = await post(message.url, message);
    const next = waiting.shift();
    if (next) next();
    else free += 1;
    return answer;
  };
}

/** A signature over the URL would not hold at another, so it is made again for the target, with the delivery's query. */
function signAnew(message: Message, from: URL, scheme: Scheme, key: Uint8Array): void {
  const url = new URL(message.url);
  const own = url.search.slice(1).split("&");
  const added = from.search
    .slice(1)
    .split("&")
    .filter((part) => !own.includes(part));
  url.search = [...own, ...added].filter(Boolean).join("&");
  message.url = url;
  // An app that trusts these would take the public URL for its own.
  for (const name of ["forwarded", "x-forwarded-host", "x-forwarded-proto", "x-forwarded-port"])
    message.headers.delete(name);
  const mac = scheme.urlSigning?.signer(key, message)(url.origin + url.pathname + url.search);
  message.headers.set(scheme.signatureHeader, mac?.toString(scheme.digestEncoding) ?? "");
}
