import type { Report } from "../../../show/experiment/json.ts";
import type { Page } from "../../../show/html/frame.tsx";
import { publishable } from "../../../show/html/publishable.ts";
import { reportPage } from "../../../show/html/report-page.tsx";
import type { DiscoveryReport } from "../format.ts";
import { discoveryAddendum } from "./report.ts";

/** A report's page with its discovery sections. One of nothing but discovery has no rate, and so only one question. */
export function pageWithDiscovery(report: Report, discovery: DiscoveryReport[]): Page {
  const addendum = discoveryAddendum(publishable(discovery));
  const page = reportPage(report, { addendum });
  if (report.arms.length > 0 || discovery.length === 0) return page;
  return {
    ...page,
    title: "Package discovery",
    about: "A fresh agent got a brief that names no package, and web search.",
    answers: [
      { question: "Which stack does an agent pick?", answer: addendum.sentences.join(" "), more: "choices" },
    ],
    method: "Each choice was sealed before its app was judged.",
  };
}
