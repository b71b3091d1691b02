import { leftNoApp } from "../../../record/formats/attempt.ts";
import type { ArmData } from "../../../score/experiment/arm-report.ts";
import type { Caveat } from "../../../score/experiment/caveats.ts";
import { type ArmOverview, armOverview, type FirstFailure } from "../../../score/experiment/overview.ts";
import type { ReportData } from "../../../score/experiment/report.ts";
import { sumOf } from "../../../score/statistics/sum.ts";
import { andList } from "../../../system/text/name-list.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import { agentName } from "./subject.ts";
import { brief, ifRoom, needed, type Sentence } from "./word-limit.ts";

/** With fewer passes than this, the interval of a perfect record still takes in one failure in three. */
const FEW = 10;
/** An agent that gives up sooner than this has hardly had an answer from its model. */
const AT_ONCE_MS = 10_000;

export type KnownArm = ArmData & ArmOverview;

export function knownArms({ arms, sides }: ReportData): KnownArm[] {
  return arms.flatMap((arm, at) => (sides[at] ? { ...arm, ...armOverview(sides[at]) } : []));
}

/** Whether it goes without the docs, or some of them, on purpose. */
function isDeprived({ mode, inputs }: KnownArm): boolean {
  return mode === "none" || (inputs?.withheld?.length ?? 0) > 0;
}

/** The arms that say whether agents can do it: those with all the docs, or else those with the most. */
export function armsThatCount(all: readonly KnownArm[]): KnownArm[] {
  const choices = [all.filter((arm) => !isDeprived(arm)), all.filter(({ mode }) => mode !== "none")];
  return choices.find(({ length }) => length > 0) ?? [...all];
}

export function canDoAnswer(report: ReportData): Sentence[] {
  const all = knownArms(report);
  const arms = armsThatCount(all);
  const bare = all.filter((arm) => arm.mode === "none" && !arms.includes(arm) && arm.scored > 0);
  const [voids, scored] = [total(all, "voids"), total(arms, "scored")];
  return [
    needed(verdictText(arms, whichAttempts(all, arms))),
    ...undecided(arms),
    ...(neverStarted(report)
      ? [
          needed(
            "The agent seems never to have started: it ended within seconds and left no app.",
            "The agent seems never to have started.",
          ),
        ]
      : whatFailed(arms)),
    needed(
      total(bare, "passes") > total(bare, "scored") / 2 &&
        `Without docs, ${passedText(bare)}, so the task may not test the docs.`,
      bare.length > 0 && `Without docs, ${passedText(bare)}.`,
    ),
    needed(
      voids > 0 &&
        `${count(voids, scored > 0 ? "other attempt" : "attempt")} hit an outside fault, and ${voids > 1 ? "do" : "does"} not count.`,
      voids > 0 && `Outside faults spoiled ${grouped(voids)}${scored > 0 ? " more" : ""}.`,
    ),
    ...doubts(all, arms),
    ifRoom(7, byAgent(arms)),
    ifRoom(4, hardestTask(arms)),
  ];
}

/** Every attempt ended within seconds, with no docs read and no app left. */
export function neverStarted({ sides }: ReportData): boolean {
  const scored = sides.flatMap(({ attempts }) => attempts).filter(({ status }) => status !== "void");
  return (
    scored.length > 0 &&
    scored.every(
      ({ row, status, score }) =>
        status === "fail" &&
        leftNoApp(row) &&
        !row.timedOut &&
        (row.agentMs ?? Infinity) < AT_ONCE_MS &&
        !score?.row.docs?.fetches,
    )
  );
}

type Counted = "passes" | "fails" | "undetermined" | "scored" | "voids" | "unchecked";

function total(arms: readonly KnownArm[], key: Counted): number {
  return sumOf(arms, (arm) => arm[key]);
}

function passedText(arms: readonly KnownArm[]): string {
  const open = total(arms, "undetermined") > 0 ? "at least " : "";
  return `${open}${grouped(total(arms, "passes"))} of ${grouped(total(arms, "scored"))} passed`;
}

function whichAttempts(all: readonly KnownArm[], arms: readonly KnownArm[]): string {
  if (arms.length > 0 && arms.every(({ mode }) => mode === "none")) return " without docs";
  if (arms.length === all.length) return "";
  return all.some((arm) => !arms.includes(arm) && arm.mode !== "none") ? " with all pages" : " with docs";
}

function verdictText(arms: readonly KnownArm[], which: string): string {
  const [passes, fails, scored] = [total(arms, "passes"), total(arms, "fails"), total(arms, "scored")];
  const every =
    scored === 1
      ? `the only attempt${which}`
      : `${scored === 2 ? "both" : `all ${grouped(scored)}`} attempts${which}`;
  const some = (amount: number): string => `${grouped(amount)} of ${count(scored, "attempt")}${which}`;
  if (scored === 0) return `Not known: no attempt${which} gave a result.`;
  if (passes === scored) return `Yes: ${every} passed.`;
  if (fails === scored) return `Not in this run: ${every} failed.`;
  if (passes === 0) return fails === 0 ? "Not known yet." : `Not so far: ${some(fails)} failed.`;
  if (fails === 0 && passes > scored / 2) return `Yes: ${some(passes)} passed, and none failed.`;
  const word =
    passes > scored / 2
      ? "Yes, but not always"
      : passes + fails < scored
        ? "At least sometimes"
        : "Sometimes";
  return `${word}: ${some(passes)} passed.`;
}

