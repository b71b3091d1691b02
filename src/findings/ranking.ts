import type { Basis, PageState } from "../record/formats/blame.ts";
import type { BlamedFailure } from "../score/blamed.ts";
import { describeError } from "../score/history.ts";
import { tokensWithin } from "../score/iterations/iterations.ts";
import { quoted } from "../score/quote.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { type Defect, hasDefect, type Suspect } from "../score/suspects.ts";
import { remedyFor } from "./remedy.ts";
import { contrastsAmong, type VersionContrast, type VersionContrasts } from "./versions.ts";

/** Where a page's failures weigh the same, the one whose state comes first here is shown. */
const PLAINEST_FIRST: PageState[] = ["dead_end", "never_fetched", "fetched_after", "cut_short", "read"];
const FIRMEST_FIRST: Basis[] = ["defect", "contrast", "reading"];

/** One failure of one trial, laid on one page. */
interface Charge {
  failure: BlamedFailure;
  page: Suspect;
  score: TrialScore;
  basis: Basis;
  contrast: VersionContrast | undefined;
  /** The page's line with the request that the failure names. */
  request: string | undefined;
  /** The other pages on which the same failure is laid. */
  sharedWith: string[];
}

/** A page to fix. The fields of `Charge` are those of the one failure that makes the best case against it. */
export interface RankedPage extends Omit<Charge, "score"> {
  /** Of that failure's trial. */
  arm: string | null;
  mode: string | null;
  /** The names of all the trials that it affected. */
  trials: string[];
  /** Null where no transcript shows a recovery. */
  recoveryTokens: number | null;
  /** Some recovery was not measured, or only in part. */
  lowerBound: boolean;
  /** The page's defects in its other failures, where they differ. */
  otherDefects: Defect[][];
  nextTest: NextTest | null;
}

/** The run that would show whether the page is the cause: against an arm that did better, all surfaces, or a mended copy. */
export type NextTest =
  { code: "better_arm"; better: string; own: string } | { code: "all_surfaces" | "mended_copy" };

/**
 * By trials affected, then by how firm the case is, then by tokens spent recovering, then by failed outcomes.
 * Among equals, a page that shows the failing request comes first, and one that carried outcomes that passed last.
 */
