import * as v from "valibot";
import type { DocsText } from "../record/formats/docs-text.ts";
import type { DocsPlace, FindingKind } from "../record/formats/finding.ts";
import { INSTRUCTIONS_PAGE, isInstalledPage } from "../record/formats/installed.ts";
import type { Observed } from "../score/blamed.ts";
import { DISPUTE, remarksInMessage, SILENCE, THE_DOCS } from "../score/docs-remarks.ts";
import type { Evidence } from "../score/evidence.ts";
import { pageKey } from "../score/history.ts";
import { quoted } from "../score/quote.ts";
import { parseJson } from "../system/json.ts";
import { type LineMatch, type LineSearch, lineSearch, linesOfQuote, termsOf } from "./line-search.ts";
import { type DocsLine, docsLines, type PagesRead } from "./pages-read.ts";
import { pagePlace, placeAt } from "./place.ts";

const MOST_ITEMS = 20;
/** Where a sentence turns from what the docs say to what is so. */
const TURN =
  /[.;:!?]\**\s+|\s[—–-]\s|—|,?\s+(?:but|however|whereas|while|yet|although|though|so|which|because)\b|(?=,\s+not\b|\b(?:instead of|rather than)\b)/i;
const CLAIMS =
  /\b(says?|said|tells?|states?|stated|shows?|shown|gives?|given|describes?|described|claims?|lists?|calls?|names?|uses?|has|documents?|documented|examples?|samples?|according)\b/i;

/** "The docs have a mistake" or "the docs say otherwise" does not yet say what they say. */
const ONLY_A_HEADLINE = /\b(has|have) (\w+ ){1,2}(mistakes?|errors?|bugs?|typos?)\b|\botherwise\b/i;

const Text = v.fallback(v.string(), "");
const DebriefItem = v.object({
  ...{ page: Text, quote: v.string(), problem: Text, instead: Text },
  kind: v.fallback(v.picklist(["wrong", "missing", "unclear"]), "unclear"),
});

interface Remark {
  place: DocsPlace;
  kind: FindingKind;
  words: string;
  instead?: string;
}

/** Leads from what the agent said: in its debrief, in its last message, and in comments on its code. */
export function remarkFindings({ debrief, transcript, printed = [] }: Evidence, read: PagesRead): Observed[] {
  const search = lineSearch(read.all);
  const inProse = (remarks: readonly string[]): Remark[] =>
    remarks.flatMap((words) => placeProse(words, read, search));
  const answer = debrief?.answer ?? "";
  const items = debriefItems(answer);
  const said = {
    debrief: items?.flatMap((item) => placeItem(item, read, search)) ?? inProse(remarksInMessage(answer)),
    message: inProse((transcript?.lastMessages ?? printed).flatMap(remarksInMessage)),
    work: inProse([...new Set(transcript?.calls.flatMap(({ kept }) => kept.remarks))].slice(0, MOST_ITEMS)),
  };
  return (["debrief", "message", "work"] as const).flatMap((where) =>
    // The debrief lists the most costly first. Prose has no order, and a contradiction is the firmer remark.
    said[where]
      .toSorted((a, b) => (where === "debrief" ? 0 : Number(b.kind === "wrong") - Number(a.kind === "wrong")))
      .map(({ place, kind, words, instead }) => ({
        ...{ ...place, kind, status: "lead", wrong: null, instead: quoted(instead ?? "") || null },
        evidence: [{ by: "agent", code: "remark", where, words }],
        met: { calls: [], steps: [], outcomes: [] },
      })),
  );
}

