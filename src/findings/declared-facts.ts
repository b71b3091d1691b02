import type { CheckResult, UncheckedReasons } from "../record/formats/audit.ts";
import type { Carrier, Fact } from "../record/formats/coverage.ts";
import type { DocsText } from "../record/formats/docs-text.ts";
import { coverageOf } from "../serve/docs/coverage.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { type CheckedItem, checkResult } from "./check-result.ts";
import { lackingFact } from "./place.ts";

type Unchecked = UncheckedReasons["facts"];

/** The `facts` of a scenario that their pages lack. */
export function missingFacts(scenario: LoadedScenario, texts: readonly DocsText[]): CheckResult<Unchecked> {
  const ofAllTasks = scenario.tasks.flatMap((task) => task.outcomes);
  const declared = [...ofAllTasks, ...scenario.errors].flatMap(({ facts }) => facts).length;
  if (declared === 0) return checkResult([]);
  const { outcomes, errors } = coverageOf(scenario, { id: undefined, outcomes: ofAllTasks });

  const judge = (
    { path, source }: Carrier,
    { text: fact, surfaces, instead: similar }: Fact,
  ): CheckedItem<Unchecked> => {
    if (surfaces?.some((surface) => surface !== "openapi")) return [];
    if (surfaces === null && !similar) return "partial_page";
    const shown = texts.filter(({ pages }) => pages.includes(path));
    return [
      {
        ...lackingFact({ path, source }, shown, { text: fact, instead: similar }),
        status: surfaces === null ? "lead" : "confirmed",
        evidence: [{ by: "fact", fact, similar }],
      },
    ];
  };
  const judged: CheckedItem<Unchecked>[] = [...outcomes, ...errors]
    .flatMap(({ pages }) => pages)
    .flatMap((page) => page.facts.map((fact) => judge(page, fact)));
  return checkResult([
    ...judged,
    ...Array.from({ length: declared - judged.length }, () => "unknown_page" as const),
  ]);
}
