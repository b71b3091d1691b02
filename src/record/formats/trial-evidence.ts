import type { PageState } from "./blame.ts";
import type { Surface } from "./mode.ts";

/** A call as a finding names it. */
export interface CallSeen {
  /** Its verb and path template. */
  route: string;
  status: number;
  /** The names that it sent. The log holds no values. */
  sent: { part: CallPart; name: string }[];
}

/** The parts of a call whose names the log holds. */
export type CallPart = "parameter" | "field" | "header" | "scheme" | "type";

/** The agent made a call as the line spells it. `worked` is the call that then took its place. */
export type TrafficEvidence = {
  by: "traffic";
  call: CallSeen;
  message?: string;
  worked?: CallSeen;
  /** Where none is known to have taken its place: the next that worked on its path, with other names or another verb. */
  next?: CallSeen;
} & (
  | { code: "route" }
  | { code: "name"; part: CallPart; name: string; instead?: string }
  /** The call lacked this, and no page that the agent had read names it. */
  | { code: "untaught"; part: CallPart; name: string }
  /** The call lacked this, as the line's sample does, and the API asked for it. */
  | { code: "lacked"; part: CallPart; name: string }
);

/** What the log and the transcript show of how a page reached the agent. `openApi` is a spec that it read instead. */
export type FetchEvidence =
  | { code: "facts_seen" | "seen" | "sent" | "saved" | "part_seen" | "excerpt" }
  | { code: "fact_unseen"; fact: string }
  | { code: "dead_end"; path: string; format: string; fetchedLater: boolean; openApi?: string }
  | { code: "fetched_after"; openApi?: string }
  | { code: "never_fetched"; logIncomplete: boolean; openApi?: string };

/** What kept part of a page from the model: a web tool's summary, the harness's limit on output, or the agent's own pipe. */
export type Loss = "summary" | "cut" | "filter";

/** A declared fact that was sent with its page, and is in nothing that the model was shown. */
export interface LostFact {
  fact: string;
  to: Loss;
}

/** What is wrong with a page by the scenario's own account, whatever the agent did. */
export type Defect =
  /** No surface that was on held the fact. `surfaces` are those that do, and `instead` is a phrase that is like it. */
  | { code: "lacks_fact"; fact: { text: string; surfaces: Surface[] | null; instead?: string } }
  | { code: "not_in_llms_txt" | "not_linked_from_home" };

/** An outcome that did not pass, or an error of the API, with what the judge or the transcript said of it. */
export type FailureSeen = { quote: string | null } & (
  | { code: "outcome"; id: number; title: string; failed: boolean }
  | { code: "api_error"; operation: string; status: number; error: string | undefined }
);

/** How one outcome went with one version of a page. */
export interface VersionResults {
  arms: string[];
  failed: number;
  undetermined: number;
  of: number;
}

export type TrialEvidence =
  | TrafficEvidence
  /** A program said that a name which the line holds does not exist. */
  | { by: "error"; code: "no_such_name"; where: "transcript" | "check"; line: string }
  | { by: "error"; code: "page_defect"; failure?: FailureSeen; defect: Defect }
  | { by: "error"; code: "page_needed"; failure: FailureSeen; state: PageState; fetch: FetchEvidence }
  | ({ by: "error"; code: "fact_lost"; failure?: FailureSeen } & LostFact)
  | { by: "agent"; code: "remark"; where: "debrief" | "message" | "work"; words: string }
  | { by: "review"; code: "confirmed"; note: string }
  | { by: "review"; code: "doc_gap"; failure: string; note: string }
  | { by: "rerun"; code: "other_version"; outcome: number; own: VersionResults; better: VersionResults };
