import type { Surface } from "./mode.ts";

export interface PathCount {
  path: string;
  count: number;
}

export interface SurfaceCount {
  surface: string;
  count: number;
}

export interface DocsProfile {
  fetches: number;
  deadEnds: number;
  /** Every docs request by path, most first, dead ends included. */
  pages: PathCount[];
  deadEndPaths: (PathCount & { format: string | null })[];
  surfaces: {
    /** Null where the log names a mode that pdesk does not know. */
    offered: Surface[] | null;
    /** Surfaces that delivered something. */
    used: SurfaceCount[];
    /** Surfaces that were asked for while off. */
    triedWhileOff: SurfaceCount[];
  };
}

export interface RuntimeProfile {
  calls: number;
  errors: number;
  tools: { tool: string; count: number }[];
  /** Whether a call completed the scenario's task, such as reconciling an invoice. */
  goalReached: boolean;
}

/** One trial in one arm. A column with no evidence is null. */
export interface ScoreRow {
  trial: string;
  arm: string | null;
  mode: string | null;
  time: null;
  tokens: null;
  docs: DocsProfile;
  iterations: null;
  errors: null;
  completion: null;
  sources: { time: null; tokens: null; docs: "log"; iterations: null; errors: null; completion: null };
  /** Events are missing from the log, so every count is a lower bound. */
  incomplete: boolean;
  /** `local`, `network` or `tunnel`, as the starts recorded it, or `mixed`. */
  access: string | null;
  api: { requests: number; errors: number };
  environmentFaults: number;
  /** Links that lead nowhere in pdesk's copy of the docs. They are neither fetches nor dead ends. */
  unresolvedLinks: PathCount[];
  runtime: RuntimeProfile | null;
}

export interface ScoreResult {
  format: 1;
  warnings: string[];
  rows: ScoreRow[];
}
