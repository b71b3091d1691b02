import type { DocsPlace, WordedFinding } from "../../record/formats/finding.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { atLeast } from "../score-cells.ts";
import type { Section } from "../section.ts";

const MOST_FINDINGS = 50;
const MOST_EVIDENCE = 3;
/** More findings of one group than this are shown as one, or they would bury the rest. */
const MOST_ALIKE = 3;
const MOST_PLACES = 10;

/** The words of a finding, which the terminal, Markdown and HTML each lay out. */
export interface FindingText {
  place: string;
  /** Its status and kind. */
  standing: string;
  /** The trials that it affected, and what it cost them. */
  cost: string[];
  /** What to write, where that is known. */
  fix: string | null;
  /** Each sentence once, however many trials gave it. */
  evidence: string[];
  alsoOn: string | null;
}

export function placeText({ source, line, page }: DocsPlace): string {
  return source === null ? (page ?? "") : line === null ? source : `${source}:${line}`;
}

/** `of` is the number of trials that were scored. An audit has none. */
export function findingText(finding: WordedFinding, of = 0): FindingText {
  const {
    status,
    kind,
    trials,
    onlyRead = 0,
    recoveryTokens,
    lowerBound,
    wrong,
    instead,
    page,
    alsoOn,
  } = finding;
  const cost = [
    of > 1 &&
      (trials > 0
        ? `${count(trials, "attempt")} of ${of}`
        : `${count(onlyRead, "attempt")} of ${of} had the page, and none was seen to run into it`),
    recoveryTokens !== null && `${atLeast(lowerBound, grouped(recoveryTokens))} tokens spent recovering`,
  ];
  const sentences = [...new Set(finding.evidence.map(({ text }) => text))];
  const isHearsay = finding.evidence.every(({ by }) => by === "agent" || by === "review");
  const more = sentences.length - MOST_EVIDENCE;
  return {
    place: placeText(finding),
    standing: `${status}, ${kind}`,
    cost: cost.filter((part) => part !== false),
    fix:
      instead &&
      (wrong
        ? `Write "${instead}" in place of "${wrong}".`
        : `${isHearsay ? "What the agent did" : "What works"}: ${instead}`),
    evidence: more > 1 ? [...sentences.slice(0, MOST_EVIDENCE), `${more} more: see --json.`] : sentences,
    alsoOn: page && alsoOn.length > 0 ? `It shows on ${nameList([page, ...alsoOn], 3)}.` : null,
  };
}

/** `none` is what to say where there is no finding. */
export function findingsSection(
  findings: readonly WordedFinding[],
  none: string,
  of = 0,
  most = MOST_FINDINGS,
): Section {
  const groups = Map.groupBy(findings, ({ group }) => group);
  const entries = findings.flatMap((finding) => {
    const alike = groups.get(finding.group) ?? [];
    if (alike.length <= MOST_ALIKE) return { finding, others: [] };
    return alike[0] === finding ? { finding, others: alike.slice(1) } : [];
  });
  const shown = entries.slice(0, most);
  const items = shown.map(({ finding, others }, index) => {
    const { place, standing, cost, fix, evidence, alsoOn } = findingText(finding, of);
    const quote = finding.quote && `> ${finding.quote}`;
    return [
      `${index + 1}. ${place} (${[standing, ...cost].join("; ")})`,
      quote,
      fix,
      ...evidence,
      alsoOn,
      others.length > 0
        ? `${grouped(others.length)} more like it: ${nameList(others.map(placeText), MOST_PLACES)}.`
        : null,
    ].filter((line) => line !== null);
  });
  const hidden = shown.reduce((left, { others }) => left - 1 - others.length, findings.length);
  const notes = findings.length === 0 ? [none] : hidden > 0 ? [`${grouped(hidden)} more: see --json.`] : [];
  return { title: "Findings", items, notes };
}

const NONE_IN_TRIALS =
  "The evidence names no line of the docs. `pdesk audit` also checks the pages that no agent read.";

/** For `score` and `report`. `couldFind` is false where the lack of any would say nothing. */
export function trialFindingsSection(
  findings: readonly WordedFinding[],
  trials: number,
  couldFind: boolean,
): Section[] {
  return findings.length > 0 || couldFind ? [findingsSection(findings, NONE_IN_TRIALS, trials)] : [];
}
