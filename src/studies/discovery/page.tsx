import type { ReportResult } from "../../record/formats/report.ts";
import { experimentPage, Warnings } from "../../show/html/experiment-frame.tsx";
import { publishable } from "../../show/html/publishable.ts";
import { Sections } from "../../show/html/section-block.tsx";
import { whoSection } from "../../show/run-section.ts";
import type { DiscoveryReport } from "./format.ts";
import { discoverySections } from "./sections.ts";

/** For a report of nothing but discovery, which has no rate to chart or explain. */
export function discoveryAsHtml(
  unmasked: Pick<ReportResult, "sentences" | "warnings" | "runs"> & { discovery: DiscoveryReport[] },
): string {
  const { discovery, sentences, warnings, runs } = publishable(unmasked);
  return experimentPage(
    "Package discovery: which stack does an agent pick?",
    "A fresh agent got a brief that names no package, and web search.",
    <>
      {sentences.map((sentence) => (
        <p class="finding">{sentence}</p>
      ))}
      <Warnings warnings={warnings} />
      <Sections of={[...discoverySections(discovery), ...whoSection(runs)]} />
    </>,
    "Each choice was sealed before its app was judged.",
  );
}
