import type { CheckResult } from "../../record/formats/audit.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { LinkUnchecked } from "../../record/formats/link-evidence.ts";
import type { Corpus, DocsLink, Page } from "../../serve/docs/corpus.ts";
import { idsOfHtml } from "../../serve/docs/html-reading.ts";
import { isPartial } from "../../serve/docs/losses.ts";
import { decodePath } from "../../serve/docs/paths.ts";
import { once } from "../../system/once.ts";
import { type CheckedItem, checkResult } from "../check-result.ts";
import { byEdit, type LinkPlaces } from "./link-places.ts";
import { nearlyTheSame } from "./nearly-the-same.ts";

/** Every browser knows these. The others are for a script, as `#/orders` and `#tag/Orders` are. */
const NO_ANCHOR = /^(top|_top)?$|^[/!]|^(tag|operation|section|paths)\/|[=:~{$]/i;
const HEADING = /^[ \t>]*#{1,6}[ \t]+(.*)|^(\S.*)\n(?:=+|-+)[ \t]*$|<h[1-6][^<>]*>(.*)/gm;
const PLAIN_HEADING = /\n#{2,6} +([A-Za-z\d][A-Za-z\d -]*)(?=\n)/g;
/** pdesk sets the titles of steps, tabs and fields in bold, and some generators give those an anchor. */
const TITLE = /\*\*(.{1,200}?)\*\*/g;
const STATED_ID =
  /\b(?:id|name|anchor|slug)=\{?["']?([^"'\s<>{}]+)|[{ ]#([^\s{}]+)|^\(([^\s()]+)\)=|\[\^([^\s[\]]+)\]:/gm;

interface PageAnchors {
  has(anchor: string): boolean;
  /** Those that are spelled alike whatever the generator. */
  certain: ReadonlySet<string>;
}

/** Links to a part of a page that the page does not have. */
export function brokenAnchors(
  corpus: Corpus,
  links: readonly DocsLink[],
  placesOf: LinkPlaces,
): CheckResult<LinkUnchecked> {
  const pages = new Map(corpus.pages.map((page) => [page.path, page]));
  const { gaps } = corpus.conversionReport();
  const unread = new Set(gaps.flatMap(({ kind, source }) => (kind === "file" ? source : [])));
  const read = new Map<Page, PageAnchors>();

  const judge = (link: DocsLink): PageAnchors | "held" | "unknown_headings" => {
    const page = pages.get(link.path);
    if (!page) return "unknown_headings";
    const anchors = read.getOrInsertComputed(page, corpus.rendered ? anchorsOfSource : anchorsOfHtml);
    if (anchors.has(anchorOf(link))) return "held";
    const isWhole =
      page.source !== null &&
      !unread.has(page.source) &&
      !isPartial(page) &&
      !page.fromOpenApi &&
      !page.composed;
    return isWhole ? anchors : "unknown_headings";
  };
  const anchored = links.filter((link) => link.end === "found" && !NO_ANCHOR.test(anchorOf(link)));
  return checkResult(
    byEdit(anchored).flatMap((same): CheckedItem<LinkUnchecked>[] => {
      const judged = same.map(judge);
      const at = judged.findIndex((each) => typeof each === "object");
      const [link, anchors] = [same[at], judged[at]];
      const findings = link && typeof anchors === "object" ? findingsOn(link, anchors) : [];
      return judged.map((each, index) => (each === "unknown_headings" ? each : index === at ? findings : []));

      function findingsOn(broken: DocsLink, { certain }: PageAnchors): Finding[] {
        const { target, path } = broken;
        const anchor = anchorOf(broken);
        const meant = nearlyTheSame(anchor, certain);
        return placesOf(same).map((place) => ({
          ...place,
          kind: "wrong",
          status: "confirmed",
          wrong: target,
          instead: meant === undefined ? null : `${target.split("#")[0]}#${meant}`,
          evidence: [{ by: "link", code: "no_anchor", page: path, anchor }],
        }));
      }
    }),
  );
}

function anchorOf({ target }: DocsLink): string {
  const at = target.indexOf("#");
  return at === -1 ? "" : decodePath(target.slice(at + 1));
}

function anchorsOfHtml(page: Page): PageAnchors {
  const ids = idsOfHtml(page.html());
  return { has: (anchor) => ids.has(anchor), certain: ids };
}

/** Generators make an id of a heading in many ways, and all keep its letters. So only the letters are compared. */
function anchorsOfSource(page: Page): PageAnchors {
  const markdown = page.markdown();
  const captured = (pattern: RegExp, within: string): string[] =>
    Array.from(within.matchAll(pattern), (match) => match.slice(1).find(Boolean) ?? "");
  const certain = new Set(
    captured(PLAIN_HEADING, markdown).map((heading) => heading.toLowerCase().replaceAll(" ", "-")),
  );
  const keys = once(() => {
    const text = [markdown, ...(page.files?.() ?? []).map((file) => file.text)].join("\n");
    const titles = [...captured(HEADING, text), ...captured(TITLE, markdown), page.title];
    return new Set([...titles.flatMap(readingsOf), ...captured(STATED_ID, text)].map(lettersOf));
  });
  // A repeated heading gets a number, and a field or a footnote a prefix.
  const spellingsOf = (anchor: string): string[] => [
    anchor,
    anchor.replace(/[-_]\d+$/, ""),
    anchor.replace(/^(param|fn|user-content(-fn)?)-?/, ""),
  ];
  return {
    has: (anchor) => certain.has(anchor) || spellingsOf(anchor).some((each) => keys().has(lettersOf(each))),
    certain,
  };
}

/** What a generator may take for the text of a heading. */
function readingsOf(heading: string): string[] {
  const words = heading.slice(0, 500).replace(/\]\([^()]*\)|\{[^{}]*\}\s*$/g, "");
  const bare = words.replace(/<[^<>]*>|&\w+;|:\w+:/g, "");
  return [words, bare, words.replace(/<[A-Z].*/, "")].flatMap((reading) => [
    reading,
    reading.replaceAll("&", "and"),
    reading.replace(/^[^\p{L}]+/u, ""),
    reading.normalize("NFKD").replace(/\P{ASCII}/gu, ""),
  ]);
}

function lettersOf(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