/** Undefined where the answer holds no JSON list. Models put one in a fence, or after a sentence. */
export function debriefItems(answer: string): v.InferOutput<typeof DebriefItem>[] | undefined {
  const list = parseJson(answer.slice(answer.search(/\[\s*[{\]]/), answer.lastIndexOf("]") + 1));
  if (!Array.isArray(list)) return undefined;
  return list
    .slice(0, MOST_ITEMS)
    .flatMap((item) => (v.is(DebriefItem, item) ? v.parse(DebriefItem, item) : []));
}

/** Its page must have been fetched, and its quote must be there. For something missing, no page read may hold the quote. */
function placeItem(item: v.InferOutput<typeof DebriefItem>, read: PagesRead, search: LineSearch): Remark[] {
  const { page, quote, kind, problem, instead } = item;
  const key = pageKey(URL.parse(page.trim(), "http://page/")?.pathname ?? "");
  const served = read.all.filter(({ pages }) => pages.some((each) => pageKey(each) === key));
  // An installed file has no URL, and each agent knows it by a path of its own.
  const installed = read.all.filter(
    (text) =>
      text.pages.some(isInstalledPage) && (isInstalledAs(page, text) || linesOfQuote(text, quote).length > 0),
  );
  const texts = served.length > 0 ? served : installed;
  const own = texts.find(({ pages }) => pages.length === 1) ?? texts[0];
  if (!own) return [];
  const remark = { kind, words: quoted(problem || quote), instead };

  if (kind === "missing") {
    const written = read.all.filter((text) => !text.generated || texts.includes(text));
    if (written.some((text) => linesOfQuote(text, quote).length > 0)) return [];
    const near = inBestSection(search(`${quote} ${problem}`, instead, texts.flatMap(proseLines)));
    return [{ ...remark, place: near ? gapAt(near.line) : pagePlace(own, "missing") }];
  }
  // Of a quote that runs over several lines, the one that the agent speaks of and would change.
  const lines = texts.flatMap((text) => linesOfQuote(text, quote));
  const kept = new Set(termsOf(instead));
  const disputed = termsOf(problem).filter((term) => !kept.has(term));
  const line = search(disputed.join(" "), problem, lines)[0]?.line ?? lines[0];
  return line ? [{ ...remark, place: placeOf(line) }] : [];
}

/**
 * Prose seldom quotes, so the line is the one that best holds what the docs are said to say. It must share two rare words
 * with that, or one on a page that the remark names, or four where the remark does not say what the docs say. A remark of something missing goes where its subject is told.
 */
function placeProse(words: string, read: PagesRead, search: LineSearch): Remark[] {
  const clauses = words.split(TURN);
  const aboutDocs = clauses.filter((clause) => THE_DOCS.test(clause));
  const claims = clauses.filter(
    (clause, at) =>
      !SILENCE.test(clause) &&
      ((THE_DOCS.test(clause) && CLAIMS.test(clause)) ||
        // "The docs are wrong. They say …"
        (/^\W*(it|they|its|their)\b/i.test(clause) &&
          CLAIMS.test(clause) &&
          THE_DOCS.test(clauses[at - 1] ?? ""))),
  );
  const isSilence = claims.length === 0 && SILENCE.test(words);
  if (!isSilence && !DISPUTE.test(words)) return [];

  // After the first claim, what the docs say is mostly cited as the truth: "as the reference says".
  const first = claims.find((clause) => !ONLY_A_HEADLINE.test(clause));
  const claim = first ?? words;
  const naming = first === undefined ? aboutDocs : clauses.slice(0, clauses.indexOf(first) + 1);
  const named = read.all.filter((text) => isNamedIn(naming.join(" "), text));
  const among = (texts: readonly DocsText[], least: number): DocsLine[] =>
    search(claim, words, texts.flatMap(isSilence ? proseLines : docsLines))
      .filter(({ anchors }) => anchors >= least)
      .slice(0, 1)
      .map(({ line }) => line);
  const onNamed = [...new Set(named.map(({ pages }) => pages[0] ?? ""))].flatMap((page) =>
    among(
      read.all.filter(({ pages }) => pages.includes(page)),
      1,
    ),
  );
  const lines = onNamed.length > 0 ? onNamed : among(read.all, first === undefined ? 4 : 2);
  return lines.map((line) =>
    isSilence
      ? { place: gapAt(line), kind: "missing", words }
      : { place: placeOf(line), kind: "wrong", words },
  );
}

/** What is missing belongs in the section that tells most of its subject, and one line alone may match by chance. */
function inBestSection(matches: readonly LineMatch[]): LineMatch | undefined {
  const weight = (lines: readonly LineMatch[]): number =>
    lines.slice(0, 3).reduce((sum, { score }) => sum + score, 0);
  const sections = [...Map.groupBy(matches, ({ line }) => line.section).values()];
  return sections.sort((a, b) => weight(b) - weight(a))[0]?.find(({ anchors }) => anchors > 1);
}

/** The lines beside which a sentence could be added. */
function proseLines(text: DocsText): DocsLine[] {
  const lines = docsLines(text);
  const isRule = ({ words }: DocsLine): boolean => words.trim() === "---";
  const frontMatter = lines[0] && isRule(lines[0]) ? lines.slice(1).findIndex(isRule) + 2 : 0;
  return lines.slice(frontMatter).filter(({ inCode }) => !inCode);
}

/** What is missing beside a line is another fault than what is wrong in it. */
function gapAt(line: DocsLine): DocsPlace {
  const place = placeOf(line);
  return { ...place, id: pagePlace(line.text, `missing at ${place.id}`).id };
}

/** By its path or file, or by its name as in "the Loans guide". */
function isNamedIn(words: string, { pages: [page], generated }: DocsText): boolean {
  if (page !== undefined && isInstalledPage(page)) return isInstalledAs(words, { pages: [page] });
  const name = /[\w-]+$/.exec(pageKey(page ?? ""))?.[0];
  if (!name || generated || /^docs?$/.test(name)) return false;
  const spelled = name.split("-").map(RegExp.escape).join("[ -]?");
  const forms = String.raw`(docs|guides)/${spelled}\b|\b${spelled}(\.mdx?|\W{0,2} (page|guide|doc|section))`;
  return new RegExp(/quick.?start/.test(name) ? spelled : forms, "i").test(words);
}

function isInstalledAs(words: string, { pages }: Pick<DocsText, "pages">): boolean {
  return pages.includes(INSTRUCTIONS_PAGE)
    ? /\b(AGENTS|CLAUDE|GEMINI)\.md|instructions/i.test(words)
    : /\bskills?\b/i.test(words);
}

function placeOf({ text, number }: DocsLine): DocsPlace {
  return placeAt(text, number);
}
