import { STARTER_TESTS } from "../../record/formats/check.ts";
import { chanceOf } from "../statistics/chance.ts";
import { isSignificant } from "../statistics/level.ts";
import type { ArmData } from "./arm-report.ts";
import { type Caveat, runCaveats, voidCaveats } from "./caveats.ts";
import type { Side } from "./matchup.ts";
import type { WithoutDocs } from "./report-format.ts";
import { partsOf } from "./run.ts";

/** What an arm with no docs says of the task. */
export interface WithoutDocsData {
  bare: ArmData;
  /** The arm with docs that passed most often. */
  best: ArmData;
  testsDocs: WithoutDocs["testsDocs"];
  /** The outcomes that every attempt with no docs passed. */
  alwaysPassed: ArmData["outcomes"];
  /** The docs did not help, and the task failed as often as not. It may well need better docs. */
  failsEitherWay: boolean;
  mayBeChance: boolean;
  /** The agent failed without having been told that there were no docs. */
  mayHaveGivenUp: boolean;
  caveats: Caveat[];
}

/** For each arm of one run that serves no docs, beside arms that do. */
export function withoutDocs(arms: readonly (ArmData & { side: Side })[]): WithoutDocsData[] {
  const judged = arms.filter(({ scored, mode }) => scored > 0 && mode !== null);
  const withDocs = judged.filter(({ mode }) => mode !== "none");
  const [best] = withDocs.toSorted((a, b) => least(b) - least(a) || most(b) - most(a));
  if (!best) return [];
  const bestPossible = Math.max(...withDocs.map(most));
  return judged
    .filter(({ mode }) => mode === "none")
    .map((bare) => {
      const testsDocs = verdictOn(bare, best, bestPossible);
      return {
        ...{ bare, best, testsDocs },
        alwaysPassed: bare.outcomes.filter(
          ({ title, fail, undetermined }) => fail + undetermined === 0 && title !== STARTER_TESTS,
        ),
        failsEitherWay: testsDocs === "no" && least(bare) <= 0.5,
        mayBeChance: testsDocs === "yes" && mayBeChance(bare, best),
        mayHaveGivenUp: testsDocs !== "no" && bare.fails > 0 && wasSentToDocs(bare.side),
        caveats: [...voidCaveats([best.side, bare.side]), ...runCaveats([best.side, bare.side])],
      };
    });
}

/** Whether its prompt still pointed to docs, as it did in 0.1.0 even for an arm with none. */
function wasSentToDocs({ run, arm }: Side): boolean {
  const recorded = partsOf(run).flatMap(({ experiment }) =>
    experiment?.inputs.suite ? [] : (experiment?.inputs.arms ?? []),
  );
  return recorded.some(({ name, noDocsPrompt }) => name.normalize() === arm && noDocsPrompt === undefined);
}

/** It must hold however the undetermined attempts fall, and if the voids that only the bare arm had were failures. */
function verdictOn(bare: ArmData, best: ArmData, bestPossible: number): WithoutDocs["testsDocs"] {
  const atWorst = bare.passes / (bare.scored + Math.max(0, bare.voids - best.voids));
  if (bare.passes > 0) return atWorst >= bestPossible ? "no" : "partly";
  return bare.undetermined === 0 && best.passes > 0 ? "yes" : "unknown";
}

function mayBeChance(base: ArmData, candidate: ArmData): boolean {
  const others = new Map(candidate.tasks.map((task) => [task.task, task]));
  const pairs = base.tasks.flatMap((task) => {
    const other = others.get(task.task);
    return other && other.scored > 0 && task.scored > 0 ? { base: task, candidate: other } : [];
  });
  return pairs.length === 0 || !isSignificant(chanceOf(pairs).pValue.high);
}

const least = ({ passes, scored }: ArmData): number => passes / scored;
const most = ({ passes, undetermined, scored }: ArmData): number => (passes + undetermined) / scored;
