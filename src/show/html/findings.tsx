import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { WordedFinding } from "../../record/formats/finding.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { findingText, NONE_IN_TRIALS } from "../findings/section.ts";
import { Calls, DocsLines, Patch } from "./finding-parts.tsx";
import { Prose } from "./section-block.tsx";

/** The address of an attempt's view, by the name that `evidence[].trial` has. */
export type AttemptLink = (trial: string) => string | undefined;

const SHOWN_OPEN = 5;
const MOST_SHOWN = 200;
const MOST_ATTEMPTS = 12;

export function Findings({
  findings,
  trials,
  attemptLink,
  form,
}: {
  findings: readonly WordedFinding[];
  trials: number;
  attemptLink?: AttemptLink;
  /** What a review puts at the foot of each. */
  form?(finding: WordedFinding, index: number): Child;
}): JSX.Element {
  if (findings.length === 0)
    return (
      <p>
        <Prose text={NONE_IN_TRIALS} />
      </p>
    );
  const cards = findings.slice(0, MOST_SHOWN).map((finding, index) => (
    <FindingCard finding={finding} trials={trials} attemptLink={attemptLink}>
      {form?.(finding, index)}
    </FindingCard>
  ));
  return (
    <div class="ranked">
      <p class="note">
        A finding is one fault in the docs. It is confirmed where the evidence settles it, and a lead where it
        rests on an agent's word or on a guess.
      </p>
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
  attemptLink,
  children,
}: {
  finding: WordedFinding;
  trials: number;
  attemptLink?: AttemptLink;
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
      <DocsLines finding={finding} />
      {fix && (
        <p>
          <strong>{fix}</strong>
        </p>
      )}
      {finding.calls && <Calls calls={finding.calls} />}
      <ul class="evidence">
        {evidence.map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
      {alsoOn && <p class="note">{alsoOn}</p>}
      {finding.patch && <Patch patch={finding.patch} />}
      {attemptLink && <Attempts finding={finding} attemptLink={attemptLink} />}
      {children}
    </li>
  );
}

/** The one whose calls are shown comes first. */
function Attempts({
  finding: { attempts = [], calls },
  attemptLink,
}: {
  finding: WordedFinding;
  attemptLink: AttemptLink;
}): JSX.Element | null {
  const names = [...new Set([...(calls?.trial ? [calls.trial] : []), ...attempts])];
  if (names.length === 0) return null;
  return (
    <p class="finding-attempts">
      Seen in{" "}
      {names.slice(0, MOST_ATTEMPTS).map((name, index) => {
        const href = attemptLink(name);
        return (
          <>
            {index > 0 && ", "}
            {href ? <a href={href}>{name}</a> : name}
          </>
        );
      })}
      {names.length > MOST_ATTEMPTS && ` and ${grouped(names.length - MOST_ATTEMPTS)} more`}.
    </p>
  );
}
