import type { ArmReport, Hint, Remark, ReportResult } from "../../score/experiment/report-format.ts";
import { shellWord } from "../../system/shell/word.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { oneLine, shortened } from "../../system/text/short-text.ts";
import { orNotAvailable, rateCell, tallyCell } from "../figure-cells.ts";
import { masked } from "../masked.ts";
import { NOT_AVAILABLE } from "../score-cells.ts";
import type { Section } from "../section.ts";
import { listSection, tableSection } from "../section.ts";
import type { Cell } from "../table.ts";
import { totalText } from "./run-section.ts";
import { perSuccessText } from "./sentences.ts";

const EVERY_K_UP_TO = 10;
const LONGEST_QUOTE = 300;

const REMARK_TITLES = [
  ["Voids", "voidReasons"],
  ["Undetermined", "undeterminedReasons"],
  ["Flags", "flags"],
  ["Contamination", "contamination"],
] as const;

export function headOf(first: string, arms: readonly ArmReport[]): string[] {
  return [first, ...arms.map(({ name }) => name)];
}

export function gridSections({ grids = [], arms }: Pick<ReportResult, "grids" | "arms">): Section[] {
  return grids.flatMap((grid) => {
    const cellOf = (row: string, agent: string): Cell => {
      const cell = grid.cells.find((each) => each.arm === row && each.agent === agent);
      const arm = arms.find(({ name }) => name === cell?.name);
      if (!cell || !arm || arm.scored === 0) return NOT_AVAILABLE;
      return [`${tallyCell(arm)} passed`, cell.headline, totalText(cell.total)].filter(
        (line) => line !== null,
      );
    };
    return tableSection(
      grids.length > 1 ? `Arms by agent in ${grid.path}` : "Arms by agent",
      ["", ...grid.agents],
      grid.arms.map((row) => [row, ...grid.agents.map((agent) => cellOf(row, agent))]),
      grid.arms.length > 1
        ? [
            `Each verdict is against ${grid.arms[0]} with the same agent, and allows for the tests of every agent. The agents are not tested against each other.`,
          ]
        : ["The agents are not tested against each other. `pdesk compare` does that."],
    );
  });
}

export function reliabilitySection(arms: readonly ArmReport[]): Section[] {
  const k = arms[0]?.k ?? 1;
  const row = (title: string, cell: (arm: ArmReport) => Cell, shown = true): Cell[][] =>
    shown ? [[title, ...arms.map(cell)]] : [];
  const ifAny = (title: string, amount: (arm: ArmReport) => number): Cell[][] =>
    row(
      title,
      (arm) => grouped(amount(arm)),
      arms.some((arm) => amount(arm) > 0),
    );
  const isContaminated = arms.some((arm) => contaminatedIn(arm) > 0);
  const claimed = arms.some(({ claims }) => claims > 0);
  const attemptsIn = (remarks: ArmReport["flags"]): number =>
    new Set(remarks.flatMap(({ attempts }) => attempts)).size;
  const hasPassHatK = k > 1 && arms.some(({ passes, undetermined }) => passes + undetermined > 0);
  const isCounted = arms.some(({ spending }) => spending.tokens !== null);
  const toReview = firstToReview(arms);
  const rows = [
    ...row(`pass^${k}`, (arm) => rateCell(arm.passHatKRange[k]), hasPassHatK),
    ...row("Mean rate (pass^1)", (arm) => rateCell(arm.passHatKRange[1])),
    ...row("95% interval of the mean", (arm) => rateCell(arm.rateInterval)),
    ...row("Attempts passed", tallyCell),
    ...ifAny("Undetermined", (arm) => arm.undetermined - contaminatedIn(arm)),
    ...row(
      "Contaminated",
      (arm) =>
        contaminatedIn(arm) > 0
          ? `${grouped(contaminatedIn(arm))} (${grouped(arm.contaminated.pass)} judged a pass)`
          : "0",
      isContaminated,
    ),
    ...row("Void, not scored", ({ voids }) => grouped(voids)),
    ...ifAny("Out of time", ({ timedOut }) => timedOut),
    ...ifAny("Decided by review", ({ reviewed }) => reviewed),
    ...row("Attempts with a claim", ({ claims }) => grouped(claims), claimed),
    ...row("False positives", ({ falsePositives }) => orNotAvailable(falsePositives), claimed),
    ...row("False negatives", ({ falseNegatives }) => orNotAvailable(falseNegatives), claimed),
    ...ifAny("Flagged", ({ flags }) => attemptsIn(flags)),
    ...row("Tokens per success", ({ spending }) => perSuccessText(spending) ?? NOT_AVAILABLE),
  ];
  const notes = [
    ...(hasPassHatK
      ? [
          `pass^${k} estimates the chance that ${k} attempts at a task all pass. From ${k} attempts, one failure makes it 0 for that task.`,
        ]
      : []),
    ...leftOutNotes(arms, k),
    ...(arms.some(({ undetermined }) => undetermined > 0)
      ? ["A range runs from every undetermined attempt failing to every one passing."]
      : []),
    ...(toReview
      ? [`A review decides an undetermined attempt, as in \`pdesk review ${shellWord(toReview)}\`.`]
      : []),
    ...(arms.some(({ falsePositives, falseNegatives }) => falsePositives || falseNegatives)
      ? [
          "A false positive is a failed attempt that the agent called done, and a false negative a pass that it called failed.",
        ]
      : []),
    ...(isContaminated
      ? [
          "A contaminated attempt saw what could have given the answer away, so it counts as undetermined and blames no page. No review changes that.",
        ]
      : []),
    ...arms.flatMap(({ name, whyNoTokensPerSuccess: why, scored }) =>
      why && scored > 0 && isCounted ? `${name} has no exact tokens per success: ${why}.` : [],
    ),
    ...(isCounted ? [] : ["No attempt has a count of its tokens."]),
  ];
  return tableSection("Reliability", headOf("", arms), rows, notes);
}

