import { pointOf } from "../../record/formats/figures.ts";
import type { Comparison, RunVerdict } from "../../score/experiment/comparison-format.ts";
import { CONTRASTS } from "../../score/measures.ts";
import { isSignificant } from "../../score/statistics/level.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { rateCell, tallyCell } from "../figure-cells.ts";
import { FIGURE_WORDS } from "../measures.ts";
import { NOT_AVAILABLE } from "../score-cells.ts";
import type { Section } from "../section.ts";
import { tableSection } from "../section.ts";
import { changeText, pointsIntervalText, pointsText, pText, rangeText } from "../shares.ts";
import { perSuccessText } from "./sentences.ts";

function verdictText({ verdict, verdictRange }: RunVerdict): string {
  return verdict ?? `from ${verdictRange.worst} to ${verdictRange.best}, as undetermined attempts fall`;
}

function lossesOf({ tasks, lostReliability: lost, mayHaveLostReliability: atRisk }: RunVerdict): string[] {
  if (tasks.length === 1) return [];
  return [
    ...(lost.length > 0 ? [`reliability fell on ${nameList(lost, 20)}`] : []),
    ...(atRisk.length > 0 ? [`reliability may have fallen on ${nameList(atRisk, 20)}`] : []),
  ];
}

function testText(pValue: number, more = ""): string {
  return `${pText(pValue)}${more}, ${isSignificant(pValue) ? "significant" : "not significant"}`;
}

/** What stands below the headline. */
export function verdictLines(comparison: Comparison): string[] {
  const { pValue, pValueRange, repeats, significant, rateDifference, armsTested, adjustedPValue } =
    comparison;
  const lowest =
    pText(pValueRange.low) === pText(pValue)
      ? ""
      : ` (${pText(pValueRange.low)} if the attempts in doubt all favoured a difference)`;
  const together = repeats.length > 0 ? `, over ${repeats.length + 1} runs` : "";
  const { estimate, interval } = rateDifference;
  const several =
    armsTested > 1 && significant
      ? `; allowing for ${armsTested} arms tested, ${testText(adjustedPValue)}`
      : "";
  const faceValue = (run: RunVerdict): string =>
    `At face value, with no allowance for chance: ${[verdictText(run), ...lossesOf(run)].join("; ")}`;
  return [
    `Difference in pass rate${together}: ${rangeText(estimate, pointsText)} points, with a 95% interval of ${pointsIntervalText(interval)}`,
    `Exact test${together}: ${testText(pValue, lowest)}${several}`,
    faceValue(comparison),
    ...repeats.map((repeat, index) => `Repeat ${index + 1}. ${faceValue(repeat)}`),
  ];
}

export function ratesSections(comparison: Comparison): Section[] {
  return runsOf(comparison).flatMap(([suffix, run]) => {
    const row = <Figure>(
      title: string,
      { base, candidate }: { base: Figure; candidate: Figure },
      show: (figure: Figure) => string,
    ): string[] => [title, show(base), show(candidate)];
    const rows = [
      ...(run.k > 1 ? [row(`pass^${run.k}`, run.passHatK, rateCell)] : []),
      row("Mean rate (pass^1)", run.meanRate, rateCell),
      row("Scored", run.scored, grouped),
      ...(run.undetermined.base + run.undetermined.candidate > 0
        ? [row("Undetermined or contaminated", run.undetermined, grouped)]
        : []),
      row("Void, not scored", run.voids, grouped),
      row("Tokens per success", run.spending, (spent) => perSuccessText(spent) ?? NOT_AVAILABLE),
    ];
    const notes =
      run.leftOut.length > 0
        ? [
            `Left out of pass^${run.k} in both arms, with fewer scored attempts in one: ${nameList(run.leftOut)}.`,
          ]
        : [];
    return tableSection(`Rates${suffix}`, ["", comparison.base, comparison.candidate], rows, notes);
  });
}

export function pairedTasksSections(comparison: Comparison): Section[] {
  return runsOf(comparison).flatMap(([suffix, { tasks, lostReliability, mayHaveLostReliability }]) => {
    const [lost, atRisk] = [new Set(lostReliability), new Set(mayHaveLostReliability)];
    const mark = (task: string): string => (lost.has(task) ? "lost" : atRisk.has(task) ? "may be lost" : "");
    const rows = tasks
      .toSorted((a, b) => Number(mark(b.task) !== "") - Number(mark(a.task) !== ""))
      .map(({ task, base, candidate }) => [task, tallyCell(base), tallyCell(candidate), mark(task)]);
    const head = [
      "Task",
      comparison.base,
      comparison.candidate,
      lost.size + atRisk.size > 0 ? "Reliability" : "",
    ];
    return tasks.length > 1 ? tableSection(`Passes by task${suffix}`, head, rows) : [];
  });
}

function runsOf(comparison: Comparison): [suffix: string, run: RunVerdict][] {
  return [
    ["", comparison],
    ...comparison.repeats.map((run, index): [string, RunVerdict] => [`, repeat ${index + 1}`, run]),
  ];
}

const signed = (difference: number): string => `${difference > 0 ? "+" : ""}${Number(difference.toFixed(2))}`;

export function contrastsSection(comparison: Comparison): Section[] {
  const { base, candidate } = comparison;
  const found = CONTRASTS.flatMap(({ key, contrast: rule }) => {
    const { title, contrastTitle = title } = FIGURE_WORDS[key];
    const contrast = comparison[rule.key];
    // A figure that was the same in every attempt compares nothing.
    const none = rule.by === "ratio" ? 1 : 0;
    const isFlat =
      contrast && !contrast.interval && contrast.pValue === 1 && pointOf(contrast.estimate) === none;
    return contrast && !isFlat ? { ...contrast, title: contrastTitle, by: rule.by } : [];
  });
  const rows = found.map(({ title, by, estimate, interval, pValue, n, missing }) => {
    const show = by === "ratio" ? changeText : signed;
    return [
      title,
      rangeText(estimate, show),
      interval ? rangeText(interval, show) : NOT_AVAILABLE,
      pText(pValue),
      missing > 0 ? `${grouped(n)} of ${count(n + missing, "attempt")}` : count(n, "attempt"),
    ];
  });
  const notes = [
    found.some(({ by }) => by === "ratio") &&
      "A typical attempt is a geometric mean, in which a runaway attempt counts for little. Tokens per success counts it in full.",
    found.some(({ missing }) => missing > 0) &&
      "An attempt with no exact figure is counted at both ends of what its task's attempts took or could pass.",
    found.some(({ interval }) => !interval) &&
      "There is no interval where attempts are too few or do not vary.",
  ].filter((note) => note !== false);
  return tableSection(
    `A typical attempt in ${candidate}, against ${base}`,
    ["", "Change", "95% interval", "Permutation test", "Exact figures"],
    rows,
    notes,
  );
}

export function rerunSection({ rerun }: Comparison): Section[] {
  return rerun.length > 0 ? [{ title: "To run again what fell at face value", notes: rerun }] : [];
}

export function promotionSection({ promote, reasons }: Comparison): Section {
  return { title: promote ? "Promote" : "Do not promote", items: reasons.map((reason) => [reason]) };
}
