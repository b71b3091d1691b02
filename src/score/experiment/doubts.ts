import { partsOf } from "../../record/runs/read-runs.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { sumOf } from "../statistics/sum.ts";
import type { Judged } from "./judge.ts";
import type { Side } from "./matchup.ts";
import { unfinishedTexts } from "./progress.ts";
import { countOf, scoredOf } from "./tallies.ts";

/**
 * Clauses that must travel with a sentence about these arms, since it will be quoted alone.
 * `sides` are one arm, or the base and the candidate of each run.
 */
export function doubtsOf(sides: readonly Side[]): string[] {
  const scored = sides.flatMap(({ attempts }) => scoredOf(attempts));
  const that = (fits: (attempt: Judged) => unknown): number => scored.filter(fits).length;
  const flagged = that(({ row, status }) => status === "pass" && row.flags?.length);
  const contaminated = that((attempt) => attempt.contaminated);
  const undetermined = countOf(scored, "undetermined") - contaminated;
  const repaired = that(({ row, status }) => status === "pass" && row.repairs?.rounds);
  const tasksOf = (attempts: Side["attempts"]): Set<string> => new Set(attempts.map(({ row }) => row.task));
  const scoredTasks = sides.slice(0, 2).map(({ attempts }) => tasksOf(scoredOf(attempts)));
  const unpaired = [...tasksOf(scored)].filter(
    (task) => !scoredTasks.every((tasks) => tasks.has(task)),
  ).length;
  const doubts = [
    voidsClause(sides),
    undetermined > 0 && `${count(undetermined, "attempt is", "attempts are")} undetermined`,
    contaminated > 0 &&
      `${count(contaminated, "attempt is contaminated, and counts", "attempts are contaminated, and count")} as undetermined`,
    unpaired > 0 && `${count(unpaired, "task is", "tasks are")} left out for want of attempts in one arm`,
    repaired > 0 && `${count(repaired, "pass", "passes")} came only after repair`,
    flagged > 0 && `${count(flagged, "pass is", "passes are")} flagged`,
    ...conditionsOf(sides),
  ];
  return doubts.filter((doubt) => doubt !== false);
}

export function voidsClause(sides: readonly Side[]): string | false {
  const [inFirst = 0, inSecond = 0] = [0, 1].map((arm) =>
    sumOf(
      sides.filter((_, index) => index % 2 === arm),
      ({ attempts }) => countOf(attempts, "void"),
    ),
  );
  const [base, candidate] = sides;
  if (inFirst + inSecond === 0) return false;
  if (!base || !candidate)
    return `${count(inFirst, "more attempt was", "more attempts were")} void, and not scored`;
  return `${candidate.name} had ${count(inSecond, "void")} and ${base.name} had ${grouped(inFirst)} (voids are not scored)`;
}

/** What the trials could reach that they were meant to do without, and whether all of them were made. */
export function conditionsOf(sides: readonly Side[]): string[] {
  const runs = [...new Set(sides.map(({ run }) => run))];
  const scored = sides.flatMap(({ attempts }) => scoredOf(attempts));
  const experiments = runs.flatMap(partsOf).flatMap(({ experiment }) => experiment ?? []);
  const unconfined = experiments.filter(({ inputs }) => inputs.confinement === "none");
  const loose = scored.filter(({ row }) => row.confinement === "none").length;
  const someConfined =
    unconfined.length < experiments.length ||
    scored.some(({ row }) => row.confinement && row.confinement !== "none");
  const byHarbor = unconfined.length > 0 && unconfined.every(({ environment }) => environment.harbor);
  const clauses = [
    unconfined.length + loose > 0 &&
      (someConfined
        ? "some attempts ran unconfined"
        : `the run was unconfined${byHarbor ? " except by Harbor" : ""}`),
    experiments.some(({ inputs }) => inputs.confinement !== "none" && !inputs.allow) &&
      "the trials could reach the whole network",
    experiments.some(({ inputs }) => inputs.sharedUpstream) &&
      "the trials shared one upstream, so later ones could see earlier ones' records",
    runs.some((run) => unfinishedTexts(run).length > 0) && "the experiment is unfinished",
  ];
  return clauses.filter((clause) => clause !== false);
}
