import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { FindingKind, WordedFinding } from "../../record/formats/finding.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { agentsRemedy, attemptsOf, type Fault, faultsOf } from "../experiment/faults.ts";
import { findingText, placeText } from "../findings/section.ts";
import { Calls, DocsLines, Patch } from "./finding-parts.tsx";

/** The address of an attempt's view, by the name that `evidence[].trial` has. */
export type AttemptLink = (trial: string) => string | undefined;

const SHOWN_OPEN = 5;
const MOST_SHOWN = 200;
const MOST_ATTEMPTS = 12;
/** Of one fault, the places that are shown with their lines. The others are named. */
const MOST_QUOTED = 5;

const BADGES: Record<FindingKind, Record<WordedFinding["status"], string>> = {
  wrong: { confirmed: "Confirmed to be wrong", lead: "Suspected to be wrong" },
  missing: { confirmed: "Confirmed to leave something out", lead: "Suspected to leave something out" },
  unreachable: { confirmed: "Did not reach the agent", lead: "May not have reached the agent" },
  unclear: { confirmed: "Confirmed to be unclear", lead: "Suspected to be unclear" },
};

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
        The attempts showed no faulty line in the docs. <code>pdesk audit</code> checks every page, and needs
        no agent.
      </p>
    );
  // A reviewer rules on each place by itself.
  const faults = form ? findings.map((finding): Fault => [finding]) : faultsOf(findings);
  const cards = faults.slice(0, MOST_SHOWN).map((fault, index) => (
    <FindingCard fault={fault} trials={trials} attemptLink={attemptLink}>
      {form?.(fault[0], index)}
    </FindingCard>
  ));
  return (
    <div class="ranked">
      <p class="note">
        A finding is one fault in the docs. It is confirmed where the evidence settles it, and suspected where
        it rests on an agent's word or on a guess.
      </p>
      <ol class="cards">{cards.slice(0, SHOWN_OPEN)}</ol>
      {cards.length > SHOWN_OPEN && (
        <details>
          <summary>{count(faults.length - SHOWN_OPEN, "more finding")}</summary>
          <ol class="cards">{cards.slice(SHOWN_OPEN)}</ol>
          {faults.length > cards.length && <p class="note">The rest are in the output of --json.</p>}
        </details>
      )}
    </div>
  );
}

function FindingCard({
  fault,
  trials,
  attemptLink,
  children,
}: {
  fault: Fault;
  trials: number;
  attemptLink?: AttemptLink;
  children?: Child;
}): JSX.Element {
  const [first] = fault;
  const attempts = attemptsOf(fault);
  const { cost, fix, evidence } = findingText(
    {
      ...first,
      trials: Math.max(first.trials, attempts.length),
      evidence: fault.flatMap((each) => each.evidence),
      // Recoveries from two lines may be the same ones, so they are not added up.
      lowerBound: first.lowerBound || fault.length > 1,
    },
    trials,
  );
  const used = agentsRemedy(fault);
  const remedy = fix ?? (used && `The agent used "${used}" in place of "${first.wrong}".`);
  const [quoted, named] = [fault.slice(0, MOST_QUOTED), fault.slice(MOST_QUOTED)];
  const calls = fault.find((each) => each.calls)?.calls;
  const patches = new Map(fault.flatMap(({ patch }) => (patch ? [[JSON.stringify(patch), patch]] : [])));
  return (
    <li>
      <h3>
        {quoted.map((each, at) => (
          <>
            {at > 0 && ", "}
            <code class="path">{placeText(each)}</code>
          </>
        ))}{" "}
        {first.source && fault.every(({ page }) => page === first.page) && (
          <span class="quiet">{first.page}</span>
        )}
      </h3>
      {remedy && (
        <p>
          <strong>{remedy}</strong>
        </p>
      )}
      <p>
        <span class={first.status === "lead" ? "tag proposed" : "tag"}>
          {BADGES[first.kind][first.status]}
        </span>{" "}
        <span class="quiet">{cost.join("; ")}</span>
      </p>
      {quoted.map((each) => (
        <DocsLines finding={each} place={fault.length > 1 ? placeText(each) : undefined} />
      ))}
      {named.length > 0 && <p class="note">The same words are at {named.map(placeText).join(", ")}.</p>}
      {calls && <Calls calls={calls} />}
      <ul class="evidence">
        {evidence.map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
      {[...new Set(quoted.map((each) => findingText(each).alsoOn))].map(
        (note) => note && <p class="note">{note}</p>,
      )}
      {Array.from(patches.values(), (patch) => (
        <Patch patch={patch} />
      ))}
      {attemptLink && <Attempts attempts={attempts} shown={calls?.trial} attemptLink={attemptLink} />}
      {children}
    </li>
  );
}

/** The one whose calls are `shown` comes first. */
function Attempts({
  attempts,
  shown,
  attemptLink,
}: {
  attempts: readonly string[];
  shown?: string | null;
  attemptLink: AttemptLink;
}): JSX.Element | null {
  const names = [...new Set([...(shown ? [shown] : []), ...attempts])];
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
