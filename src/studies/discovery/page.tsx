import { experimentPage, Warnings } from "../../show/html/experiment-frame.tsx";
import { publishable } from "../../show/html/publishable.ts";
import { reportAsHtml } from "../../show/html/report-page.tsx";
import { Sections } from "../../show/html/section-block.tsx";
import { whoSection } from "../../show/run-section.ts";
import type { ReportWithDiscovery } from "./format.ts";
import { discoverySections } from "./sections.ts";

/** A report's page with its discovery sections. One of nothing but discovery has no rate to chart or explain. */
export function reportPage(unmasked: ReportWithDiscovery): string {
  if (unmasked.arms.length > 0 || unmasked.discovery.length === 0)
    return reportAsHtml(unmasked, discoverySections(publishable(unmasked.discovery)));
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
