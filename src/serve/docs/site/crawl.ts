import { environmentError, reasonOf, usageError } from "../../../system/error.ts";
import { readBody } from "../../../system/http/body.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { linksOfHtml } from "../html-reading.ts";
import { findLinks } from "../markdown-links.ts";
import {
  decodePath,
  encodePath,
  isPassive,
  isWithin,
  MOST_REDIRECTS,
  markdownPathOf,
  pagePathOf,
} from "../paths.ts";
import { type Collector, type CrawlResult, createCollector, LARGEST_FILE } from "./collector.ts";
import type { SnapshotWriter } from "./snapshot-file.ts";

const AT_ONCE = 4;
const TIME_LIMIT_MINUTES = 20;
/** If none of this many pages has a `.md` twin, the site is taken to publish none. */
const MARKDOWN_TRIES = 5;

const REQUEST_TIMEOUT_MS = 30_000;
const TRIES = 3;
const LONGEST_WAIT_SECONDS = 30;

type Fetched =
  { status: number; type: string; location: string | null; body: Uint8Array } | { problem: string };

/** Copies the pages below a URL, and the files that they use from the same host. No other host is contacted. */
export async function crawlSite(
  address: string,
  hosts: readonly string[],
  writer: SnapshotWriter,
  onFetched: (pages: number) => void,
): Promise<CrawlResult> {
  const { url, root, home } = await findStart(address);
  const { origin } = url;
  const collector = createCollector(writer, { site: address, origin, root, hosts });
  const deadline = performance.now() + TIME_LIMIT_MINUTES * 60_000;
  const get = (path: string): Promise<Fetched> => {
    if (performance.now() < deadline) return fetchPolitely(origin + encodePath(path));
    const problem = `Copying ${address} took more than ${TIME_LIMIT_MINUTES} minutes.`;
    throw environmentError("site_too_slow", problem, "Name a smaller part of it, or a built folder.");
  };

  const seeds = [home, `${root}/`, ...new Set([root, ""])].flatMap((path, at) =>
    at < 2 ? [path] : ["llms.txt", "llms-full.txt", "sitemap.xml"].map((name) => `${path}/${name}`),
  );
  for (const path of seeds) collector.want(encodePath(path), "/", undefined, /\.(txt|xml)$/.test(path));
  const visited = new Set<string>();
  const due = (): string[] =>
    [...collector.wanted].flatMap(([path, { resource }]) =>
      !visited.has(path) && (resource || isWithin(path, root)) ? [path] : [],
    );
  for (let paths = due(); paths.length > 0; paths = due()) {
    await inParallel(paths, async (path) => {
      visited.add(path);
      record(collector, path, origin, await get(path));
      onFetched(visited.size);
    });
  }
  for (const path of collector.wanted.keys()) {
    if (!visited.has(path)) collector.mark(path, "unresolved", `it is outside ${root}/`);
  }

  const pages = [...collector.kinds].flatMap(([path, kind]) => (kind === "page" ? [path] : []));
  let published = false;
  const takeMarkdown = async (path: string): Promise<void> => {
    const twin = await get(markdownPathOf(path, root));
    if ("problem" in twin || twin.status !== 200 || /html/i.test(twin.type)) return;
    published = true;
    collector.keepTwin(path, decodeText(twin.body));
  };
  await inParallel(pages.slice(0, MARKDOWN_TRIES), takeMarkdown);
  if (published) await inParallel(pages.slice(MARKDOWN_TRIES), takeMarkdown);
  return { collector, url: origin + encodePath(root), root, home };
}

function record(collector: Collector, path: string, origin: string, answer: Fetched): void {
  const here = encodePath(path);
  const linked = collector.wanted.get(path)?.from !== undefined;
  if ("problem" in answer) {
    collector.mark(path, "unresolved", answer.problem);
  } else if (answer.location !== null && answer.status >= 300 && answer.status < 400) {
    collector.want(answer.location, here, undefined, collector.wanted.get(path)?.resource);
    collector.mark(path, "redirect", collector.local(answer.location, here));
  } else if (answer.status === 404 || answer.status === 410) {
    collector.mark(path, "missing");
  } else if (answer.status !== 200) {
    collector.mark(path, "unresolved", `the site answered ${answer.status}`);
  } else if (/html/i.test(answer.type) && (isPassive(path) || /\.(txt|xml|md|json)$/.test(path))) {
    // Single-page apps answer every path with their shell.
    collector.mark(path, linked ? "unresolved" : "missing", "the site answered with an HTML page");
  } else {
    collector.keep(path, answer.type, answer.body, origin + here);
    const text = (): string => decodeText(answer.body);
    const want = (href: string): undefined =>
      void collector.want(href, here, undefined, /sitemap[^/]*\.xml$/.test(href));
    if (path.endsWith("/llms.txt")) findLinks(text(), (href) => want(pagePathOf(href)) ?? want(href));
    if (/sitemap[^/]*\.xml$/.test(path))
      for (const [, href = ""] of text().matchAll(/<loc>\s*([^<\s]+)/g)) want(href);
  }
}

