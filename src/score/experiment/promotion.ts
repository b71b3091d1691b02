import type { Comparison, RunVerdict } from "../../record/formats/comparison.ts";
import { pText } from "../../record/formats/shares.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { ROUNDING } from "../statistics/level.ts";

const MOST_COST_RISE = 0.2;

type Condition = [met: boolean, text: string];

/** `unfinished` has a sentence for each run that is: stopping when the figures look good makes a p-value too small. */
export function promotionOf(
  first: RunVerdict,
  repeats: readonly RunVerdict[],
  test: Pick<Comparison, "pValue" | "significant" | "favours" | "headline">,
  unfinished: readonly string[],
): Pick<Comparison, "promote" | "reasons"> {
  const conditions: Condition[] = [
    ...conditionsOf(first),
    ...repeats.flatMap((repeat, index) => {
      const name = repeats.length > 1 ? `Repeat ${index + 1}` : "Repeat";
      return [...conditionsOf(repeat), ...coverage(first, repeat)].map(
        ([met, text]): Condition => [met, `${name}: ${text}`],
      );
    }),
    significance(test, repeats.length > 0),
    ...unfinished.map((text): Condition => [false, text]),
  ];
  if (repeats.length === 0)
    conditions.push([
      false,
      "There is no repeat run. Run the experiment again into a new folder, and pass that with --repeat.",
    ]);
  if (test.headline !== "improved" && conditions.every(([met]) => met))
    conditions.push([false, `The headline is ${test.headline}, not improved.`]);
  const unmet = conditions.filter(([met]) => !met);
  return {
    promote: unmet.length === 0,
    reasons: (unmet.length > 0 ? unmet : conditions).map(([, text]) => text),
  };
}

function conditionsOf(run: RunVerdict): Condition[] {
  const { verdict, lostReliability: lost, mayHaveLostReliability: atRisk, onlyIn, voids } = run;
  const unpaired = [...onlyIn.base, ...onlyIn.candidate];
  const conditions: (Condition | false)[] = [
    verdict === "improved"
      ? [true, "At face value the verdict is improved."]
      : [
          false,
          verdict
            ? `At face value the verdict is ${verdict}, not improved.`
            : "The verdict depends on undetermined attempts.",
        ],
    lost.length > 0 && [false, `At face value reliability was lost on ${nameList(lost)}.`],
    atRisk.length > 0 && [false, `Undetermined attempts may have lost reliability on ${nameList(atRisk)}.`],
    lost.length + atRisk.length === 0 && [true, "No task lost reliability."],
    cost(run),
    voids.base !== voids.candidate && [
      false,
      `The candidate had ${count(voids.candidate, "void")} and the base ${grouped(voids.base)}. Leaving out more of one arm's attempts may flatter it.`,
    ],
    unpaired.length > 0 && [false, `Only one arm has scored attempts at ${nameList(unpaired)}.`],
  ];
  return conditions.filter((condition) => condition !== false);
}

function cost({ tokensPerSuccess: { base, candidate } }: RunVerdict): Condition {
  if (base === null || candidate === null) {
    const arms = base !== null ? "the candidate" : candidate !== null ? "the base" : "either arm";
    return [
      false,
      `Tokens per success is not known for ${arms}: it needs every attempt decided and counted, and one pass.`,
    ];
  }
  if (candidate <= base) return [true, "Tokens per success did not rise."];
  if (base === 0) return [false, "Tokens per success rose from 0, which is more than 20%."];
  const rise = candidate / base - 1;
  const met = rise <= MOST_COST_RISE + ROUNDING;
  // Rounded up, so that a rise just over the limit never reads as 20%.
  const shown = Math.ceil(1000 * rise - 1e-7) / 10;
  return [met, `Tokens per success rose by ${shown}%, which is ${met ? "within" : "more than"} 20%.`];
}

function coverage(first: RunVerdict, repeat: RunVerdict): Condition[] {
  const repeated = new Set(repeat.tasks.map(({ task }) => task));
  const skipped = first.tasks.map(({ task }) => task).filter((task) => !repeated.has(task));
  return skipped.length > 0 ? [[false, `It leaves out ${nameList(skipped)}.`]] : [];
}

function significance(
  { pValue, significant, favours }: Pick<Comparison, "pValue" | "significant" | "favours">,
  repeated: boolean,
): Condition {
  const subject = repeated ? "The runs together are" : "The difference is";
  if (!significant) return [false, `${subject} not significant (${pText(pValue)}).`];
  return favours === "candidate"
    ? [true, `${subject} significant (${pText(pValue)}).`]
    : [false, `${subject} significant in favour of the base (${pText(pValue)}).`];
}
