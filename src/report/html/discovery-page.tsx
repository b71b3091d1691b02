import type { DiscoveryReport } from "../../formats/discovery.ts";
import type { ReportResult } from "../../formats/report.ts";
import { discoverySections } from "../discovery-sections.ts";
import { whoSection } from "../run-section.ts";
import { experimentPage, Warnings } from "./experiment-frame.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";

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
