import { sumOf } from "../statistics/sum.ts";
import type { Both } from "./comparison-format.ts";
import type { Judged } from "./judge.ts";
import type { Side } from "./matchup.ts";
import { partsOf, recordedArm, unfinishedIn } from "./run.ts";
import { countOf, scoredOf } from "./tallies.ts";

type CountedCode = "voids" | "undetermined" | "contaminated" | "unpaired_tasks" | "repaired" | "flagged";

/** A fact that the closing sentence must carry, since that sentence will be quoted alone. */
export type Caveat =
  | { code: CountedCode; count: number }
  | ({ code: "voids_by_arm" } & Both<{ name: string; voids: number }>)
  | { code: "unconfined" | "partly_unconfined" | "confined_by_harbor" }
  | { code: "open_network" | "shared_upstream" | "unfinished" | "other_agent" };

/** `sides` are one arm, or the base and the candidate of each run in turn. */
export function caveatsOf(sides: readonly Side[]): Caveat[] {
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
  return [
    ...agentCaveats(sides),
    ...voidCaveats(sides),
    ...counted("undetermined", undetermined),
    ...counted("contaminated", contaminated),
    ...counted("unpaired_tasks", unpaired),
    ...counted("repaired", repaired),
    ...counted("flagged", flagged),
    ...runCaveats(sides),
  ];
}

/** Across two runs of one agent each, a warning names every input that differs. */
function agentCaveats([base, candidate]: readonly Side[]): Caveat[] {
  if (!base || !candidate) return [];
  const [one, other] = [base, candidate].map(({ run, arm }) => recordedArm(run, arm)?.agent);
  const [before, after] = [
    one?.about ?? base.run.experiment?.inputs.agent,
    other?.about ?? candidate.run.experiment?.inputs.agent,
  ];
  return (one ?? other) && before && after && !Bun.deepEquals(before, after) ? [{ code: "other_agent" }] : [];
}

function counted(code: CountedCode, count: number): Caveat[] {
  return count > 0 ? [{ code, count }] : [];
}

export function voidCaveats(sides: readonly Side[]): Caveat[] {
  const [inFirst = 0, inSecond = 0] = [0, 1].map((arm) =>
    sumOf(
      sides.filter((_, index) => index % 2 === arm),
      ({ attempts }) => countOf(attempts, "void"),
    ),
  );
  const [base, candidate] = sides;
  if (inFirst + inSecond === 0) return [];
  if (!base || !candidate) return counted("voids", inFirst);
  return [
    {
      code: "voids_by_arm",
      base: { name: base.name, voids: inFirst },
      candidate: { name: candidate.name, voids: inSecond },
    },
  ];
}

/** What the trials could reach that they were meant to do without, and whether all of them were made. */
export function runCaveats(sides: readonly Side[]): Caveat[] {
  const runs = [...new Set(sides.map(({ run }) => run))];
  const scored = sides.flatMap(({ attempts }) => scoredOf(attempts));
  const experiments = runs.flatMap(partsOf).flatMap(({ experiment }) => experiment ?? []);
  const unconfined = experiments.filter(({ inputs }) => inputs.confinement === "none");
  const loose = scored.filter(({ row }) => row.confinement === "none").length;
  const someConfined =
    unconfined.length < experiments.length ||
    scored.some(({ row }) => row.confinement && row.confinement !== "none");
  const byHarbor = unconfined.length > 0 && unconfined.every(({ environment }) => environment.harbor);
  const caveats: (Caveat | false)[] = [
    unconfined.length + loose > 0 && {
      code: someConfined ? "partly_unconfined" : byHarbor ? "confined_by_harbor" : "unconfined",
    },
    experiments.some(({ inputs }) => inputs.confinement !== "none" && !inputs.allow) && {
      code: "open_network",
    },
    experiments.some(({ inputs }) => inputs.sharedUpstream) && { code: "shared_upstream" },
    runs.some((run) => unfinishedIn(run).length > 0) && { code: "unfinished" },
  ];
  return caveats.filter((caveat) => caveat !== false);
}
