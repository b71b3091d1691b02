import { passedHeaders } from "../../system/http/passed-headers.ts";
import { type PostAnswer, post } from "./post.ts";
import type { Incoming } from "./verify.ts";

/** More at once would overrun a development server's backlog, and turn a burst into failures. */
const AT_ONCE = 32;

export type Forward = (incoming: Incoming) => Promise<PostAnswer>;

/** Passes deliveries on with their bytes and headers as they came, so the target can verify them again. */
export function forwardTo(url: URL): Forward {
  const waiting: (() => void)[] = [];
  let free = AT_ONCE;
  return async (incoming) => {
    const headers = passedHeaders(incoming.headers, ["content-length", "host", "proxy-connection"]);
    if (free > 0) free -= 1;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    const answer = await post(url, { headers, body: incoming.body });
    const next = waiting.shift();
    if (next) next();
    else free += 1;
    return answer;
  };
}
