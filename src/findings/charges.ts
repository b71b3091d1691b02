import type { Basis, BlamedPage } from "../record/formats/blame.ts";
import { quoted } from "../score/quote.ts";
import type { TrialScore } from "../score/score-trial.ts";
import type { Blamed } from "./findings.ts";
import { ADVICE } from "./suspects.ts";
import { type Contrast, type Contrasts, contrastsAmong } from "./versions.ts";

/** One failure of one trial, laid on one page. */
export interface Charge extends Blamed {
  page: BlamedPage;
  score: TrialScore;
  basis: Basis;
  contrast: Contrast | undefined;
  /** The page's line with the request that the failure names. */
  request: string | undefined;
  /** The other pages on which the same failure is laid. */
  sharedWith: string[];
}

export function chargesOf(scores: readonly TrialScore[]): Charge[] {
  const contrasts = contrastsAmong(scores);
  return scores.flatMap((score) =>
    score.blamed
      .filter(({ finding }) => finding.excused === null)
      .flatMap((blamed) => chargesFor(blamed, score, contrasts)),
  );
}

function chargesFor(blamed: Blamed, score: TrialScore, contrasts: Contrasts): Charge[] {
  const { outcome, pages, quote } = blamed.finding;
  const contrastOf = (path: string): Contrast | undefined =>
    outcome === null ? undefined : contrasts(score, outcome, path);
  const charged = withOtherVersions(pages, score, contrastOf);
  return charged.map((page) => {
    const contrast = contrastOf(page.path);
    return {
      ...{ ...blamed, page, score, contrast },
      basis: page.defect ? "defect" : contrast?.better ? "contrast" : "reading",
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
  carriers: readonly BlamedPage[],
  score: TrialScore,
  contrastOf: (path: string) => Contrast | undefined,
): BlamedPage[] {
  const suspects = carriers.filter(({ suspect }) => suspect);
  if (suspects.some(({ defect }) => defect)) return suspects;
  const worse = carriers.filter(
    ({ path, suspect }) => (suspect || score.pages.get(path)?.sent) && contrastOf(path)?.better,
  );
  if (worse.length > 0) return worse;
  if (suspects.some(({ state }) => state !== "read")) return suspects;

  const [advice, remedy] = ADVICE.read;
  const detail = "It was sent to the agent. The scenario does not list it for this outcome.";
  const unlisted = [...score.pages]
    .filter(([path, { sent }]) => sent && contrastOf(path)?.better)
    .map(
      ([path, { source }]): BlamedPage => ({
        ...{ path, source, state: "read", detail, lacks: [], defect: null, suspect: true },
        ...{ advice, remedy },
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
