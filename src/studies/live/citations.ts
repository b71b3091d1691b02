import { textOfHtml } from "../../serve/docs/html-reading.ts";
import { dial } from "../../serve/webhooks/dial.ts";
import { withTimeout } from "../../system/bounded.ts";
import { reasonOf } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { decodeText } from "../../system/text/decode.ts";
import { pageKey } from "../search/urls.ts";
import type { CitationCheck } from "./format.ts";
import type { Citation, MarketReport } from "./market/format.ts";
import { type CitedSources, isRecord, type Source, textOf } from "./market/sources.ts";
import { type CompanyRecord, DAY_MS } from "./market/warehouse.ts";
import { hasPhrase, runsOf, wordsOf } from "./market/words.ts";
import { type CitationNote, noteText } from "./show/messages.ts";

const AT_ONCE = 6;
const MOST_PAGES = 200;
/** With fewer, the page is drawn by a script, which pdesk does not run. */
const FEWEST_WORDS = 10;

interface PendingCheck {
  check: Omit<CitationCheck, "notes"> & { notes: CitationNote[] };
  citation: Citation;
  source: Source | undefined;
}

/** The text and dates of a page or record, which a citation is compared with. */
interface SourceContent {
  carries?(excerpt: string): boolean;
  days: string[];
}

/**
 * Checks that each citation opens, supports its excerpt and has the source's date. Each page is opened once. A citation
 * of the user's own record is compared with that row, and its link is not opened.
 */
