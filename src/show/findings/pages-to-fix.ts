import { ADVICE, remedyFor } from "../../findings/remedy.ts";
import type { Advice, PageToFix } from "../../record/formats/blame.ts";
import type { FindingKind, MergedFinding, WordedFinding } from "../../record/formats/finding.ts";
import { failureTitle, remedyText } from "../blame-sentences.ts";
import { findingText } from "./section.ts";
import { wordedFinding } from "./worded.ts";

const ADVICE_OF_KIND: Record<FindingKind, Advice> = {
  wrong: "rewrite",
  unclear: "rewrite",
  missing: "add",
  unreachable: "link",
};

/** The keys that `score --json` and `report --json` share. */
export interface FindingsJson {
  findings: WordedFinding[];
  pagesToFix: PageToFix[];
}

/** `pagesToFix` has each page once, in the order of the findings, and tells its first one. */
export function findingsAsJson(findings: readonly MergedFinding[]): FindingsJson {
  const byPage = Map.groupBy(findings, ({ page }) => page);
  return {
    findings: findings.map(wordedFinding),
    pagesToFix: [...byPage].flatMap(([path, [first, ...others]]) =>
      path && first ? pageToFix(path, first, others) : [],
    ),
  };
}

function pageToFix(path: string, first: MergedFinding, others: readonly MergedFinding[]): PageToFix {
  const { source, kind, status, quote, recoveryTokens, lowerBound } = first;
  const { fix, evidence } = findingText(wordedFinding(first));
  const declared = first.evidence.find((each) => each.by === "error" && each.code !== "no_such_name");
  const defects = declared?.code === "page_defect" ? [declared.defect] : [];
  const stateOfKind = kind === "unreachable" ? "never_fetched" : "read";
  const state =
    declared?.code === "page_needed"
      ? declared.state
      : declared?.code === "fact_lost"
        ? "cut_short"
        : stateOfKind;
  const remedy = remedyFor({ defects, state });
  const failure = declared?.failure ? failureTitle(declared.failure) : (evidence[0] ?? "");
  const isRerun = first.evidence.some(({ by }) => by === "rerun");
  return {
    ...{ path, source, trials: [...new Set([first, ...others].flatMap(({ trials }) => trials))] },
    ...{ recoveryTokens, lowerBound, state, failure, quote: declared?.failure?.quote ?? quote ?? failure },
    basis: isRerun && defects.length === 0 ? "contrast" : status === "confirmed" ? "defect" : "reading",
    evidence,
    advice: declared ? ADVICE[remedy.code] : ADVICE_OF_KIND[kind],
    remedy: (!declared && fix) || remedyText(remedy),
    settle:
      status === "confirmed" ? null : "To settle it, run an arm with the mended page against one without.",
  };
}