function undecided(arms: readonly KnownArm[]): Sentence[] {
  const [open, unchecked, scored] = [
    total(arms, "undetermined"),
    total(arms, "unchecked"),
    total(arms, "scored"),
  ];
  if (open === 0) {
    const isFew = scored > 0 && scored < FEW && total(arms, "fails") === 0;
    return [ifRoom(7, isFew && "That is too few to say how reliably.")];
  }
  const tainted = sumOf(arms, ({ contaminated }) => sumOf(Object.values(contaminated), Number));
  const waiting = open - unchecked - tainted;
  const why = [
    unchecked > 0 && `${count(unchecked, "attempt has", "attempts have")} not been checked`,
    waiting > 0 && `${count(waiting, "attempt needs", "attempts need")} a person's judgement`,
    tainted > 0 && `${count(tainted, "attempt")} may have seen the answers`,
  ].filter((part) => part !== false);
  return [needed(`${andList(why)}.`, `${count(open, "is", "are")} undecided.`)];
}

/** The commonest first failure of these arms, with how many attempts had it. */
export function commonestFailure(
  arms: readonly KnownArm[],
): (FirstFailure & { attempts: number }) | undefined {
  const alike = Map.groupBy(
    arms.flatMap(({ firstFailures }) => firstFailures),
    ({ item }) => JSON.stringify(item),
  );
  return [...alike.values()]
    .flatMap((same) =>
      same[0] ? { ...same[0].item, attempts: sumOf(same, (each) => each.attempts.length) } : [],
    )
    .sort((a, b) => b.attempts - a.attempts)[0];
}

function whatFailed(arms: readonly KnownArm[]): Sentence[] {
  const first = commonestFailure(arms);
  if (!first) return [];
  const [fails, scored] = [total(arms, "fails"), total(arms, "scored")];
  if (first.code === "no_app" && first.attempts === scored)
    return [needed("The agent left no app to check.")];
  const all = fails === scored ? "Each" : "Each failure";
  const only = scored > 1 ? "The one that failed" : "It";
  const some = `Of the ${grouped(fails)} failures, ${grouped(first.attempts)}`;
  const who = first.attempts < fails ? some : fails > 1 ? all : only;
  // A few words of a name say nothing, so where there is no room for it the sentence is left out.
  if (first.code === "check")
    return [ifRoom(fails === scored ? 9 : 6, `${who} first went wrong at "${brief(first.name, 20)}".`)];
  const text = `${who} ${first.code === "no_app" ? "left no app to check" : "ran out of time"}.`;
  return [fails === scored ? needed(text) : ifRoom(6, text)];
}

/** A caveat that is not here is told with the verdict, or concerns only a comparison. */
const DOUBTS: Partial<Record<Caveat["code"], [long: string, short: string]>> = {
  unfinished: ["the run is unfinished", "unfinished"],
  unconfined: ["agents could reach the whole machine", "not isolated"],
  partly_unconfined: ["some agents could reach the whole machine", "not isolated"],
  confined_by_harbor: ["only Harbor limited what agents could reach", "not isolated"],
  open_network: ["agents could reach the whole network", "not isolated"],
  shared_upstream: ["later attempts could see earlier ones' data", "not isolated"],
};

function doubts(all: readonly KnownArm[], arms: readonly KnownArm[]): Sentence[] {
  const found = all.flatMap(({ caveats }) =>
    caveats.map(({ code }) => DOUBTS[code]).filter((each) => !!each),
  );
  const listed = (form: 0 | 1): string => andList([...new Set(found.map((each) => each[form]))]);
  const passes = (code: Caveat["code"]): number =>
    sumOf(
      arms.flatMap(({ caveats }) => caveats),
      (caveat) => (caveat.code === code && "count" in caveat ? caveat.count : 0),
    );
  const [repaired, flagged] = [passes("repaired"), passes("flagged")];
  return [
    needed(
      repaired > 0 && `${grouped(repaired)} passed only after being told what had failed.`,
      repaired > 0 && `${grouped(repaired)} needed repairs.`,
    ),
    ifRoom(8, flagged > 0 && `${count(flagged, "pass carries", "passes carry")} a warning.`),
    found.length > 0 ? needed(`Take care: ${listed(0)}.`, `The run is ${listed(1)}.`) : needed(),
  ];
}

function byAgent(arms: readonly KnownArm[]): string | false {
  const inGrid = arms.filter(({ inputs, scored }) => inputs?.gridRow !== undefined && scored > 0);
  const among = inGrid.flatMap(({ inputs }) => inputs ?? []);
  const agents = [
    ...Map.groupBy(inGrid, ({ inputs }) => (inputs?.agent ? agentName(inputs.agent, among) : "")),
  ];
  const parts = agents.map(([label, own]) => `with ${brief(label)}, ${passedText(own)}`);
  return agents.length > 1 && `W${parts.join("; ").slice(1)}.`;
}

function hardestTask(arms: readonly KnownArm[]): string | false {
  const tasks = [
    ...Map.groupBy(
      arms.flatMap((arm) => arm.tasks),
      ({ task }) => task,
    ),
  ]
    .map(([task, own]) => {
      const scored = sumOf(own, (each) => each.scored);
      return { task, scored, fails: scored - sumOf(own, (each) => each.passes + each.undetermined) };
    })
    .filter(({ scored }) => scored > 0)
    .sort((a, b) => b.fails / b.scored - a.fails / a.scored);
  const [worst, next] = tasks;
  if (!worst || !next || worst.fails / worst.scored === next.fails / next.scored) return false;
  return `Of ${tasks.length} tasks, ${brief(worst.task)} failed most often (${grouped(worst.fails)} of ${grouped(worst.scored)}).`;
}
