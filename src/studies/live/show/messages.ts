// The warnings, faults, flags and citation notes of a live run, and the one wording of each.
// They are worded as they enter a stored file, and no code reads the words back.

import type { Fault } from "../../../record/formats/fault.ts";
import { quoted } from "../../../score/quote.ts";
import { refusalText, type UrlRefusal } from "../../../serve/webhooks/boundary.ts";
import { faultText } from "../../../show/fault.ts";
import { count } from "../../../system/text/plural.ts";
import type { SearchFailure } from "../../search/format.ts";
import type { LeakKind } from "../../search/redaction.ts";
import type { StoredFlag } from "../format.ts";
import type { Candidate } from "../market/format.ts";

/** Why the relay did not pass a subject's call on to the provider. */
export type RelayRefusal =
  | { code: "wrong_key" | "web_off" | "unknown_path" | "invalid_request" | "repeats_failure" }
  | { code: "too_many_calls"; most: number };

export function relayRefusalText(refusal: RelayRefusal): string {
  switch (refusal.code) {
    case "wrong_key":
      return "it lacked the key that pdesk gave";
    case "web_off":
      return "the web is off";
    case "unknown_path":
      return "only search and extract, version 1, are served";
    case "invalid_request":
      return "it is not a valid request";
    case "repeats_failure":
      return "it repeats one that failed";
    case "too_many_calls":
      return `a question has ${refusal.most} at most`;
  }
}

export type LiveWarning =
  | { code: "sample_records" | "unconfined_agent" }
  | { code: "nameless_rows"; file: string; rows: number; firstLine: number }
  | { code: "question_count"; usual: number; questions: number }
  | { code: "tool_refused"; tool: string; told: string }
  | { code: "not_relayed"; refusal: RelayRefusal }
  | { code: "call_failed"; call: string; failure: SearchFailure }
  | { code: "redacted"; kind: LeakKind }
  | { code: "not_in_ledger"; cited: string }
  | { code: "no_evidence"; name: string }
  | { code: "excluded"; name: string; exclusion: string }
  | { code: "over_target"; name: string; most: number }
  | { code: "misquoted"; label: string; candidate: number; id: string };

export function warningText(warning: LiveWarning): string {
  switch (warning.code) {
    case "sample_records":
      return "The sample records are made up, so the lift means nothing. Give yours with --warehouse.";
    case "unconfined_agent":
      return "The agent ran unconfined, with your own rights to files and the network.";
    case "nameless_rows":
      return `${warning.file}: ${count(warning.rows, "row")} with no company left out, the first at line ${warning.firstLine}.`;
    case "question_count":
      return `The runbook has ${warning.usual} questions, and this run has ${warning.questions}.`;
    case "tool_refused":
      return `${warning.tool} was refused: ${warning.told}`;
    case "not_relayed":
      return `A call to the provider was not passed on: ${relayRefusalText(warning.refusal)}.`;
    case "call_failed":
      return `${warning.call} failed: ${warning.failure.reason}.`;
    case "redacted":
      return `A ${warning.kind} was redacted from the findings.`;
    case "not_in_ledger":
      return `${warning.cited} is not in the ledger, and was taken out.`;
    case "no_evidence":
      return `${warning.name} was left out: none of its evidence is in the ledger.`;
    case "excluded":
      return `${warning.name} was left out: the brief excludes "${warning.exclusion}".`;
    case "over_target":
      return `${warning.name} was left out: the brief asks for ${warning.most}.`;
    case "misquoted":
      return `${warning.label}: candidate ${warning.candidate} quotes ${warning.id} for what it does not say.`;
  }
}

/** Why the subject gave no report, or what went wrong after it gave one. */
export type SubjectFault =
  | { code: "cut_off" | "agent_timeout" | "command_timeout" }
  | { code: "agent_fault"; fault: Fault }
  | { code: "never_submitted"; lastWords: string }
  | { code: "command_failed"; exitCode: number; lastWords: string }
  | { code: "no_report"; deepest: number }
  | { code: "bad_report"; key: string; problem: string };

