import type { Basis, PageState, PageToFix } from "../record/formats/blame.ts";
import { tokensWithin } from "../score/iterations/iterations.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { evidenceFor, howToSettle } from "./case-against.ts";
import { type Charge, chargesOf } from "./charges.ts";

/** Which state speaks for a page when trials are evenly split. */
const PLAINEST_FIRST: PageState[] = ["dead_end", "never_fetched", "fetched_after", "cut_short", "read"];
const FIRMEST_FIRST: Basis[] = ["defect", "contrast", "reading"];

/**
 * By trials affected, then by how firm the case is, then by tokens spent recovering, then by failed outcomes.
 * Among equals, a page that shows the failing request comes first, and one that carried outcomes that passed last.
 */
export function pagesToFix(scores: readonly TrialScore[]): PageToFix[] {
  const byPage = Map.groupBy(chargesOf(scores), ({ score, page }) => `${score.row.scenario} ${page.path}`);
  const outcomes = (list: readonly Charge[]): number =>
    list.filter(({ finding }) => finding.kind === "outcome").length;
  const requests = (list: readonly Charge[]): number => list.filter(({ request }) => request).length;
  return [...byPage.values()]
    .map((charges) => ({
      charges,
      failed: outcomes(charges),
      shown: requests(charges),
      passed: passesOf(charges),
    }))
    .sort((a, b) => b.failed - a.failed || b.shown - a.shown || a.passed - b.passed)
    .flatMap(({ charges }) => summaryOf(charges))
    .sort(
      (a, b) =>
        b.trials.length - a.trials.length ||
        firmness(a) - firmness(b) ||
        (b.recoveryTokens ?? -1) - (a.recoveryTokens ?? -1),
    );
}

function firmness({ basis }: { basis: Basis }): number {
  return FIRMEST_FIRST.indexOf(basis);
}

/** The outcomes that a page carries and that passed, in the trials where it is charged. */
function passesOf(charges: readonly Charge[]): number {
  const trials = new Map(charges.map(({ score, page }) => [score, score.pages.get(page.path)?.outcomes]));
  return [...trials].flatMap(
    ([{ row }, carried]) =>
      row.completion?.outcomes.filter(({ id, status }) => status === "pass" && carried?.includes(id)) ?? [],
  ).length;
}

function summaryOf(charges: readonly Charge[]): PageToFix[] {
  const byTrial = [...Map.groupBy(charges, ({ score }) => score)];
  const tokens = byTrial.map(([, list]) => tokensWithin(list.flatMap(({ recoveries }) => recoveries)));
  const known = tokens.filter((each) => each !== null);
  const partly =
    tokens.includes(null) ||
    charges.some(({ score, recoveries }) => recoveries.includes(null) || !score.spentExact);

  const trialsWith = new Map<string, Set<TrialScore>>();
  for (const { page, score } of charges) trialsWith.getOrInsert(page.remedy, new Set()).add(score);
  const weight = ({ page }: Charge): number => trialsWith.get(page.remedy)?.size ?? 0;
  const cost = ({ finding }: Charge): number => finding.recoveryTokens ?? 0;
  const order = ({ page }: Charge): number => PLAINEST_FIRST.indexOf(page.state);
  const [example] = charges.toSorted(
    (a, b) => firmness(a) - firmness(b) || weight(b) - weight(a) || cost(b) - cost(a) || order(a) - order(b),
  );
  if (!example) return [];
  const { basis, finding } = example;
  const { path, source, state, advice, remedy } = example.page;
  return [
    {
      path,
      source,
      trials: byTrial.map(([{ row }]) => row.trial),
      recoveryTokens: known.length > 0 ? known.reduce((sum, each) => sum + each) : null,
      lowerBound: known.length > 0 && partly,
      ...{
        state,
        failure: finding.title,
        quote: finding.quote,
        basis,
        evidence: evidenceFor(example, charges),
      },
      ...{ advice, remedy, settle: howToSettle(example) },
    },
  ];
}
