import type { Gap, TraceResult } from "../record/formats/trace.ts";
import { count, grouped } from "../system/text/plural.ts";
import { printable } from "../system/text/printable.ts";
import { terminalTable } from "./table.ts";

const LISTED = 15;
const TITLE_WIDTH = 34;

const GAP_HEADINGS: Record<Gap["kind"], string> = {
  link: "Links that pdesk could not resolve. They are never counted against the docs",
  component:
    "Components and includes that pdesk could not render. What they would show is missing from its copy",
  text: "Words of the source that are not in pdesk's copy",
  file: "Files that pdesk could not use in full",
  broken: "Links that the site itself answers with 404. Following one is a dead end",
};

export function traceForTerminal(result: TraceResult): string {
  const { outcomes, problems } = result;
  if (outcomes.length === 0 && result.pages.length === 1 && result.pages[0]?.source === null && result.passed)
    return `The scenario ${printable(result.scenario)} has no docs of its own, so there is nothing to trace.`;
  const rows = outcomes.map(({ task, id, title, hard, passed, pages, facts }) => [
    task === undefined ? String(id) : `${task} ${id}`,
    Bun.wrapAnsi(printable(hard ? `${title} (hard)` : title), TITLE_WIDTH).split("\n"),
    pages,
    facts.map(({ text, page }) => (page === null ? `MISSING ${text}` : text)),
    passed ? "ok" : "FAIL",
  ]);
  return [
    rows.length > 0
      ? terminalTable(["#", "Outcome", "Pages", "Facts", "Trace"], rows)
      : "No outcomes are declared, so only pages and links are checked.",
    reachText(result),
    ...listing("Problems", problems),
    result.passed
      ? "The trace holds."
      : "The trace is broken. That is a fault of the docs or the scenario, never of an agent.",
  ].join("\n\n");
}

/** How much of the docs can be reached, and what pdesk could not reproduce. */
export function reachText({ pages, links, gaps }: TraceResult): string {
  const reached = (key: "fromLlms" | "fromHtml"): string => grouped(pages.filter((page) => page[key]).length);
  const unreached = pages.flatMap(({ path, fromLlms, fromHtml }) => {
    const ways = [fromLlms ? [] : ["/llms.txt"], fromHtml ? [] : ["HTML links"]].flat();
    return ways.length > 0 ? [`${path} (from ${ways.join(" or ")})`] : [];
  });
  const byKind = Map.groupBy(gaps, ({ kind }) => kind);
  return [
    `${count(pages.length, "page")}: ${reached("fromLlms")} reachable from /llms.txt alone, ${reached("fromHtml")} by HTML links alone.\n` +
      `${grouped(links.resolved)} of ${count(links.total, "link")} within the docs resolve.`,
    ...listing("Pages that cannot be reached", unreached),
    ...[...byKind].flatMap(([kind, list]) => listing(GAP_HEADINGS[kind], gapLines(list))),
    ...(gaps.some(({ kind, line }) => kind === "component" || kind === "text" || line)
      ? ["pdesk never reports something as missing from a page of which it lost a part."]
      : []),
  ].join("\n\n");
}

function gapLines(gaps: readonly Gap[]): string[] {
  return [...Map.groupBy(gaps, ({ target }) => target)].map(([target, same]) => {
    const sources = [...new Set(same.map(({ source, line }) => (line ? `${source}:${line}` : source)))];
    const where =
      sources.length > 2
        ? `${sources[0]} and ${count(sources.length - 1, "other place")}`
        : sources.join(", ");
    return `${target}  in ${where}${same[0]?.reason ? ` (${same[0].reason})` : ""}`;
  });
}

function listing(heading: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const more =
    lines.length > LISTED ? [`… and ${grouped(lines.length - LISTED)} more: see \`pdesk trace --json\``] : [];
  return [
    [`${heading}:`, ...[...lines.slice(0, LISTED), ...more].map((line) => `  ${printable(line)}`)].join("\n"),
  ];
}