export function pagesToFix(scores: readonly TrialScore[]): RankedPage[] {
  const byPage = Map.groupBy(chargesOf(scores), ({ score, page }) => `${score.row.scenario} ${page.path}`);
  const outcomes = (list: readonly Charge[]): number =>
    list.filter(({ failure }) => failure.outcome !== null).length;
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

function summaryOf(charges: readonly Charge[]): RankedPage[] {
  const best = bestCase(charges);
  if (!best) return [];
  const byTrial = [...Map.groupBy(charges, ({ score }) => score)];
  const tokens = byTrial.map(([, list]) => tokensWithin(list.flatMap(({ failure }) => failure.recoveries)));
  const known = tokens.filter((each) => each !== null);
  const partly =
    tokens.includes(null) ||
    charges.some(({ score, failure }) => failure.recoveries.includes(null) || !score.spentExact);
  const { score, ...example } = best;
  return [
    {
      ...example,
      arm: score.row.arm,
      mode: score.row.mode,
      trials: byTrial.map(([{ row }]) => row.trial),
      recoveryTokens: known.length > 0 ? known.reduce((sum, each) => sum + each) : null,
      lowerBound: known.length > 0 && partly,
      otherDefects: otherDefectsOf(best, charges),
      nextTest: nextTestOf(best),
    },
  ];
}

/** The firmest, then the one whose remedy most trials call for, then the costliest. */
function bestCase(charges: readonly Charge[]): Charge | undefined {
  const trialsWith = new Map<string, Set<TrialScore>>();
  const weighed = charges.map((charge) => ({
    charge,
    trials: trialsWith.getOrInsert(JSON.stringify(remedyFor(charge.page)), new Set()).add(charge.score),
    cost: tokensWithin(charge.failure.recoveries) ?? 0,
    order: PLAINEST_FIRST.indexOf(charge.page.state),
  }));
  return weighed.sort(
    (a, b) =>
      firmness(a.charge) - firmness(b.charge) ||
      b.trials.size - a.trials.size ||
      b.cost - a.cost ||
      a.order - b.order,
  )[0]?.charge;
}

function otherDefectsOf(best: Charge, charges: readonly Charge[]): Defect[][] {
  // Which surfaces hold a fact makes it no other defect.
  const keyOf = ({ defects }: Suspect): string =>
    JSON.stringify(
      defects.map((each) => (each.code === "lacks_fact" ? [each.fact.text, each.fact.instead] : each.code)),
    );
  const distinct = new Map(
    charges.filter(({ page }) => hasDefect(page)).map(({ page }) => [keyOf(page), page.defects]),
  );
  distinct.delete(keyOf(best.page));
  return [...distinct.values()];
}

function nextTestOf({ page, contrast, basis, score: { row } }: Charge): NextTest | null {
  if (contrast?.significant) return null;
  const better = [...(contrast?.better?.arms ?? [])].find((arm) => !contrast?.own.arms.has(arm));
  if (better && row.arm) return { code: "better_arm", better, own: row.arm };
  return { code: page.state === "dead_end" && basis !== "defect" ? "all_surfaces" : "mended_copy" };
}

function chargesOf(scores: readonly TrialScore[]): Charge[] {
  const contrasts = contrastsAmong(scores);
  return scores.flatMap((score) =>
    score.blamed
      .filter(({ excused }) => excused === null)
      .flatMap((failure) => chargesFor(failure, score, contrasts)),
  );
}

function chargesFor(failure: BlamedFailure, score: TrialScore, contrasts: VersionContrasts): Charge[] {
  const { what, outcome, pages } = failure;
  const quote = failure.quote ?? (what.code === "api_error" ? describeError(what.call) : "");
  const contrastOf = (path: string): VersionContrast | undefined =>
    outcome === null ? undefined : contrasts(score, outcome, path);
  const charged = withOtherVersions(pages, score, contrastOf);
  return charged.map((page) => {
    const contrast = contrastOf(page.path);
    return {
      ...{ failure, page, score, contrast },
      basis: hasDefect(page) ? "defect" : contrast?.better ? "contrast" : "reading",
      request: requestShown(quote, score.pages.get(page.path)?.requests ?? []),
      sharedWith: charged.flatMap(({ path }) => (path === page.path ? [] : path)),
    };
  });
}

/**
 * The trial's own suspects, unless another version of a page did better. A page that the scenario does not tie to
 * the outcome may be an unrelated edit, so it takes their place only when the difference is more than chance.
 */
function withOtherVersions(
  carriers: readonly Suspect[],
  score: TrialScore,
  contrastOf: (path: string) => VersionContrast | undefined,
): Suspect[] {
  const suspects = carriers.filter(({ suspect }) => suspect);
  if (suspects.some(hasDefect)) return suspects;
  const worse = carriers.filter(
    ({ path, suspect }) => (suspect || score.pages.get(path)?.sent) && contrastOf(path)?.better,
  );
  if (worse.length > 0) return worse;
  if (suspects.some(({ state }) => state !== "read")) return suspects;

  const unlisted = [...score.pages]
    .filter(([path, { sent }]) => sent && contrastOf(path)?.better)
    .map(
      ([path, { source }]): Suspect => ({
        path,
        source,
        state: "read",
        evidence: { code: "sent_but_unlisted" },
        informed: false,
        defects: [],
        suspect: true,
      }),
    );
  const proven = unlisted.filter(({ path }) => contrastOf(path)?.significant);
  return proven.length > 0 ? proven : [...unlisted, ...suspects];
}

/** Ids differ between a failure and an example, so only the verb and the path's words are matched. */
function requestShown(failure: string, lines: readonly string[]): string | undefined {
  for (const [, verb = "", path = ""] of failure.matchAll(/\b(GET|POST|PUT|PATCH|DELETE) (\/[\w/{}-]+)/g)) {
    const words = path.split("/").filter((step) => /^[a-z][a-z_-]*$/i.test(step));
    const line = lines.find(
      (each) => each.includes(verb) && words.every((word) => each.includes(`/${word}`)),
    );
    if (line && words.length > 0) return quoted(line);
  }
  return undefined;
}
