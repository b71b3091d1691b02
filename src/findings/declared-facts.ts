import type { CheckResult } from "../record/formats/audit.ts";
import type { Carrier, Fact } from "../record/formats/coverage.ts";
import type { DocsText } from "../record/formats/docs-text.ts";
import type { Finding } from "../record/formats/finding.ts";
import { coverageOf } from "../serve/docs/coverage.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { checkResult, type Judged } from "./check-result.ts";
import { lackingFact } from "./place.ts";

/** The `facts` of a scenario that their pages lack. */
export function missingFacts(
  scenario: LoadedScenario,
  texts: readonly DocsText[],
): CheckResult<"unknown_page"> {
  const ofAllTasks = scenario.tasks.flatMap((task) => task.outcomes);
  const declared = [...ofAllTasks, ...scenario.errors].flatMap(({ facts }) => facts).length;
  if (declared === 0) return checkResult([]);
  const { outcomes, errors } = coverageOf(scenario, { id: undefined, outcomes: ofAllTasks });
  const { gaps } = scenario.corpus.conversionReport();

  const judge = ({ path, source }: Carrier, { text: fact, surfaces, instead: similar }: Fact): Finding[] => {
    if (surfaces?.some((surface) => surface !== "openapi")) return [];
    const shown = texts.filter(({ pages }) => pages.includes(path));
    // The fact may be in a part of the page that only its generator can write.
    const isPartial =
      !scenario.strict && gaps.some((gap) => gap.kind === "component" && gap.source === source);
    return [
      {
        ...lackingFact({ path, source }, shown, { text: fact, instead: similar }),
        status: isPartial ? "lead" : "confirmed",
        evidence: [{ by: "fact", fact, similar }],
      },
    ];
  };
  const judged: Judged<"unknown_page">[] = [...outcomes, ...errors]
    .flatMap(({ pages }) => pages)
    .flatMap((page) => page.facts.map((fact) => judge(page, fact)));
  return checkResult([
    ...judged,
    ...Array.from({ length: declared - judged.length }, () => "unknown_page" as const),
  ]);
}