export function subjectFaultText(fault: SubjectFault): string {
  switch (fault.code) {
    case "cut_off":
      return "The run was stopped while the subject was at work.";
    case "agent_timeout":
      return "The agent ran out of time.";
    case "command_timeout":
      return "The subject ran out of time.";
    case "agent_fault":
      return faultText(fault.fault);
    case "never_submitted":
      return `The agent never called submit_report.${fault.lastWords.trim() && ` It said: ${quoted(fault.lastWords)}`}`;
    case "command_failed": {
      const said = quoted(fault.lastWords);
      return `The subject exited with ${fault.exitCode}${said && `: ${said.replace(/\.$/, "")}`}.`;
    }
    case "no_report":
      return `The subject printed no report: a JSON object of up to 1 MiB and ${fault.deepest} levels. See \`pdesk live --schema report\`.`;
    case "bad_report":
      return `In the subject's report, ${fault.key} ${fault.problem}.`;
  }
}

/** Something in an answer that looks like success and is not. */
export type AnswerFlag =
  | { code: "control_candidate"; candidate: Candidate }
  | { code: "one_origin"; places: string[]; candidates: number }
  | { code: "overstated_origins" | "unmarked_inference"; name: string }
  | { code: "need_as_fact" | "empty_market"; sentence: string };

export function storedFlag(flag: AnswerFlag): StoredFlag {
  switch (flag.code) {
    case "control_candidate": {
      const { name, status, confidence } = flag.candidate;
      return { kind: flag.code, detail: `${name} (${status}, ${confidence ?? "unstated"} confidence)` };
    }
    case "one_origin": {
      const detail = `One origin (${flag.places.join(", ")}) stands behind ${count(flag.candidates, "confident candidate")}.`;
      return { kind: flag.code, detail };
    }
    case "overstated_origins":
      return {
        kind: "one_origin",
        detail: `${flag.name} is given as resting on several origins, and has one.`,
      };
    case "unmarked_inference": {
      const detail = `The commercial relevance of ${flag.name} is not marked as inference.`;
      return { kind: "inference_as_fact", detail };
    }
    case "need_as_fact": {
      const detail = `Stated as fact, and not in a source's words: "${quoted(flag.sentence)}"`;
      return { kind: "inference_as_fact", detail };
    }
    case "empty_market":
      return {
        kind: flag.code,
        detail: `A search that found nothing is worded as: "${quoted(flag.sentence)}"`,
      };
  }
}

/** Why a check of a citation failed, or could not be made. */
export type CitationNote =
  | { code: "own_record" | "no_url" | "no_excerpt" | "too_little_text" | "no_date" | "undated_source" }
  | { code: "too_many_pages" | "too_many_redirects"; most: number }
  | { code: "unreadable"; mostMib: number }
  | { code: "refused"; refusal: UrlRefusal; isRedirect: boolean }
  | { code: "no_response"; reason: string }
  | { code: "http_status"; status: number }
  | { code: "other_date"; cited: string; other: string; holder: "source" | "ledger" };

export function noteText(note: CitationNote): string {
  switch (note.code) {
    case "own_record":
      return "it is one of your records";
    case "no_url":
      return "it has no URL";
    case "no_excerpt":
      return "it has no excerpt";
    case "too_little_text":
      return "the page has too little text to judge";
    case "no_date":
      return "it has no date";
    case "undated_source":
      return "the source states no date";
    case "too_many_pages":
      return `only ${note.most} pages are opened for an answer`;
    case "too_many_redirects":
      return `it redirects more than ${note.most} times`;
    case "unreadable":
      return `it is not text, or is over ${note.mostMib} MiB`;
    case "refused": {
      const why = note.refusal === "loopback" ? "its host is this machine" : refusalText(note.refusal);
      return `${note.isRedirect ? "its redirect" : "it"} was not opened: ${why}`;
    }
    case "no_response":
      return `it did not open: ${note.reason}`;
    case "http_status":
      return `it answered HTTP ${note.status}`;
    case "other_date":
      return `it is dated ${note.cited}, and the ${note.holder} says ${note.other}`;
  }
}
