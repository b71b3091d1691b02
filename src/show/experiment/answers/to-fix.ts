import type { FindingKind, MergedFinding } from "../../../record/formats/finding.ts";
import { sumOf } from "../../../score/statistics/sum.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import type { Report } from "../json.ts";
import { armsThatCount, commonestFailure, knownArms } from "./can-do.ts";
import { brief, ifRoom, needed, type Sentence } from "./word-limit.ts";

const FAULTS: Record<FindingKind, [confirmed: string, lead: string]> = {
  wrong: ["is wrong", "may be wrong"],
  missing: ["leaves something out", "may leave something out"],
  unreachable: ["did not reach the agent", "may not have reached the agent"],
  unclear: ["is unclear", "may be unclear"],
};

export function toFixAnswer(report: Report): Sentence[] {
  const { findings } = report;
  const [first] = findings;
  if (!first) return withNoFinding(report);
  const confirmed = findings.filter(({ status }) => status === "confirmed").length;
  const leads = findings.length - confirmed;
  const trials = report.withDocs.filter(({ contaminated }) => !contaminated).length;
  const others = [
    confirmed > 1 && `${count(confirmed - 1, "more fault is", "more faults are")} confirmed`,
    confirmed > 0 && leads > 0 && `${count(leads, "other is", "others are")} only suspected`,
    confirmed === 0 && leads > 1 && `${count(leads - 1, "more place is", "more places are")} suspected`,
  ].filter((part) => part !== false);
  return [
    confirmed > 0
      ? needed(`Start with ${placeOf(first)}${faultOf(first)}.`, `Start with ${placeOf(first)}.`)
      : needed(
          `No fault is confirmed. Look at ${placeOf(first)}, which ${FAULTS[first.kind][1]}.`,
          `Nothing is confirmed; suspect ${placeOf(first)}.`,
        ),
    ifRoom(3, trials > 1 && `It came up in ${grouped(first.trials.length)} of ${grouped(trials)} attempts.`),
    ifRoom(7, first.patch && `A ${first.patch.proven ? "proven patch" : "patch, not yet proven,"} is ready.`),
    ifRoom(8, others.length > 0 && `${others.join(", and ")}.`),
  ];
}

function placeOf({ source, line, page }: MergedFinding): string {
  return `${brief(source ?? page ?? "a snippet")}${line === null ? "" : `, line ${line}`}`;
}

function faultOf({ kind, wrong, instead }: MergedFinding): string {
  if (wrong && instead) return `: write "${brief(instead, 5)}" in place of "${brief(wrong, 5)}"`;
  return wrong ? `, where "${brief(wrong, 5)}" is wrong` : `, which ${FAULTS[kind][0]}`;
}

function withNoFinding(report: Report): Sentence[] {
  const arms = armsThatCount(knownArms(report));
  const [scored, fails] = [sumOf(arms, (arm) => arm.scored), sumOf(arms, (arm) => arm.fails)];
  const reason = arms.flatMap(({ voidReasons }) => voidReasons)[0]?.item;
  if (scored === 0 && reason) {
    const cause = reason.code === "stored" && brief(reason.text, 20).replace(/\.$/, "");
    return [
      needed(
        cause && `First mend what stopped the attempts: "${cause}".`,
        "First mend what stopped the attempts.",
      ),
    ];
  }
  const first = commonestFailure(arms);
  if (first?.code === "no_app" && first.attempts === scored)
    return [
      needed(
        "Find out from the agent's output why it left no app. Nothing points at the docs.",
        "Find out why no app was left.",
      ),
    ];
  const next = ifRoom(5, fails > 0 && "Start with the attempts that failed.");
  const trials = report.withDocs.filter(({ contaminated, row }) => !contaminated && row.mode !== "none");
  if (trials.length === 0) return [needed("These results say nothing about docs."), next];
  return [
    needed("These attempts showed no fault in the docs."),
    fails > 0 ? next : ifRoom(2, "That does not clear pages that no agent read."),
  ];
}
