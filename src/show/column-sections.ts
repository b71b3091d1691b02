import type { ArmReport } from "../score/experiment/report-format.ts";
import { FIGURES, type FigureKey } from "../score/measures.ts";
import { count, grouped } from "../system/text/plural.ts";
import { loadedText } from "./experiment/helped.ts";
import { headOf } from "./experiment/report-sections.ts";
import { countsCell, decimal, spreadCell } from "./figure-cells.ts";
import { FIGURE_WORDS } from "./measures.ts";
import { NOT_AVAILABLE } from "./score-cells.ts";
import { outcomeName } from "./score-sections.ts";
import type { Section } from "./section.ts";
import { tableSection } from "./section.ts";

/** The columns of `score`, turned on their side so that the arms stand next to each other. */
export function columnsSection(arms: readonly ArmReport[]): Section[] {
  const has = (key: FigureKey): boolean => arms.some(({ columns }) => columns[key] !== null);
  const withDocs = arms.some(({ uptake }) => uptake !== null);
  const shown = FIGURES.filter(({ key }) => has(key) || (withDocs && FIGURE_WORDS[key].expected));
  const rows = shown.map(({ key }) => {
    const { title, show, orElse = key } = FIGURE_WORDS[key];
    return [title, ...arms.map(({ columns }) => spreadCell(columns[key] ?? columns[orElse], show))];
  });
  const total = (key: "iterations" | "confirmed"): number =>
    arms.reduce((sum, { causes }) => sum + (causes?.[key] ?? 0), 0);
  const hasInterval = shown.some(({ key }) =>
    arms.some(({ columns }) => (columns[key] ?? columns[FIGURE_WORDS[key].orElse ?? key])?.interval),
  );
  const notes = [
    `Each is the mean of the scored attempts${hasInterval ? ", with its 95% interval in brackets" : ""}.`,
    arms.some(({ columns }) => columns.tokens?.missing) &&
      "The mean of tokens leaves out attempts with no exact count. Those that were cut off tend to be the costliest.",
    arms.some(({ contamination }) => contamination.length > 0) &&
      "Time, tokens, fetches and errors include the contaminated attempts.",
    (has("checkedMs") || has("reviewedMs")) &&
      "Times to a check or a stop are of passes only. Compare clocks along a row, never between rows.",
    total("confirmed") < total("iterations") &&
      `Iterations and their causes are found by rule. A reviewer has confirmed ${grouped(total("confirmed"))} of ${grouped(total("iterations"))}.`,
    shown.some(({ key }) => key !== "outcomesPassed" && !has(key)) &&
      "Time, tokens, iterations and errors need a transcript that shows them.",
    withDocs &&
      !has("outcomesPassed") &&
      "No outcome has been judged. Run `pdesk review` on each trial's log.",
  ];
  return tableSection(
    "For each attempt",
    headOf("", arms),
    rows,
    notes.filter((note) => note !== false),
  );
}

export function outcomesSection(arms: readonly ArmReport[]): Section[] {
  const names = new Set(arms.flatMap(({ outcomes }) => outcomes.map(outcomeName)));
  const rows = [...names].map((name) => [
    name,
    ...arms.map(({ outcomes }) => {
      const outcome = outcomes.find((each) => outcomeName(each) === name);
      return outcome ? countsCell(outcome) : NOT_AVAILABLE;
    }),
  ]);
  return tableSection("Passes by outcome", headOf("Outcome", arms), rows);
}

export function repairsSection(arms: readonly ArmReport[]): Section[] {
  if (arms.every(({ repairs }) => repairs === null)) return [];
  return tableSection(
    "Repairs",
    headOf("", arms),
    [
      [
        "Passed first time",
        ...arms.map(({ repairs }) => (repairs ? countsCell(repairs.firstPass) : NOT_AVAILABLE)),
      ],
      ["Repair rounds", ...arms.map(({ repairs }) => spreadCell(repairs?.rounds ?? null, decimal))],
      [
        "The agent's own builds and tests",
        ...arms.map(({ repairs }) => spreadCell(repairs?.ownAttempts ?? null, decimal)),
      ],
      [
        "Correct in the end",
        ...arms.map(({ repairs }) => (repairs ? countsCell(repairs.final) : NOT_AVAILABLE)),
      ],
    ],
    arms.some(({ repairs }) => (repairs?.rounds?.max ?? 0) > 0)
      ? ["Pass rates above count an attempt's last submission, after its repairs."]
      : [],
  );
}

export function uptakeSection(arms: readonly ArmReport[]): Section[] {
  const surfaces = new Set(
    arms.flatMap(
      ({ uptake }) =>
        uptake?.surfaces.flatMap((each) => (each.offered + each.triedWhileOff > 0 ? each.surface : [])) ?? [],
    ),
  );
  const cell = ({ uptake }: ArmReport, surface: string): string => {
    if (!uptake) return NOT_AVAILABLE;
    const found = uptake.surfaces.find((each) => each.surface === surface);
    if (!found) return "off";
    const share = (some: number): string => `${grouped(some)} of ${count(uptake.trials, "attempt")}`;
    if (found.offered > 0) return loadedText(found, uptake.trials);
    return found.triedWhileOff > 0 ? `off, tried in ${share(found.triedWhileOff)}` : "off";
  };
  const rows = [...surfaces].map((surface) => [surface, ...arms.map((arm) => cell(arm, surface))]);
  return tableSection("Surface uptake", headOf("Surface", arms), rows);
}
