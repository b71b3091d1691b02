import { pageKey } from "../search/domains.ts";
import type { Cited } from "./evidence.ts";
import type { CitationCheck } from "./format.ts";
import type { Citation, MarketReport } from "./market/format.ts";
import { isRecord, type Source, textOf } from "./market/sources.ts";
import { wordsOf } from "./market/words.ts";
import { openPage, type Page, type Reach } from "./open-page.ts";
import { excerptFinder, isSameDay, pageText, publishedDays } from "./page-reading.ts";

const AT_ONCE = 6;
const MOST_PAGES = 200;
/** With fewer, the page is drawn by a script, which pdesk does not run. */
const FEWEST_WORDS = 10;

interface Job {
  check: CitationCheck;
  citation: Citation;
  source: Source | undefined;
}

/** What a citation is held against. */
interface Reading {
  carries?(excerpt: string): boolean;
  days: string[];
}

/** Opens each cited page once. A record is held against its row, and its link is left alone. */
export async function checkCitations(
  report: MarketReport,
  cited: Cited,
  reach: Reach,
): Promise<CitationCheck[]> {
  const jobs = report.candidates.flatMap(({ evidence }, index) =>
    evidence.map((citation): Job => {
      const source = cited.sourceOf(citation);
      const unknown = { opens: null, supportsExcerpt: null, dateAgrees: null, notes: [] };
      const url = citation.url || source?.url || null;
      return { citation, source, check: { candidate: index + 1, id: citation.id, url, ...unknown } };
    }),
  );
  const pages = new Map<string, Job[]>();
  for (const job of jobs) {
    const { source, check } = job;
    if (source && isRecord(source)) {
      check.notes.push("it is one of your records");
      const row = [...Object.values(source.company), textOf(source)].join(" ");
      compare(job, { carries: excerptFinder(row), days: source.date ? [source.date] : [] });
    } else if (check.url) pages.set(pageKey(check.url), [...(pages.get(pageKey(check.url)) ?? []), job]);
    else check.notes.push("it has no URL");
  }

  const queue = [...pages.values()].entries();
  const work = async (): Promise<void> => {
    for (const [index, ofPage] of queue) {
      const page: Page =
        index < MOST_PAGES
          ? await openPage(ofPage[0]?.check.url ?? "", reach)
          : { opens: null, why: `only ${MOST_PAGES} pages are opened for an answer` };
      const reading = "body" in page ? read(page.body, page.isHtml) : undefined;
      for (const job of ofPage) {
        job.check.opens = page.opens;
        if (reading) compare(job, reading);
        if ("why" in page) job.check.notes.push(page.why);
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return jobs.map(({ check }) => check);
}

function read(body: string, isHtml: boolean): Reading {
  const text = pageText(body, isHtml);
  const hasText = text.length > 200 || wordsOf(text).length >= FEWEST_WORDS;
  return { carries: hasText ? excerptFinder(text) : undefined, days: isHtml ? publishedDays(body) : [] };
}

function compare({ check, citation, source }: Job, { carries, days }: Reading): void {
  const excerpt = citation.excerpt?.trim() || source?.excerpts[0];
  if (!excerpt) check.notes.push("it has no excerpt");
  else if (!carries) check.notes.push("the page has too little text to judge");
  else check.supportsExcerpt = carries(excerpt);

  const date = citation.date ?? source?.date;
  const differs = (other: string, holder: string): void => {
    check.dateAgrees = false;
    check.notes.push(`it is dated ${date}, and ${holder} says ${other}`);
  };
  if (!date) check.notes.push("it has no date");
  else if (days.some((day) => isSameDay(day, date))) check.dateAgrees = true;
  else if (days[0]) differs(days[0], "the source");
  else if (source?.date && !isSameDay(source.date, date)) differs(source.date, "the ledger");
  else check.notes.push("the source states no date");
}
