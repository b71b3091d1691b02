import { type Report, reportAsJson } from "../../../show/experiment/json.ts";
import { whoSection } from "../../../show/experiment/run-section.ts";
import { experimentPage, Warnings } from "../../../show/html/experiment-frame.tsx";
import { publishable } from "../../../show/html/publishable.ts";
import { reportAsHtml } from "../../../show/html/report-page.tsx";
import { Sections } from "../../../show/html/section-block.tsx";
import type { DiscoveryReport } from "../format.ts";
import { discoveryAddendum } from "./report.ts";

/** A report's page with its discovery sections. One of nothing but discovery has no rate to chart or explain. */
export function reportPage(report: Report, unmasked: DiscoveryReport[]): string {
  const discovery = publishable(unmasked);
  const addendum = discoveryAddendum(discovery);
  if (report.arms.length > 0 || discovery.length === 0) return reportAsHtml(report, addendum);
  const { warnings, runs } = publishable(reportAsJson(report));
  return experimentPage(
    "Package discovery: which stack does an agent pick?",
    "A fresh agent got a brief that names no package, and web search.",
    <>
      {addendum.sentences.map((sentence) => (
        <p class="finding">{sentence}</p>
      ))}
      <Warnings warnings={warnings} />
      <Sections of={[...addendum.sections, ...whoSection(runs)]} />
    </>,
    "Each choice was sealed before its app was judged.",
  );
}
