import { leafOf } from "../../findings/spelling.ts";
import type { FactEvidence } from "../../record/formats/fact-evidence.ts";
import type {
  FindingCalls,
  FindingEvidence,
  MergedFinding,
  WordedFinding,
} from "../../record/formats/finding.ts";
import type { SpecEvidence } from "../../record/formats/spec-evidence.ts";
import type { TrafficEvidence } from "../../record/formats/trial-evidence.ts";
import { masked } from "../masked.ts";
import { linkEvidenceText } from "./link-sentences.ts";
import { sampleEvidenceText } from "./sample-sentences.ts";
import { sdkEvidenceText } from "./sdk-sentences.ts";
import { specEvidenceText } from "./spec-sentences.ts";
import { trialEvidenceText } from "./trial-sentences.ts";

/** A finding as `--json` gives it. */
export function wordedFinding({ evidence, trials, onlyRead, ...finding }: MergedFinding): WordedFinding {
  const calls = callsOf(evidence);
  const refusals = evidence.flatMap((each) => (each.by === "traffic" && each.call.status >= 400 ? each : []));
  return {
    ...finding,
    trials: trials.length,
    ...(trials.length > 0 && { attempts: trials }),
    ...(onlyRead.length > 0 && { onlyRead: onlyRead.length }),
    ...(calls && { calls: masked(calls) }),
    group: Bun.SHA256.hash(
      JSON.stringify([finding.status, finding.kind, finding.instead, evidence.map(causeOf)]),
      "hex",
    ).slice(0, 12),
    evidence: evidence.map((each, at) => ({
      by: each.by,
      trial: each.trial ?? null,
      text:
        each.by === "spec"
          ? specEvidenceText(
              each,
              finding.status === "confirmed" && isSettled(each, refusals, evidence[at + 1]),
            )
          : evidenceText(each),
    })),
  };
}

/** Whether the API refused what the file objects to: in a trial, or as the test server, whose evidence comes `next`. */
function isSettled(
  spec: SpecEvidence,
  refusals: readonly TrafficEvidence[],
  next?: FindingEvidence,
): boolean {
  if (next?.by === "sample" && next.code === "refused" && next.meaning === "confirms") return true;
  const keyOf = (name: string): string => leafOf(name).toLowerCase();
  return refusals.some((refusal) =>
    refusal.code === "route"
      ? spec.code === "no_path" || spec.code === "no_verb"
      : "name" in spec &&
        keyOf(refusal.name) === keyOf(refusal.code === "name" && "value" in spec ? spec.value : spec.name),
  );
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
  return { ...evidence, operation: undefined, hint: undefined };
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
