import type { FindingKind } from "../../../record/formats/finding.ts";
import { sumOf } from "../../../score/statistics/sum.ts";
import { andList } from "../../../system/text/name-list.ts";
import { count, grouped } from "../../../system/text/plural.ts";
import { wordedFinding } from "../../findings/worded.ts";
import { agentsRemedy, attemptsOf, type Fault, faultsOf } from "../faults.ts";
import type { Report } from "../json.ts";
import { readDocsMap } from "../read-docs-map.ts";
import { armsThatCount, commonestFailure, knownArms, neverStarted } from "./can-do.ts";
import { brief, ifRoom, needed, type Sentence } from "./word-limit.ts";

const MOST_LINES = 3;

const FAULTS: Record<FindingKind, [confirmed: string, lead: string]> = {
  wrong: ["is wrong", "may be wrong"],
  missing: ["leaves something out", "may leave something out"],
  unreachable: ["did not reach the agent", "may not have reached the agent"],
  unclear: ["is unclear", "may be unclear"],
};

export function toFixAnswer(report: Report): Sentence[] {
  const faults = faultsOf(report.findings.map(wordedFinding));
  const [fault] = faults;
  if (!fault) return withNoFinding(report);
  const [[first], place, met] = [fault, placeOf(fault), attemptsOf(fault).length];
  const confirmed = faults.filter(([{ status }]) => status === "confirmed").length;
  const leads = faults.length - confirmed;
  const trials = report.withDocs.filter(({ contaminated }) => !contaminated).length;
  const others = [
    confirmed > 1 && `${count(confirmed - 1, "more fault is", "more faults are")} confirmed`,
    confirmed > 0 && leads > 0 && `${count(leads, "other is", "others are")} only suspected`,
    confirmed === 0 && leads > 1 && `${count(leads - 1, "more fault is", "more faults are")} suspected`,
  ].filter((part) => part !== false);
  return [
    confirmed > 0
      ? needed(remedyOf(fault), `Start with ${place}.`)
      : needed(
          `No fault is confirmed. Look at ${place}, ${first.wrong ? `where "${brief(first.wrong, 5)}" may be wrong` : `which ${FAULTS[first.kind][1]}`}.`,
          `Nothing is confirmed; suspect ${place}.`,
        ),
    ifRoom(3, met === 0 && "No attempt was seen to run into it."),
    ifRoom(3, met > 0 && trials > 1 && `It came up in ${grouped(met)} of ${grouped(trials)} attempts.`),
    ifRoom(7, first.patch && `A ${first.patch.proven ? "proven patch" : "patch, not yet proven,"} is ready.`),
    ifRoom(8, others.length > 0 && `${others.join(", and ")}.`),
  ];
}

/** The first few lines in the first one's file, and a count of the rest. */
function placeOf(fault: Fault): string {
  const [{ source, page, line }] = fault;
  const inFile = line === null ? [] : fault.filter((each) => each.source === source && each.page === page);
  const lines = inFile
    .flatMap((each) => each.line ?? [])
    .slice(0, MOST_LINES)
    .sort((a, b) => a - b);
  const more = fault.length - Math.max(lines.length, 1);
  return [
    brief(source ?? page ?? "a snippet"),
    lines.length > 0 && `${lines.length > 1 ? "lines" : "line"} ${andList(lines.map(String))}`,
    more > 0 && `and ${count(more, "more place")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function remedyOf(fault: Fault): string {
  const [[{ kind, wrong, instead }], place, used] = [fault, placeOf(fault), agentsRemedy(fault)];
  if (!wrong) return `Start with ${place}, which ${FAULTS[kind][0]}.`;
  if (instead) return `Write "${brief(instead, 5)}" in place of "${brief(wrong, 5)}" in ${place}.`;
  return used
    ? `Replace "${brief(wrong, 5)}" in ${place}: the agent used "${brief(used, 5)}" instead.`
    : `Start with ${place}, where "${brief(wrong, 5)}" is wrong.`;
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
  if (neverStarted(report))
    return [
      needed(
        "Read what the agent printed, to see why it did not start. Nothing points at the docs.",
        "Read what the agent printed.",
      ),
    ];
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
    fails > 0 ? next : ifRoom(2, untestedPages(report)),
  ];
}

function untestedPages({ sides }: Report): string | false {
  const map = readDocsMap(sides);
  const unread = map?.unread?.filter(({ quoted }) => !quoted);
  if (!map || !unread || map.unlisted > 0 || (map.unsure > 0 && unread.length > 0))
    return "Only the pages that agents read were tested.";
  if (unread.length === 0 || map.arms.some(({ fullText }) => fullText > 0)) return false;
  return `${count(unread.length, "page was", "pages were")} never read, and so not tested.`;
}
