import type { ArmReport, WithoutDocs } from "../../record/formats/report.ts";
import { shareText } from "../../record/formats/shares.ts";
import { partsOf } from "../../record/runs/read-runs.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { chanceOf } from "../statistics/chance.ts";
import { isSignificant } from "../statistics/level.ts";
import { conditionsOf, voidsClause } from "./doubts.ts";
import type { Side } from "./matchup.ts";

const OPENINGS: Record<WithoutDocs["testsDocs"], string> = {
  no: "On these attempts the task does not test the docs",
  partly: "The task can be done without the docs",
  yes: "On these attempts the task was done only with the docs",
  unknown: "Whether the task tests the docs is not known",
};

/** For each arm of one run that serves no docs, beside arms that do. */
export function withoutDocs(arms: readonly (ArmReport & { side: Side })[]): WithoutDocs[] {
  const judged = arms.filter(({ scored, mode }) => scored > 0 && mode !== null);
  const withDocs = judged.filter(({ mode }) => mode !== "none");
  const [best] = withDocs.toSorted((a, b) => least(b) - least(a) || most(b) - most(a));
  if (!best) return [];
  const bestPossible = Math.max(...withDocs.map(most));
  return judged
    .filter(({ mode }) => mode === "none")
    .map((bare) => {
      const testsDocs = verdictOn(bare, best, bestPossible);
      const free = bare.outcomes.filter(({ pass }) => pass === bare.scored);
      const figures = `${tally(bare)} with no docs, against ${tally(best)} in ${best.name}`;
      const clauses = [
        // A task that mostly fails either way may well need better docs.
        `${testsDocs === "no" && least(bare) <= 0.5 ? "On these attempts the agent did no better with the docs" : OPENINGS[testsDocs]}: ${figures}`,
        testsDocs === "yes" && mayBeChance(bare, best) && "chance could explain that",
        free.length > 0 &&
          testsDocs !== "no" &&
          `every attempt with no docs passed ${nameList(free.map(({ title }) => `"${title}"`))}`,
        testsDocs !== "no" &&
          bare.fails > 0 &&
          wasSentToDocs(bare.side) &&
          "the agent was not told that there were no docs, so it may have given up looking for them",
        voidsClause([best.side, bare.side]),
        ...conditionsOf([best.side, bare.side]),
      ];
      const sentence = `${clauses.filter(Boolean).join("; ")}.`;
      return { arm: bare.name, against: best.name, testsDocs, outcomes: free.map(({ id }) => id), sentence };
    });
}

/** As in results that were stored before the prompt was reworded for such an arm. */
function wasSentToDocs({ run, arm }: Side): boolean {
  const recorded = partsOf(run).flatMap(({ experiment }) => experiment?.inputs.arms ?? []);
  return recorded.some(({ name, noDocsPrompt }) => name.normalize() === arm && noDocsPrompt === undefined);
}

/** It must hold however the undetermined attempts fall, and if the voids that only the bare arm had were failures. */
function verdictOn(bare: ArmReport, best: ArmReport, bestPossible: number): WithoutDocs["testsDocs"] {
  const atWorst = bare.passes / (bare.scored + Math.max(0, bare.voids - best.voids));
  if (bare.passes > 0) return atWorst >= bestPossible ? "no" : "partly";
  return bare.undetermined === 0 && best.passes > 0 ? "yes" : "unknown";
}

function mayBeChance(base: ArmReport, candidate: ArmReport): boolean {
  return !isSignificant(chanceOf([{ base, candidate }]).pValue.high);
}

const least = ({ passes, scored }: ArmReport): number => passes / scored;
const most = ({ passes, undetermined, scored }: ArmReport): number => (passes + undetermined) / scored;

function tally({ passes, undetermined, contaminated, scored }: ArmReport): string {
  const tainted = contaminated.pass + contaminated.fail + contaminated.undetermined;
  const open = [
    undetermined > tainted && `${grouped(undetermined - tainted)} undetermined`,
    tainted > 0 && `${grouped(tainted)} contaminated`,
  ].filter(Boolean);
  return `${shareText(passes, undetermined, count(scored, "attempt"))} passed${open.length > 0 ? ` (${open.join(", ")})` : ""}`;
}
