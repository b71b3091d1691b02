/** How a page stood with the agent when the failure came. */
export type PageState = "never_fetched" | "dead_end" | "fetched_after" | "cut_short" | "read";

export type Advice = "rewrite" | "link" | "add";

export interface BlamedPage {
  path: string;
  /** The file or URL that a writer would edit. Null for a generated page. */
  source: string | null;
  state: PageState;
  /** The evidence for the state, as a sentence. */
  detail: string;
  /** Facts that the page should hold and that no surface that was on held. */
  lacks: string[];
  /** What is wrong with it whatever the agent did, as a sentence: it lacks or misstates a fact, or no link leads to it. */
  defect: string | null;
  /** Whether, by this trial alone, this page best explains the failure among those that carry it. */
  suspect: boolean;
  advice: Advice;
  remedy: string;
}

/** One failed outcome, or one kind of API error, with the pages that carry it. */
export interface FailureBlame {
  kind: "outcome" | "api_error";
  title: string;
  outcome: number | null;
  operation: string | null;
  /** How often the API gave this error. */
  count: number;
  at: number | null;
  quote: string;
  /** The ids of the iterations in which the agent met it. */
  iterations: string[];
  recoveryTokens: number | null;
  /** Empty where the evidence names no page. */
  pages: BlamedPage[];
  /** The latest first. */
  readJustBefore: string[];
  /** Why it is laid on no page, if it is not. */
  excused: string | null;
}

/** What a page's first finding is: a confirmed one, another version of it doing better, or any other lead. */
export type Basis = "defect" | "contrast" | "reading";

/** The findings of one page. */
export interface PageToFix {
  path: string;
  source: string | null;
  /** The names of the trials that it affected. */
  trials: string[];
  /** Null where no transcript shows a recovery. */
  recoveryTokens: number | null;
  /** Some recovery was not measured, or only in part. */
  lowerBound: boolean;
  state: PageState;
  failure: string;
  quote: string;
  basis: Basis;
  /** Sentences for and against. */
  evidence: string[];
  advice: Advice;
  remedy: string;
  /** The arms that would put it to the test. Null where they have been run. */
  settle: string | null;
}
