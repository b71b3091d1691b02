import type { FactEvidence } from "../../record/formats/fact-evidence.ts";
import type {
  FindingCalls,
  FindingEvidence,
  MergedFinding,
  WordedFinding,
} from "../../record/formats/finding.ts";
import { masked } from "../masked.ts";
import { linkEvidenceText } from "./link-sentences.ts";
import { sampleEvidenceText } from "./sample-sentences.ts";
import { sdkEvidenceText } from "./sdk-sentences.ts";
import { specEvidenceText } from "./spec-sentences.ts";
import { trialEvidenceText } from "./trial-sentences.ts";

/** A finding as `--json` gives it. */
export function wordedFinding({ evidence, trials, ...finding }: MergedFinding): WordedFinding {
  const calls = callsOf(evidence);
  return {
    ...finding,
    trials: trials.length,
    ...(trials.length > 0 && { attempts: trials }),
    ...(calls && { calls: masked(calls) }),
    group: Bun.SHA256.hash(
      JSON.stringify([finding.status, finding.kind, finding.instead, evidence.map(causeOf)]),
      "hex",
    ).slice(0, 12),
    evidence: evidence.map((each) => ({ by: each.by, trial: each.trial ?? null, text: evidenceText(each) })),
  };
}

/** From the evidence that shows most: a failed call with the one that replaced it, a call alone, or only an error. */
function callsOf(evidence: MergedFinding["evidence"]): FindingCalls | undefined {
  const all = evidence.flatMap((each): FindingCalls[] => {
    const trial = each.trial ?? null;
    if (each.by === "traffic") {
      const then = each.worked ?? each.next;
      const worked = then ? { ...then, replaces: then === each.worked } : null;
      return [{ trial, failed: { ...each.call, message: each.message ?? null }, worked }];
    }
    const failure = each.by === "error" && "failure" in each ? each.failure : undefined;
    if (failure?.code !== "api_error") return [];
    const { operation: route, status, error = null } = failure;
    return [{ trial, failed: { route, status, sent: [], message: error }, worked: null }];
  });
  return all.find(({ worked }) => worked?.replaces) ?? all.find(({ worked }) => worked) ?? all[0];
}

/** A gap in the OpenAPI file is the same in every operation, and with every example id. */
function causeOf(evidence: FindingEvidence): object {
  if (evidence.by === "traffic")
    return { ...evidence, call: evidence.call.route, worked: evidence.worked?.route, next: undefined };
  if (evidence.by !== "spec") return evidence;
  if (evidence.code === "no_path")
    return { ...evidence, request: evidence.request.replace(/(?<=\/)(?!v\d)[^/\d]{0,40}\d[^/]*/g, "") };
  return { ...evidence, operation: undefined };
}

export function evidenceText(evidence: FindingEvidence): string {
  switch (evidence.by) {
    case "spec":
      return specEvidenceText(evidence);
    case "sdk":
      return sdkEvidenceText(evidence);
    case "sample":
      return sampleEvidenceText(evidence);
    case "link":
      return linkEvidenceText(evidence);
    case "fact":
      return factEvidenceText(evidence);
    default:
      return trialEvidenceText(evidence);
  }
}

function factEvidenceText({ fact, similar }: FactEvidence): string {
  return `The scenario needs the page to say "${fact}", and it ${similar ? `says "${similar}"` : "does not"}.`;
}
