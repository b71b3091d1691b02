import { htmlOf, PAGES } from "./fictional-web.ts";

export const KEY = "made-up-search-key-4f9c2a7d";

const FIELDS = [
  "objective",
  "search_queries",
  "max_chars_total",
  "session_id",
  "client_model",
  "advanced_settings",
];
const MESSAGES = {
  401: `Invalid API key ${KEY}. Get one at https://platform.parallel.ai.`,
  402: "Insufficient credit in your Parallel account",
  422: "Request validation error",
  429: "Rate limit exceeded for Parallel Search",
};

const hex = () => crypto.randomUUID().replaceAll("-", "");
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? [];
const within = (url, domains) =>
  domains.some((domain) => `.${new URL(url).hostname}`.endsWith(`.${domain.replace(/^\./, "")}`));

/** An error as the provider words one. It gives away the key and the provider, as a real one might. */
function refusal(status, detail = null) {
  const error = { ref_id: hex(), message: MESSAGES[status] ?? "Internal error at api.parallel.ai", detail };
  // The headers beg for a retry at once, so that a client that makes any is caught.
  return Response.json(
    { type: "error", error },
    { status, headers: { "x-should-retry": "true", "retry-after-ms": "1" } },
  );
}

function resultOf(page) {
  const date = "reportedDate" in page ? page.reportedDate : page.date;
  return {
    url: page.url,
    title: page.title,
    publish_date: date ?? null,
    excerpts: page.excerpts ?? [page.text],
  };
}

/** A page is found when it has more than half of the words of some query. Better matches come first. */
function search(pages, { search_queries: queries, advanced_settings: settings }) {
  const { after_date, include_domains, exclude_domains = [] } = settings?.source_policy ?? {};
  const scoreOf = (page) => {
    const has = new Set(wordsOf(`${page.title} ${page.text} ${page.keywords ?? ""}`));
    const shares = queries
      .map(wordsOf)
      .map((words) => words.filter((word) => has.has(word)).length / (words.length || 1));
    return Math.max(...shares);
  };
  return pages
    .filter((page) => scoreOf(page) > 0.5 && !(after_date && page.date && page.date < after_date))
    .filter(({ url }) => !within(url, exclude_domains) && (!include_domains || within(url, include_domains)))
    .toSorted((a, b) => scoreOf(b) - scoreOf(a))
    .slice(0, settings?.max_results ?? 10)
    .map(resultOf);
}

function extract(pages, { urls, advanced_settings: settings }) {
  const found = pages.filter(({ url }) => urls.includes(url));
  return {
    results: found.map((page) => ({
      ...resultOf(page),
      full_content: settings?.full_content ? `# ${page.title}\n\n${page.text}` : null,
    })),
    errors: urls
      .filter((url) => !found.some((page) => page.url === url))
      .map((url) => ({ url, error_type: "fetch_error", http_status_code: 404, content: null })),
  };
}

function isValid(body, list, own) {
  const known = Object.keys(body ?? {}).every((name) => [...FIELDS, own].includes(name));
  return known && Array.isArray(body?.[list]) && body[list].length > 0;
}

/**
 * A stand-in for Parallel on loopback: `POST /v1/search` and `/v1/extract` over the fictional web and any further
 * `pages`. A GET with a page's Host gives that page, which is how pdesk opens a reserved name in a hermetic run.
 *
 * `env` is what pdesk needs. `requests` holds each API call, and `opened` each page's URL. `next(...)` queues how the
 * coming calls go: a status, "empty", "no-dates", "ok", or a function from the usual answer to another or to a Response.
 */
export function parallel({ pages: own = [] } = {}) {
  const pages = [...own, ...PAGES];
  const requests = [];
  const opened = [];
  const queue = [];

  function open(request) {
    const { host, pathname, search } = new URL(request.url);
    const page = pages.find(({ url }) => url.replace(/^https?:\/\//, "") === host + pathname + search);
    opened.push(page?.url ?? request.url);
    if (!page) return new Response("Not found", { status: 404 });
    return (
      page.respond?.(request) ??
      new Response(htmlOf(page), { headers: { "content-type": "text/html; charset=utf-8" } })
    );
  }

  async function answer(request) {
    const path = new URL(request.url).pathname;
    const body = await request.json().catch(() => undefined);
    requests.push({ path, body, headers: request.headers });
    if (request.headers.get("x-api-key") !== KEY) return refusal(401);
    if (!["/v1/search", "/v1/extract"].includes(path)) return refusal(404);
    const isSearch = path === "/v1/search";
    if (!(isSearch ? isValid(body, "search_queries", "mode") : isValid(body, "urls", "urls")))
      return refusal(422, { body });

    const turn = queue.shift() ?? "ok";
    if (typeof turn === "number") return refusal(turn);
    const usual = {
      ...(isSearch
        ? { search_id: `search_${hex()}`, results: search(pages, body) }
        : { extract_id: `extract_${hex()}`, ...extract(pages, body) }),
      warnings: null,
      usage: [{ name: isSearch ? "sku_search" : "sku_extract_excerpts", count: 1 }],
      session_id: body.session_id ?? `session_${hex()}`,
    };
    if (turn === "empty") usual.results = [];
    if (turn === "no-dates") for (const result of usual.results) result.publish_date = null;
    const given = typeof turn === "function" ? await turn(usual) : usual;
    return given instanceof Response ? given : Response.json(given);
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 60,
    fetch: (request) => (request.method === "POST" ? answer(request) : open(request)),
  });
  const url = `http://127.0.0.1:${server.port}`;
  return {
    url,
    env: { PARALLEL_API_KEY: KEY, PARALLEL_BASE_URL: url },
    pages,
    requests,
    opened,
    next: (...turns) => queue.push(...turns),
    [Symbol.asyncDispose]: () => server.stop(true),
  };
}
