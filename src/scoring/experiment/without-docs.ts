import { nameList } from "../../formats/name-list.ts";
import { count, grouped } from "../../formats/plural.ts";
import type { ArmReport, WithoutDocs } from "../../formats/report.ts";
import { shareText } from "../../formats/shares.ts";
import { chanceOf } from "../statistics/chance.ts";
import { isSignificant } from "../statistics/level.ts";

const OPENINGS: Record<WithoutDocs["testsDocs"], string> = {
  no: "On these attempts the task does not test the docs",
  partly: "The task can be done without the docs",
  yes: "On these attempts the task was done only with the docs",
  unknown: "Whether the task tests the docs is not known",
};

/** For each arm of one run that serves no docs, beside arms that do. `conditions` say what else its trials could reach. */
export function withoutDocs(arms: readonly ArmReport[], conditions: readonly string[]): WithoutDocs[] {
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
        ...(bare.passes > 0 ? conditions : []),
      ];
      const sentence = `${clauses.filter(Boolean).join("; ")}.`;
      return { arm: bare.name, against: best.name, testsDocs, outcomes: free.map(({ id }) => id), sentence };
    });
}

/** It must hold however the undetermined attempts fall. */
function verdictOn(bare: ArmReport, best: ArmReport, bestPossible: number): WithoutDocs["testsDocs"] {
  if (bare.passes > 0) return least(bare) >= bestPossible ? "no" : "partly";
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
