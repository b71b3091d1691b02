import type {
  CallPart,
  FailureSeen,
  Loss,
  TrafficEvidence,
  TrialEvidence,
} from "../../record/formats/trial-evidence.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import { defectText, failureTitle, fetchEvidenceText } from "../blame-sentences.ts";
import { shareText } from "../shares.ts";

const PARTS: Record<CallPart, string> = {
  parameter: "parameter",
  field: "field",
  header: "header",
  scheme: "Authorization scheme",
  type: "content type",
};
const LOST_TO: Record<Loss, string> = {
  summary: "the web tool's summary did not have those words",
  cut: "the agent's tool cut its output short",
  filter: "the agent piped the page through a filter",
};
const SAID = { debrief: "in its debrief", message: "in its last message", work: "in a comment on its code" };

export function trialEvidenceText(evidence: TrialEvidence): string {
  if (evidence.by === "traffic") return trafficText(evidence);
  switch (evidence.code) {
    case "no_such_name":
      return `${evidence.where === "check" ? "When the app was checked, it" : "The agent's code"} failed with: ${evidence.line}`;
    case "page_defect":
      return `${defectText(evidence.defect)}${evidence.failure ? ` ${failureText(evidence.failure)}` : ""}`;
    case "page_needed":
      return `${failureText(evidence.failure)} The scenario lists this page for it. ${fetchEvidenceText(evidence.fetch)}`;
    case "fact_lost":
      return `The page was sent whole, but "${evidence.fact}" never reached the model: ${LOST_TO[evidence.to]}.${evidence.failure ? ` ${failureText(evidence.failure)}` : ""}`;
    case "remark":
      return `The agent said ${SAID[evidence.where]}: ${evidence.words}`;
    case "confirmed":
      return `The reviewer confirmed it${evidence.note ? `: ${evidence.note}` : "."}`;
    case "doc_gap":
      return `The reviewer found a doc gap behind "${evidence.failure}"${evidence.note ? `: ${evidence.note}` : "."}`;
    case "other_version": {
      const { outcome, own, better } = evidence;
      const [here, there] = [own, better].map(({ failed, undetermined, of }) =>
        shareText(failed, undetermined, count(of, "attempt")),
      );
      return `With this version of the page, outcome ${outcome} failed in ${here}, and with that of ${nameList(better.arms, 3)} in ${there}.`;
    }
  }
}

function failureText(failure: FailureSeen): string {
  return `${failureTitle(failure)}${failure.quote ? ` ("${failure.quote}")` : ""}.`;
}

function trafficText(evidence: TrafficEvidence): string {
  const { call, worked, message } = evidence;
  const answer = `answered ${call.status}${message ? ` ("${message}")` : ""}`;
  const didWork = call.status < 400;
  if (evidence.code === "route") {
    if (didWork) return `${call.route} ${answer}, but the OpenAPI file has no such operation.`;
    const next = worked ?? evidence.next;
    return `${call.route} ${answer}${next ? `, and ${next.route} then answered ${next.status}` : ""}.`;
  }
  const name = `the ${PARTS[evidence.part]} "${evidence.name}"`;
  if (evidence.code === "lacked") return `Without ${name}, ${call.route} ${answer}.`;
  if (evidence.code === "untaught")
    return `${call.route} ${answer} until it was sent ${name}, which no page that the agent had read names.`;
  const then =
    worked &&
    ` With "${evidence.instead}" it ${didWork ? "was then sent again" : `then answered ${worked.status}`}.`;
  const first = didWork
    ? `${call.route} was sent ${name}, which the OpenAPI file does not know.`
    : `With ${name}, ${call.route} ${answer}.`;
  return first + (then ?? "");
}
