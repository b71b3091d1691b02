import { version } from "../../../package.json";
import type { DiscoveryReport } from "../../formats/discovery.ts";
import type { ReportResult } from "../../formats/report.ts";
import { discoverySections } from "../discovery-sections.ts";
import { whoSection } from "../run-section.ts";
import { htmlDocument } from "./document.tsx";
import stylesheet from "./experiment.css" with { type: "text" };
import { Warnings } from "./experiment-frame.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";

/** For a report of nothing but discovery, which has no rate to chart or explain. */
export function discoveryAsHtml(
  unmasked: Pick<ReportResult, "sentences" | "warnings" | "runs"> & { discovery: DiscoveryReport[] },
): string {
  const { discovery, sentences, warnings, runs } = publishable(unmasked);
  const title = "Package discovery: which stack does an agent pick?";
  const body = (
    <main class="experiment">
      <h1>{title}</h1>
      <p class="lead">
        A fresh agent got a brief that names no package, and web search. Each choice was sealed before its app
        was judged.
      </p>
      {sentences.map((sentence) => (
        <p class="finding">{sentence}</p>
      ))}
      <Warnings warnings={warnings} />
      <Sections of={[...discoverySections(discovery), ...whoSection(runs)]} />
      <footer>Recorded by pdesk {version}. Text that looks like a key is masked.</footer>
    </main>
  );
  return htmlDocument({ title, body, moreStyle: stylesheet });
}
