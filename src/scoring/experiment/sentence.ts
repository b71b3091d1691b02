import type { Comparison, Contrast, Settling, SurfaceUse } from "../../formats/comparison.ts";
import { count, grouped } from "../../formats/plural.ts";
import type { ArmReport } from "../../formats/report.ts";
import { changeText, percent, pText, rangeText } from "../../formats/shares.ts";

type Findings = Omit<Comparison, "sentence">;

/** Whether it is inconclusive, whether cost differed, and how often the surface was used. */
export function comparisonSentence(found: Findings, caveats: readonly string[]): string {
  const { base, candidate, headline, meanRate, repeats } = found;
  const rates = `${rangeText(meanRate.candidate)} passed against ${rangeText(meanRate.base)}`;
  const evidence =
    repeats.length > 0
      ? `${rates} in the first run, ${pText(found.pValue)} over ${repeats.length + 1} runs`
      : `${rates}, ${pText(found.pValue)}`;
  const why = headline === "inconclusive" ? whyInconclusive(found) : null;
  const clauses = [
    `${candidate} against ${base}: ${headline} (${evidence})${why ? `, ${why}` : ""}`,
    costClause(found.tokens),
    found.surfaceUse && useClause(candidate, found.surfaceUse),
    ...caveats,
  ];
  return `${clauses.filter(Boolean).join("; ")}.`;
}

function whyInconclusive({ undetermined, repeats, verdict, significant, toSettle }: Findings): string {
  if (toSettle) return `and ${settlingText(toSettle)}`;
  const open = repeats.reduce(
    (sum, run) => sum + run.undetermined.base + run.undetermined.candidate,
    undetermined.base + undetermined.candidate,
  );
  if (!significant || [verdict, ...repeats.map((run) => run.verdict)].includes(null))
    return `pending a review of ${count(open, "undetermined attempt")}`;
  return repeats.some((run) => run.verdict !== verdict)
    ? "as the runs disagree"
    : "as the test and the verdict point different ways";
}

export function settlingText({ attemptsPerTask, difference, asSeen }: Settling): string {
  const roughly = attemptsPerTask < 20 ? attemptsPerTask : Number(attemptsPerTask.toPrecision(2));
  const aim = asSeen
    ? "settle it"
    : `find a difference of ${Math.round(100 * difference)} points from the rates seen`;
  return `roughly ${grouped(roughly)} attempts a task in each arm would ${aim}`;
}

function costClause(tokens: Contrast | null): string {
  if (!tokens) return "cost is unknown, as tokens were not counted in both arms";
  const { estimate, interval, significant, pValue, n, missing } = tokens;
  const figures = [
    `${changeText(estimate.low)} tokens`,
    interval && `95% interval ${rangeText(interval, changeText)}`,
    pText(pValue),
    missing > 0 && `from only ${grouped(n)} of ${grouped(n + missing)} attempts`,
  ];
  const finding = significant
    ? `cost was ${estimate.low > 1 ? "higher" : "lower"}`
    : "no difference in cost was shown";
  return `${finding} (${figures.filter(Boolean).join(", ")})`;
}

function useClause(arm: string, { trials, used, added, surfaces }: SurfaceUse): string {
  const share = `${grouped(used)} of ${count(trials, "trial")}`;
  if (surfaces.length === 1) return `${arm} used ${surfaces[0]?.surface} in ${share}`;
  const each = surfaces.map((surface) => `${surface.surface} ${grouped(surface.used)}`).join(", ");
  return `${arm} used ${added ? "an added surface" : "the docs"} in ${share} (${each})`;
}

/** For an arm with nothing to be compared with. */
export function loneSentence(arm: ArmReport, caveats: readonly string[]): string {
  const { name, k, passHatKRange, scored, passes, undetermined, voids, uptake } = arm;
  const headline = passHatKRange[k];
  if (!headline) return `${name}: nothing was scored${voids > 0 ? `, with ${count(voids, "void")}` : ""}.`;
  const on = uptake?.surfaces.filter(({ offered }) => offered > 0) ?? [];
  const short = arm.tasks.filter((task) => task.scored < k).length;
  const clauses = [
    `${name}: pass^${k} is ${rangeText(headline, percent)}, with ${grouped(passes)} of ${count(scored, "attempt")} passed${undetermined > 0 ? ` and ${grouped(undetermined)} undetermined` : ""}`,
    short > 0 && `pass^${k} leaves out ${count(short, "task")} with fewer attempts`,
    arm.tokensPerSuccess !== null && `a success took ${count(Math.round(arm.tokensPerSuccess), "token")}`,
    uptake &&
      on.length > 0 &&
      `of ${count(uptake.trials, "trial")}, ${on.map(({ surface, used }) => `${grouped(used)} used ${surface}`).join(", ")}`,
    ...caveats,
  ];
  return `${clauses.filter(Boolean).join("; ")}.`;
}