async function inParallel(items: readonly string[], work: (item: string) => Promise<void>): Promise<void> {
  const queue = [...items].reverse();
  const worker = async (): Promise<void> => {
    try {
      for (let item = queue.pop(); item !== undefined; item = queue.pop()) await work(item);
    } finally {
      queue.length = 0;
    }
  };
  const failure = (await Promise.allSettled(Array.from({ length: AT_ONCE }, worker))).find(
    ({ status }) => status === "rejected",
  );
  if (failure?.status === "rejected") throw failure.reason;
}

/** Follows the first redirects, and takes the docs to be below the URL if its page links there, or else beside it. */
async function findStart(address: string): Promise<{ url: URL; root: string; home: string }> {
  const typed = new URL(address);
  let url = typed;
  for (let hops = 0; hops < MOST_REDIRECTS; hops++) {
    const answer = await fetchPolitely(url.href);
    if ("problem" in answer) {
      throw environmentError(
        "site_unreachable",
        `Cannot fetch ${url.href}: ${answer.problem}.`,
        "Check the URL.",
      );
    }
    const isPage = answer.status === 200 && /html/i.test(answer.type);
    const links = isPage ? linksOfHtml(decodeText(answer.body)) : undefined;
    const location = links ? links.refresh : answer.location;
    const next = location && URL.parse(location, url.href);
    if (next && next.hostname.replace(/^www\./, "") !== url.hostname.replace(/^www\./, "")) {
      const remedy = "If the docs are there, give that URL. If it is a login, give a built folder.";
      throw usageError(
        "site_moved",
        `${url.href} redirects to another host, ${next.origin}${next.pathname}.`,
        remedy,
      );
    }
    if (next) {
      url = next;
      continue;
    }
    if (!links) {
      const problem = `${url.href} answered ${answer.status}${answer.status === 200 ? ` with ${answer.type}, not HTML` : ""}.`;
      throw usageError("site_not_html", problem, "Give the URL of a public docs page, or a built folder.");
    }
    const home = decodePath(url.pathname);
    const targets = links.anchors
      .flatMap((href) => URL.parse(href, url.href) ?? [])
      .filter(({ host }) => host === url.host);
    const holdsPages = (prefix: string): boolean =>
      isWithin(home, prefix) &&
      targets.some(({ pathname }) => decodePath(pathname).replace(/\/$/, "").startsWith(`${prefix}/`));
    const own = home.replace(/\/$/, "");
    const candidates = [decodePath(typed.pathname).replace(/\/$/, ""), own];
    const parent = own.slice(0, Math.max(0, own.lastIndexOf("/")));
    return {
      url,
      home,
      root: candidates.find(holdsPages) ?? (home.endsWith("/") && !holdsPages(parent) ? own : parent),
    };
  }
  throw usageError(
    "site_not_html",
    `${address} redirects without end.`,
    "Give the URL of a public docs page.",
  );
}

/** Follows no redirect, and waits when the site asks it to. */
async function fetchPolitely(url: string): Promise<Fetched> {
  for (let attempt = 1; ; attempt++) {
    try {
      const response = await fetch(url, {
        headers: { accept: "text/html, */*;q=0.8", "user-agent": "pdesk-snapshot" },
        redirect: "manual",
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      });
      const { status, headers } = response;
      const body = await readBody(response, LARGEST_FILE);
      if (!body) return { problem: "it is over 25 MiB" };
      if (attempt === TRIES || (status !== 429 && status !== 503)) {
        return {
          status,
          type: headers.get("content-type") ?? "application/octet-stream",
          location: headers.get("location"),
          body,
        };
      }
      const asked = Number(headers.get("retry-after") ?? attempt);
      await Bun.sleep(1000 * Math.min(asked >= 0 ? asked : attempt, LONGEST_WAIT_SECONDS));
    } catch (error) {
      if (attempt > 1) return { problem: reasonOf(error) };
    }
  }
}
