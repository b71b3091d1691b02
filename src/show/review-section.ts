import type { Review } from "../record/formats/review.ts";
import type { TrialReview } from "../record/formats/score.ts";
import type { ProbeName } from "../serve/webhooks/probe/build.ts";
import { duration } from "../system/text/duration.ts";
import { shortened } from "../system/text/short-text.ts";
import { masked } from "./masked.ts";
import { DELIVERIES } from "./probe.ts";
import { CAUSE_NAMES } from "./score-cells.ts";
import type { Section } from "./section.ts";

const LONGEST_COMMAND = 80;
const RULING_NAMES = { ...CAUSE_NAMES, not_an_iteration: "not an iteration" };

/** What the reviewers of these trials entered, for every form of `score` and `report`. */
export function reviewSection(reviews: readonly TrialReview[]): Section[] {
  const items = reviews
    .map((review) => [review.trial, ...reviewLines(review)])
    .filter((lines) => lines.length > 1);
  return items.length > 0 ? [{ title: "What the reviewer entered", items }] : [];
}

/** One line for each entry of a trial's review, with keys masked. Empty where there is no review. */
export function reviewLines({ people, probes, caveats, review }: Omit<TrialReview, "trial">): string[] {
  if (!review) return [];
  const { outcomes, causes, findings, stoppedAfterMs } = review;
  const noted = (text: string, note: string): string =>
    note.trim() ? `${text}. Note: ${note.trim().replace(/\s*\n\s*/g, " / ")}` : `${text}.`;
  const roles = { "Built by": people.built, "Run by": people.ran, "Judged by": people.judged };
  return masked([
    ...Object.entries(roles).flatMap(([role, name]) => (name ? `${role}: ${name}` : [])),
    ...outcomes.map(({ id, title, status, agentsFault, note }) => {
      const fault = agentsFault ? ", and a failure is the agent's own mistake" : "";
      return noted(`Outcome ${id} (${title}): ${status ?? "not overruled"}${fault}`, note);
    }),
    ...causes.map(({ command, ruling, note }) => {
      const failure = shortened(masked(command).replace(/\s+/g, " "), LONGEST_COMMAND);
      return noted(`The failure of "${failure}": ${ruling ? RULING_NAMES[ruling] : "no ruling"}`, note);
    }),
    ...findings.map(({ id, place, ruling, note }) =>
      noted(`The finding ${place ? `at ${place}` : id}: ${ruling ?? "no ruling"}`, note),
    ),
    ...(stoppedAfterMs === null ? [] : [`The clock was stopped at ${duration(stoppedAfterMs)}.`]),
    ...(probes ? [probesLine(probes)] : []),
    ...caveats.map((caveat) => `Caveat: ${caveat}`),
  ]);
}

export function probeName(name: string): string {
  return DELIVERIES[name as ProbeName] ?? name;
}

function probesLine({ target, status, results }: NonNullable<Review["probes"]>): string {
  const passed = results.filter((each) => each.status === "pass").length;
  const others = results
    .filter((each) => each.status !== "pass" && each.status !== "not_applicable")
    .map(({ name, status, observed }) => `; ${probeName(name)}: ${status}, ${observed}`);
  return `Webhook probes of ${target}: ${status}, which decides no outcome. ${passed} passed${others.join("")}.`;
}
