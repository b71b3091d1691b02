import type { CompareData } from "../../score/experiment/compare.ts";
import { count } from "../../system/text/plural.ts";
import { comparedClientsSection } from "../clients.ts";
import {
  contrastsSection,
  pairedTasksSections,
  promotionSection,
  ratesSections,
} from "../experiment/comparison-sections.ts";
import { differencesSection } from "../experiment/differences.ts";
import { comparisonAsJson } from "../experiment/json.ts";
import { whoSection } from "../experiment/run-section.ts";
import { reasonText } from "../experiment/sentences.ts";
import { rangeText } from "../shares.ts";
import { Caveats, Fold, FoldOf, type Page } from "./frame.tsx";
import { gridOf } from "./listed-attempts.ts";
import { detailsPart, docsPart, gridPart } from "./parts.tsx";
import { publishable } from "./publishable.ts";
import { Sections } from "./section-block.tsx";
import { Verdict } from "./verdict.tsx";

export function comparisonPage(data: CompareData): Page {
  const result = publishable(comparisonAsJson(data));
  const { base, candidate, tasks, repeats, runs, warnings, headline, whyInconclusive, meanRate } = result;
  const sides = data.sides.map((side, at) =>
    at < 2 ? side : { ...side, name: `${side.name}, repeat ${Math.floor(at / 2)}` },
  );
  const grid = gridOf(sides);
  const why = whyInconclusive ? `, ${reasonText(whyInconclusive, result)}` : "";
  const rates = `${repeats.length > 0 ? "In the first run, " : ""}${candidate} passed ${rangeText(meanRate.candidate)} of the time, and ${base} ${rangeText(meanRate.base)}.`;
  const verdict = (
    <>
      <Verdict comparison={result} level="h3" />
      <Sections
        of={[promotionSection(result), ...publishable(differencesSection([data.comparison]))]}
        level="h3"
      />
    </>
  );
  return {
    title: `Is ${candidate} better than ${base}?`,
    about: `${count(tasks.length, "task")} in both arms, over ${count(repeats.length + 1, "run")}`,
    answers: [
      {
        question: "What is the verdict?",
        answer: `The result is ${headline}${why}. ${rates}`,
        more: "verdict",
      },
      {
        question: `Should ${candidate} be promoted?`,
        answer: result.promote
          ? "Yes."
          : `No, for the ${result.reasons.length > 1 ? "reasons" : "reason"} given below.`,
        more: "verdict",
      },
    ],
    parts: (links) => [
      { id: "verdict", name: "Verdict", title: "The verdict", content: verdict },
      ...gridPart(grid, links),
      ...docsPart(sides),
      detailsPart(
        <>
          <Caveats of={warnings} />
          <Fold title="Pass rates">
            <Sections of={[...ratesSections(result), ...pairedTasksSections(result)]} />
          </Fold>
          <FoldOf title="Time, tokens and errors" of={contrastsSection(result)} />
          <FoldOf title="How the docs were reached" of={comparedClientsSection(result)} />
          <FoldOf title="Who built, ran and judged" of={whoSection(runs)} />
        </>,
      ),
    ],
    grid,
    findings: [],
    method: "Attempts are compared only with others at the same task in the same run.",
  };
}
