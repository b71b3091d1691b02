import type { CallShape, PlainRequest } from "../../record/formats/events.ts";
import type { Surface } from "../../record/formats/mode.ts";
import { decodeText } from "../../system/text/decode.ts";
import type { Rehost } from "../docs/hosts.ts";
import type { DocsAnswer } from "../docs/surfaces.ts";
import { withoutKeys } from "./path-reading.ts";
import { acceptOf, isReading, loggable, type Visit } from "./visit.ts";

/** With no cache in between, every fetch reaches the log and no arm is handed another's page. */
const HEADERS = { vary: "Accept", "cache-control": "no-store", "x-content-type-options": "nosniff" };
const PLAIN_TEXT = "text/plain; charset=utf-8";
const TEXTUAL = /^text\/|json|javascript|xml|yaml/;
const OAUTH_DISCOVERY = /\/\.well-known\/(oauth-|openid-configuration)/;

export interface DocsRoute {
  mode: string;
  on: ReadonlySet<Surface>;
  /** Whether pdesk wrote the HTML, which then has no script of its own. */
  rendered: boolean;
  rehost: Rehost;
  originOf(visit: Visit): string;
}

/** Logs the docs' answer and makes it a response. `shape` is that of a request that was meant as a call. */
export async function respondWithDocs(
  route: DocsRoute,
  visit: Visit,
  answer: DocsAnswer,
  shape?: CallShape,
): Promise<Response> {
  const { verb, client, log } = visit;
  const missing = answer.kind === "missing" ? answer.cause : undefined;
  const path = loggable(missing ? withoutKeys(visit.path) : visit.path);
  const unclear = missing === "unclear" || undefined;
  const reading = isReading(verb);
  const plain = (evt: PlainRequest, status: number, surface?: Surface): void =>
    log({ evt, verb, path, status }, { client, surface, shape });
  const fetched = (format: Surface, status: number, bytes: number, pages: readonly string[]): void =>
    log(
      { evt: "docs_request", mode: route.mode, path, accept: acceptOf(visit), format, status },
      verb === "HEAD"
        ? { client, bytes: 0, pages: [], verb, unclear, shape }
        : { client, bytes, pages, unclear, shape },
    );

  if (answer.kind === "missing") {
    if (!reading)
      plain("other_request", 404, answer.format === "mcp" && !route.on.has("mcp") ? "mcp" : undefined);
    else if (OAUTH_DISCOVERY.test(path)) plain("other_request", 404);
    else if (missing === "absent" || unclear) fetched(answer.format, 404, 0, []);
    else plain(answer.cause === "asset" ? "asset_request" : "unresolved_link", 404);
    return respond(404, PLAIN_TEXT, "Not found\n");
  }
  if (!reading) {
    plain("other_request", 405);
    return respond(405, PLAIN_TEXT, "Docs are read with GET\n", { allow: "GET, HEAD" });
  }
  const origin = route.originOf(visit);
  if (answer.kind === "redirect") {
    const location = route.rehost(answer.to, origin);
    plain("redirect", 302);
    return respond(302, PLAIN_TEXT, `See ${location}\n`, { location });
  }

  const body = await bytesOf(answer, (text) => route.rehost(text, origin));
  if (answer.kind === "asset") plain("asset_request", 200);
  else fetched(answer.format, 200, body.length, answer.pages);
  const inert = route.rendered && /html|svg/.test(answer.type);
  return respond(200, answer.type, body, inert ? { "content-security-policy": "script-src 'none'" } : {});
}

async function bytesOf(
  { body, type }: Extract<DocsAnswer, { body: unknown }>,
  rehost: (text: string) => string,
): Promise<Uint8Array> {
  if (typeof body === "function") return body(rehost);
  const stored = body instanceof Blob ? await body.bytes() : body;
  const text = typeof stored === "string" || !TEXTUAL.test(type) ? stored : decodeText(stored);
  return typeof text === "string" ? Buffer.from(rehost(text)) : text;
}

function respond(
  status: number,
  type: string,
  body: string | Uint8Array,
  more: Record<string, string> = {},
): Response {
  return new Response(body, { status, headers: { ...HEADERS, "content-type": type, ...more } });
}
