import type { Finding, MergedFinding } from "./finding.ts";
import type { LinkUnchecked } from "./link-evidence.ts";
import type { SampleUnchecked } from "./sample-evidence.ts";
import type { SdkUnchecked } from "./sdk-evidence.ts";
import type { SpecUnchecked } from "./spec-evidence.ts";

/** What one check of an audit found, how many things it judged, and how many it could not, by reason. */
export interface CheckResult<Reason extends string = string> {
  findings: Finding[];
  checked: number;
  unchecked: { code: Reason; count: number }[];
}

/** The checks of an audit, each with its reasons for leaving something out. */
export interface UncheckedReasons {
  requests: SpecUnchecked | "no_openapi";
  sent: SampleUnchecked;
  sdk: SdkUnchecked;
  facts: "unknown_page" | "partial_page";
  links: LinkUnchecked;
  anchors: LinkUnchecked;
  pages: LinkUnchecked;
}

export type CheckName = keyof UncheckedReasons;

export type CheckCounts<Name extends CheckName = CheckName> = {
  [Each in Name]: { check: Each } & Omit<CheckResult<UncheckedReasons[Each]>, "findings">;
}[Name];

export interface Audit {
  findings: MergedFinding[];
  /** The number of pages that were read, without those that pdesk makes. */
  pages: number;
  /** When the site was copied, where the docs are a snapshot that the scenario keeps. */
  copiedAt: string | null;
  checks: CheckCounts[];
}
