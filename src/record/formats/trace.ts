/** Something in the docs that pdesk could not reproduce, or (`broken`) a link that the real site answers with 404. */
export interface Gap {
  kind: "link" | "broken" | "component" | "file" | "text";
  source: string;
  /** Counted from 1, where it is known. */
  line?: number;
  target: string;
  reason?: string;
  /** How many links it stands for, where that is more than one. */
  times?: number;
}

export interface TracedOutcome {
  /** Only in a suite. */
  task?: string;
  id: number;
  title: string;
  hard: boolean;
  passed: boolean;
  pages: string[];
  /** Each fact with the page that holds it, or null. */
  facts: { text: string; page: string | null }[];
  problems: string[];
}

export interface TraceResult {
  format: 1;
  scenario: string;
  passed: boolean;
  outcomes: TracedOutcome[];
  pages: { path: string; source: string | null; fromLlms: boolean; fromHtml: boolean }[];
  /** Links and images that point within the docs. */
  links: { total: number; resolved: number };
  /** Why the trace failed. */
  problems: string[];
  /** These fail nothing. */
  gaps: Gap[];
}
