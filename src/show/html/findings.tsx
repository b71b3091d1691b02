import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { WordedFinding } from "../../record/formats/finding.ts";
import { count } from "../../system/text/plural.ts";
import { findingText, NONE_IN_TRIALS } from "../findings/section.ts";
import { Prose } from "./section-block.tsx";

/** The address of an attempt's view, by the name that `evidence[].trial` has. */
export type AttemptLink = (trial: string) => string | undefined;

const SHOWN_OPEN = 5;
const MOST_SHOWN = 200;

export function Findings({
  findings,
  trials,
}: {
  findings: readonly WordedFinding[];
  trials: number;
  attemptLink?: AttemptLink;
}): JSX.Element {
  if (findings.length === 0)
    return (
      <p>
        <Prose text={NONE_IN_TRIALS} />
      </p>
    );
  const cards = findings
    .slice(0, MOST_SHOWN)
    .map((finding) => <FindingCard finding={finding} trials={trials} />);
  return (
    <div class="ranked">
      <ol class="cards">{cards.slice(0, SHOWN_OPEN)}</ol>
      {cards.length > SHOWN_OPEN && (
        <details>
          <summary>{count(findings.length - SHOWN_OPEN, "more finding")}</summary>
          <ol class="cards">{cards.slice(SHOWN_OPEN)}</ol>
          {findings.length > cards.length && <p class="note">The rest are in the output of --json.</p>}
        </details>
      )}
    </div>
  );
}

export function FindingCard({
  finding,
  trials,
  children,
}: {
  finding: WordedFinding;
  trials: number;
  children?: Child;
}): JSX.Element {
  const { place, standing, cost, fix, evidence, alsoOn } = findingText(finding, trials);
  return (
    <li>
      <h3>
        <code class="path">{place}</code> {finding.source && <span class="quiet">{finding.page}</span>}
      </h3>
      <p>
        <span class={finding.status === "lead" ? "tag proposed" : "tag"}>{standing}</span>{" "}
        <span class="quiet">{cost.join("; ")}</span>
      </p>
      {finding.quote && <blockquote>{finding.quote}</blockquote>}
      {fix && (
        <p>
          <strong>{fix}</strong>
        </p>
      )}
      <ul class="evidence">
        {evidence.map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
      {alsoOn && <p class="note">{alsoOn}</p>}
      {children}
    </li>
  );
}
