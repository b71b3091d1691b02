import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { version } from "../../../package.json";
import type { Comparison } from "../../score/experiment/comparison-format.ts";
import { verdictLines } from "../experiment/comparison-sections.ts";
import { htmlDocument } from "./document.tsx";
import stylesheet from "./experiment.css" with { type: "text" };
import { Prose } from "./section-block.tsx";

const ON_RATES =
  "pass^k estimates the chance that k attempts at a task all pass. A void is an attempt that a fault outside the agent ended, and is not scored. An undetermined attempt is counted both as a pass and as a failure, which makes a figure a range. The p-value of the mean is exact, and those of cost and outcomes come from shuffling the arms within each task; above 0.05, chance may explain the difference. Intervals are for these tasks and this agent, not for others.";

/** The page around a report or a comparison. It has no script. */
export function experimentPage(title: string, lead: string, content: Child, method = ON_RATES): string {
  const body = (
    <main class="experiment">
      <h1>{title}</h1>
      <p class="lead">{lead}</p>
      {content}
      <footer>
        Scored by pdesk {version}. {method} Text that looks like a key is masked.
      </footer>
    </main>
  );
  return htmlDocument({ title, body, moreStyle: stylesheet });
}

export function ComparisonHeadline({ comparison }: { comparison: Comparison }): JSX.Element {
  const { base, candidate, headline, sentence, rerun } = comparison;
  return (
    <section class={`finding ${headline}`}>
      <h2>
        {candidate} against {base}: <strong>{headline}</strong>
      </h2>
      <p>{sentence}</p>
      <ul>
        {verdictLines(comparison).map((line) => (
          <li>{line}</li>
        ))}
      </ul>
      {rerun.length > 0 && <p class="note">To run again what fell at face value:</p>}
      {rerun.map((command) => (
        <pre>{command}</pre>
      ))}
    </section>
  );
}

/** Whoever reads the published page never sees stderr. */
export function Warnings({ warnings }: { warnings: readonly string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <section class="caveats">
      <h2>Caveats</h2>
      <ul>
        {warnings.map((warning) => (
          <li>
            <Prose text={warning} />
          </li>
        ))}
      </ul>
    </section>
  );
}