export async function checkCitations(
  report: MarketReport,
  cited: CitedSources,
  access: PageAccess,
): Promise<CitationCheck[]> {
  const pending = report.candidates.flatMap(({ evidence }, index) =>
    evidence.map((citation): PendingCheck => {
      const source = cited.sourceOf(citation);
      const unknown = { opens: null, supportsExcerpt: null, dateAgrees: null, notes: [] };
      const url = citation.url || source?.url || null;
      return { citation, source, check: { candidate: index + 1, id: citation.id, url, ...unknown } };
    }),
  );
  const pages = new Map<string, PendingCheck[]>();
  for (const each of pending) {
    const { source, check } = each;
    if (source && isRecord(source)) checkAgainstRecord(each, source);
    else if (check.url) pages.getOrInsert(pageKey(check.url), []).push(each);
    else check.notes.push({ code: "no_url" });
  }

  const queue = [...pages.values()].entries();
  const work = async (): Promise<void> => {
    for (const [index, ofPage] of queue) {
      const page: OpenedPage =
        index < MOST_PAGES
          ? await openPage(ofPage[0]?.check.url ?? "", access)
          : { opens: null, why: { code: "too_many_pages", most: MOST_PAGES } };
      checkAgainstPage(ofPage, page);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return pending.map(({ check }) => ({ ...check, notes: check.notes.map(noteText) }));
}

function checkAgainstRecord(each: PendingCheck, record: CompanyRecord): void {
  each.check.notes.push({ code: "own_record" });
  const row = [...Object.values(record.company), textOf(record)].join(" ");
  compare(each, { carries: excerptFinder(row), days: record.date ? [record.date] : [] });
}

function checkAgainstPage(pending: readonly PendingCheck[], page: OpenedPage): void {
  const content = "body" in page ? contentOf(page.body, page.isHtml) : undefined;
  for (const each of pending) {
    each.check.opens = page.opens;
    if (content) compare(each, content);
    if ("why" in page) each.check.notes.push(page.why);
  }
}

function contentOf(body: string, isHtml: boolean): SourceContent {
  const text = isHtml ? textOfHtml(body) : body;
  const hasText = text.length > 200 || wordsOf(text).length >= FEWEST_WORDS;
  return { carries: hasText ? excerptFinder(text) : undefined, days: isHtml ? publishedDays(body) : [] };
}

function compare({ check, citation, source }: PendingCheck, { carries, days }: SourceContent): void {
  const excerpt = citation.excerpt?.trim() || source?.excerpts[0];
  if (!excerpt) check.notes.push({ code: "no_excerpt" });
  else if (!carries) check.notes.push({ code: "too_little_text" });
  else check.supportsExcerpt = carries(excerpt);

  const date = citation.date ?? source?.date;
  const differs = (cited: string, other: string, holder: "source" | "ledger"): void => {
    check.dateAgrees = false;
    check.notes.push({ code: "other_date", cited, other, holder });
  };
  if (!date) check.notes.push({ code: "no_date" });
  else if (days.some((day) => isSameDay(day, date))) check.dateAgrees = true;
  else if (days[0]) differs(date, days[0], "source");
  else if (source?.date && !isSameDay(source.date, date)) differs(date, source.date, "ledger");
  else check.notes.push({ code: "undated_source" });
}

const TIMEOUT_MS = 10_000;
const LARGEST_MIB = 5;
const MOST_REDIRECTS = 5;
const HEADERS = { accept: "text/html, text/plain;q=0.9, */*;q=0.1", "user-agent": "pdesk (citation check)" };
/** Names that are reserved for examples, and so stand for no page of the real web. */
const RESERVED = /(^|\.)(example|test|invalid|example\.(com|net|org))$/;

export interface PageAccess {
  allowedHosts: readonly string[];
  /** A stand-in for the provider on this machine. It also answers for the pages of its fictional web. */
  standIn: URL | undefined;
  signal: AbortSignal;
}

/** `opens` is null for a page that pdesk would not ask for, or whose site would not show it to a program. */
type OpenedPage =
  { opens: true; body: string; isHtml: boolean } | { opens: boolean | null; why: CitationNote };

export async function openPage(
  url: string,
  access: PageAccess,
  timeoutMs: number = TIMEOUT_MS,
): Promise<OpenedPage> {
  const signal = AbortSignal.any([access.signal, AbortSignal.timeout(timeoutMs)]);
  try {
    // A look-up of a name takes no signal.
    return await withTimeout(timeoutMs, follow(url, { ...access, signal }, MOST_REDIRECTS), signal);
  } catch (error) {
    access.signal.throwIfAborted();
    return { opens: false, why: { code: "no_response", reason: reasonOf(error) } };
  }
}

async function follow(url: string, access: PageAccess, redirectsLeft: number): Promise<OpenedPage> {
  const response = await get(url, access);
  if ("refused" in response) {
    const isRedirect = redirectsLeft < MOST_REDIRECTS;
    return { opens: null, why: { code: "refused", refusal: response.refused, isRedirect } };
  }
  const { status, headers, ok } = response;
  const type = headers.get("content-type") ?? "text/html";
  const bytes =
    ok && /^text\/|xml|json/i.test(type) ? await readBody(response, LARGEST_MIB * MIB) : undefined;
  if (bytes) return { opens: true, body: decodeText(bytes), isHtml: /html|xml/i.test(type) };
  await response.body?.cancel().catch(() => undefined);
  if (ok) return { opens: true, why: { code: "unreadable", mostMib: LARGEST_MIB } };
  const next = status < 400 && headers.has("location") && URL.parse(headers.get("location") ?? "", url);
  if (!next)
    return { opens: [401, 403, 429].includes(status) ? null : false, why: { code: "http_status", status } };
  return redirectsLeft > 0
    ? follow(next.href, access, redirectsLeft - 1)
    : { opens: false, why: { code: "too_many_redirects", most: MOST_REDIRECTS } };
}

/** The web chose the URL, so the rules are those of a sandbox that others can reach. */
function get(url: string, { allowedHosts, standIn, signal }: PageAccess): ReturnType<typeof dial> {
  const page = /^https?:/i.test(url) ? URL.parse(url) : null;
  if (page && standIn && (page.origin === standIn.origin || RESERVED.test(page.hostname))) {
    const headers = { ...HEADERS, host: page.host };
    const boundary = { exposed: false, allowedHosts: [] };
    return dial(standIn.origin + page.pathname + page.search, boundary, { method: "GET", headers, signal });
  }
  return dial(url, { exposed: true, allowedHosts }, { method: "GET", headers: HEADERS, signal });
}

const RUN = 3;
const SHARED_PART = 0.8;
/** One such word changes what a sentence says, however much of the rest is the same. */
const TELLING = /\d|^(no|not|never)$/;
const DAY = /^\d{4}-\d\d-\d\d/;
const PUBLISHED = ["article:published_time", "datePublished", "date", "pubdate", "dc.date", "dcterms.issued"]
  .flatMap((name) => ["property", "name", "itemprop"].map((attribute) => `[${attribute}="${name}" i]`))
  .join(", ");

/**
 * Tells whether a text carries an excerpt. An excerpt is Markdown and may skip passages, so most of its runs of
 * three words must be there, and each number and negation must stand beside a word that it stands beside there.
 */
function excerptFinder(text: string): (excerpt: string) => boolean {
  const page = wordsOf(text);
  const [runs, pairs] = [new Set(runsOf(page, RUN)), new Set(runsOf(page, 2))];
  return (excerpt) => {
    const plain = excerpt.replace(/\]\([^()\s]*(?: "[^"]*")?\)/g, "]").replace(/^\s*\d+[.)] /gm, "");
    const passages = plain.split(/\n+|…|\.{3}/).map(wordsOf);
    const wanted = passages.flatMap((words) => runsOf(words, RUN));
    if (wanted.length === 0) return hasPhrase(text, plain);
    const isInPlace = (word: string, at: number, words: string[]): boolean =>
      words.length < RUN ||
      !TELLING.test(word) ||
      pairs.has(`${words[at - 1]} ${word}`) ||
      pairs.has(`${word} ${words[at + 1]}`);
    return (
      wanted.filter((run) => runs.has(run)).length >= wanted.length * SHARED_PART &&
      passages.every((words) => words.every(isInPlace))
    );
  };
}

/** The days on which a page says that it was published, in its meta tags, microdata or JSON-LD. */
function publishedDays(html: string): string[] {
  const found = Array.from(html.matchAll(/"datePublished"\s*:\s*"([^"]{10})/g), ([, day = ""]) => day);
  new HTMLRewriter()
    .on(PUBLISHED, {
      element: (element) =>
        void found.push(element.getAttribute("content") ?? element.getAttribute("datetime") ?? ""),
    })
    .transform(html);
  return found.flatMap((text) => DAY.exec(text.trim())?.[0] ?? []);
}

/** A day apart is the same moment in another time zone. */
function isSameDay(a: string, b: string): boolean {
  return Math.abs(Date.parse(a.slice(0, 10)) - Date.parse(b.slice(0, 10))) <= DAY_MS;
}
