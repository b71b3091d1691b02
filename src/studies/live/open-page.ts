import { NOT_TO_LOOPBACK } from "../../serve/webhooks/boundary.ts";
import { dial } from "../../serve/webhooks/dial.ts";
import { within } from "../../system/bounded.ts";
import { reasonOf } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { decodeText } from "../../system/text/decode.ts";

const TIMEOUT_MS = 10_000;
const LARGEST_MIB = 5;
const MOST_REDIRECTS = 5;
const HEADERS = { accept: "text/html, text/plain;q=0.9, */*;q=0.1", "user-agent": "pdesk (citation check)" };
/** Names that are reserved for examples, and so stand for no page of the real web. */
const RESERVED = /(^|\.)(example|test|invalid|example\.(com|net|org))$/;

export interface Reach {
  allowedHosts: readonly string[];
  /** A stand-in for the provider on this machine. It also answers for the pages of its fictional web. */
  standIn: URL | undefined;
  signal: AbortSignal;
}

/** `opens` is null for a page that pdesk would not ask for, or whose site would not show it to a program. */
export type Page = { opens: true; body: string; isHtml: boolean } | { opens: boolean | null; why: string };

export async function openPage(url: string, reach: Reach, timeoutMs: number = TIMEOUT_MS): Promise<Page> {
  const signal = AbortSignal.any([reach.signal, AbortSignal.timeout(timeoutMs)]);
  try {
    // A look-up of a name takes no signal.
    return await within(timeoutMs, follow(url, { ...reach, signal }, MOST_REDIRECTS), signal);
  } catch (error) {
    reach.signal.throwIfAborted();
    return { opens: false, why: `it did not open: ${reasonOf(error)}` };
  }
}

async function follow(url: string, reach: Reach, redirectsLeft: number): Promise<Page> {
  const response = await get(url, reach);
  if ("refused" in response) {
    const why = response.refused === NOT_TO_LOOPBACK ? "its host is this machine" : response.refused;
    return {
      opens: null,
      why: `${redirectsLeft < MOST_REDIRECTS ? "its redirect" : "it"} was not opened: ${why}`,
    };
  }
  const { status, headers, ok } = response;
  const type = headers.get("content-type") ?? "text/html";
  const bytes =
    ok && /^text\/|xml|json/i.test(type) ? await readBody(response, LARGEST_MIB * MIB) : undefined;
  if (bytes) return { opens: true, body: decodeText(bytes), isHtml: /html|xml/i.test(type) };
  await response.body?.cancel().catch(() => undefined);
  if (ok) return { opens: true, why: `it is not text, or is over ${LARGEST_MIB} MiB` };
  const next = status < 400 && headers.has("location") && URL.parse(headers.get("location") ?? "", url);
  if (!next)
    return { opens: [401, 403, 429].includes(status) ? null : false, why: `it answered HTTP ${status}` };
  return redirectsLeft > 0
    ? follow(next.href, reach, redirectsLeft - 1)
    : { opens: false, why: `it redirects more than ${MOST_REDIRECTS} times` };
}

/** The web chose the URL, so the rules are those of a sandbox that others can reach. */
function get(url: string, { allowedHosts, standIn, signal }: Reach): ReturnType<typeof dial> {
  const page = /^https?:/i.test(url) ? URL.parse(url) : null;
  if (page && standIn && (page.origin === standIn.origin || RESERVED.test(page.hostname))) {
    const headers = { ...HEADERS, host: page.host };
    const boundary = { exposed: false, allowedHosts: [] };
    return dial(standIn.origin + page.pathname + page.search, boundary, { method: "GET", headers, signal });
  }
  return dial(url, { exposed: true, allowedHosts }, { method: "GET", headers: HEADERS, signal });
}