/** The log of an undetermined attempt. One with no log is named `task #attempt`, and cannot be reviewed. */
export function firstToReview(
  arms: readonly { undeterminedReasons: readonly Pick<Remark, "attempts">[] }[],
): string | undefined {
  return arms
    .flatMap(({ undeterminedReasons }) => undeterminedReasons.flatMap(({ attempts }) => attempts))
    .find((name) => !/ #\d+$/.test(name));
}

function contaminatedIn({ contaminated: { pass, fail, undetermined } }: ArmReport): number {
  return pass + fail + undetermined;
}

function leftOutNotes(arms: readonly ArmReport[], k: number): string[] {
  return arms.flatMap(({ name, leftOut }) => {
    const short = leftOut.filter(({ scored }) => scored < k).map(({ task, scored }) => `${task} (${scored})`);
    return short.length > 0
      ? `Left out of pass^${k} in ${name}, with fewer scored attempts: ${nameList(short)}.`
      : [];
  });
}

/** Every k up to ten, then round numbers, the headline's and the last. */
export function shownKs(arms: readonly ArmReport[]): number[] {
  const most = Math.max(0, ...arms.map(({ passHatK }) => Object.keys(passHatK).length));
  return Array.from({ length: most }, (_, index) => index + 1).filter(
    (k) => k <= EVERY_K_UP_TO || /^[125]0+$/.test(String(k)) || k === most || k === arms[0]?.k,
  );
}

export function passHatKSection(arms: readonly ArmReport[]): Section[] {
  const ks = shownKs(arms);
  const cell = ({ passHatKRange, tasks }: ArmReport, k: number): string => {
    const counted = tasks.filter(({ scored }) => scored >= k).length;
    const part =
      counted > 0 && counted < tasks.length ? ` (${grouped(counted)} of ${grouped(tasks.length)} tasks)` : "";
    return rateCell(passHatKRange[k]) + part;
  };
  const notes = arms.flatMap(({ name, leftOut }) =>
    leftOut.length > 0
      ? `In ${name}, each of these is left out above its number of scored attempts: ${nameList(leftOut.map(({ task, scored }) => `${task} (${scored})`))}.`
      : [],
  );
  const rows = ks.map((k) => [`pass^${k}`, ...arms.map((arm) => cell(arm, k))]);
  // Where each arm always passed or always failed, every row would be the first again.
  const varies = arms.some((arm) => new Set(ks.map((k) => cell(arm, k))).size > 1);
  return varies ? tableSection("pass^k", headOf("", arms), rows, notes) : [];
}

/** These quote an agent or a check, so they are masked, and only then shortened. */
function excerpt(text: string): string {
  return shortened(oneLine(masked(text)), LONGEST_QUOTE);
}

export function remarkSections(arms: readonly ArmReport[]): Section[] {
  return REMARK_TITLES.flatMap(([title, key]) =>
    listSection(
      title,
      arms.flatMap((arm) =>
        arm[key].map(({ text, attempts }) => [
          `${arm.name}, ${count(attempts.length, "time")}: ${excerpt(text)}`,
          nameList([...new Set(attempts)], 5),
        ]),
      ),
    ),
  );
}

export function hintSections(hints: readonly Hint[]): Section[] {
  const where = ({ task, arm, attempts, of }: Hint): string => `${task} in ${arm} (${attempts} of ${of})`;
  const commonest = hints.toSorted((a, b) => b.attempts / b.of - a.attempts / a.of);
  const { checks = [], patterns = [] } = Object.groupBy(commonest, ({ kind }) =>
    kind === "check" ? "checks" : "patterns",
  );
  return [
    ...listSection(
      "Checks that failed",
      Array.from(
        Map.groupBy(checks, ({ task, arm }) => `${task} in ${arm}`),
        ([name, own]) => [
          name,
          ...own.map(({ text, attempts, of }) => `${attempts} of ${of}: ${excerpt(text)}`),
        ],
      ),
    ),
    ...listSection(
      "Reading the failures",
      Array.from(
        Map.groupBy(patterns, ({ text }) => text),
        ([text, own]) => [text, nameList(own.map(where))],
      ),
    ),
  ];
}
