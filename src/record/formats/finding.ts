import type { FactEvidence } from "./fact-evidence.ts";
import type { FindingPatch } from "./finding-patch.ts";
import type { LinkEvidence } from "./link-evidence.ts";
import type { SampleEvidence } from "./sample-evidence.ts";
import type { SdkEvidence } from "./sdk-evidence.ts";
import type { SpecEvidence } from "./spec-evidence.ts";
import type { CallSeen, TrialEvidence } from "./trial-evidence.ts";

export type FindingKind = "wrong" | "missing" | "unreachable" | "unclear";

/** A `lead` rests on an agent's word or on a guess. */
export type FindingStatus = "confirmed" | "lead";

/** Where in the docs a finding stands. */
export interface DocsPlace {
  /** Equal for the same line in any version of its file, wherever the line has moved to. */
  id: string;
  /** The path of the page. Null for a snippet that no page includes. */
  page: string | null;
  /** The other pages that include the same snippet. */
  alsoOn: string[];
  /** The file to edit, from the docs folder, and its line. Null for a crawled site or a generated page. */
  source: string | null;
  line: number | null;
  /** What the line says. Null where the finding is about the whole page. */
  quote: string | null;
}

export type FindingEvidence =
  SpecEvidence | SdkEvidence | SampleEvidence | LinkEvidence | FactEvidence | TrialEvidence;

/** One thing wrong in the docs, as one source of evidence has it. */
export interface Finding extends DocsPlace {
  kind: FindingKind;
  status: FindingStatus;
  /** The words of the line that are wrong, spelled as they stand there. Null where no part can be singled out. */
  wrong: string | null;
  /** What works in their place, where that is known. */
  instead: string | null;
  evidence: FindingEvidence[];
}

/** All that is known against one place, over every source and trial. */
export interface MergedFinding extends Omit<Finding, "evidence"> {
  evidence: (FindingEvidence & { trial?: string })[];
  /** The names of the trials that ran into it, and of those that were only sent its page. */
  trials: string[];
  onlyRead: string[];
  /** Null where no transcript shows a recovery. */
  recoveryTokens: number | null;
  /** Some recovery was not measured, or only in part. */
  lowerBound: boolean;
  /** These two come from a trial's files, where it has them. */
  excerpt?: Excerpt;
  patch?: FindingPatch;
}

/** A finding's line among its neighbours, masked. */
export interface Excerpt {
  /** The number of the first. Null where the page has no file. */
  firstLine: number | null;
  lines: string[];
  /** Which of them is at fault, from 0. */
  at: number;
}

/** The calls behind a finding, as one trial made them. */
export interface FindingCalls {
  trial: string | null;
  /** Its status is below 400 where the API passed over the fault in silence. */
  failed: CallSeen & { message: string | null };
  /** `replaces` is false where it is only the next call that worked on the same route. */
  worked: (CallSeen & { replaces: boolean }) | null;
}

/** A finding as `--json` gives it, and as every other output draws it. */
export interface WordedFinding extends Omit<MergedFinding, "evidence" | "trials" | "onlyRead"> {
  trials: number;
  /** Absent where there is none. */
  onlyRead?: number;
  /** The names of the `trials`, and their calls. Each is absent where there is none. */
  attempts?: string[];
  calls?: FindingCalls;
  /** Equal for findings that have the same thing against them, such as one name that the OpenAPI file lacks. */
  group: string;
  evidence: { by: FindingEvidence["by"]; trial: string | null; text: string }[];
}
