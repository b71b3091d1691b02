import type { Side } from "../../../score/experiment/matchup.ts";
import type { Report } from "../../../show/experiment/json.ts";
import type { Page } from "../../../show/html/frame.tsx";
import { publishable } from "../../../show/html/publishable.ts";
import { reportPage } from "../../../show/html/report-page.tsx";
import type { DiscoveryReport } from "../format.ts";
import { discoveryAddendum } from "./report.ts";

/** A report's page with its discovery sections. One of nothing but discovery has no rate to chart or explain. */
export function pageWithDiscovery(
  report: Report,
  discovery: DiscoveryReport[],
  unrated: readonly Side[],
): Page {
  const addendum = discoveryAddendum(publishable(discovery));
  const page = reportPage(report, { addendum, unrated });
  if (report.arms.length > 0 || discovery.length === 0) return page;
  return {
    ...page,
    title: "Package discovery",
    about: "Which stack does an agent pick, given web search?",
    answers: page.answers.map((answer) => ({ ...answer, more: "choices" })),
    method:
      "A fresh agent got a brief that names no package. Each choice was sealed before its app was judged.",
  };
}
