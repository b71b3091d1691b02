import type {
  RefusalMeaning,
  SampleEvidence,
  SampleUnchecked,
} from "../../record/formats/sample-evidence.ts";

const MEANINGS: Record<RefusalMeaning, string> = {
  confirms: ", so the page is the wrong one.",
  plain: ".",
  other_version: ", though the OpenAPI file agrees with the page. The server may be of another version.",
  may_be_state: ". The request may need something that a fresh server lacks.",
};

export function sampleEvidenceText(evidence: SampleEvidence): string {
  if (evidence.code !== "refused")
    return evidence.code === "accepted"
      ? `The test server accepts the request with ${evidence.status}, so the OpenAPI file may be the wrong one.`
      : `The test server answers ${evidence.status}. That settles nothing, as most servers ignore a name that they do not know.`;
  const { status, message, meaning } = evidence;
  return `The test server refuses the request with ${status}${MEANINGS[meaning]}${message && ` It says: ${message}`}`;
}

/** Each follows a count of requests. */
export const SAMPLE_UNCHECKED: Record<SampleUnchecked, string> = {
  no_server: "with no test server to send them to: give a scenario with api.command",
  not_asked: "for a server that pdesk does not start: add --send to send them to api.upstream",
  turned_off: "held back by --no-send",
  not_started: "for a test server that could not be started",
  history: "in a changelog or release notes",
  not_whole: "with something left for the reader to fill in",
  elsewhere: "to another host, or to a path outside the API",
  no_answer: "that got no answer, or an error of the server's own",
  key: "refused for want of a real key",
  state: "refused over an example id, or over what the server holds",
  shows_error: "refused, where the page shows a mistake or the old way",
};
