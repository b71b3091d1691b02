import type { ReadEvent } from "../record/formats/events.ts";
import { findMode, isSurface, type Surface } from "../record/formats/mode.ts";
import type { DocsProfile, LogFigures, PathCount, SurfaceCount } from "../record/formats/score.ts";
import { usageError } from "../system/error.ts";
import { asArray, asText } from "../system/json.ts";
import { grouped } from "../system/text/plural.ts";
import { clientOf } from "./clients.ts";
import { isApiError, keepForHistory } from "./history.ts";

const MOST_ARMS = 100;
/** Memory grows with the number of different paths and with nothing else, so that number is bounded. */
const MOST_KEYS = 200_000;

type Counter = Map<string, { count: number }>;

/** The running counts of one arm of one log. */
export interface ArmTally {
  arm: string | null;
  mode: string | null;
  starts: number;
  offered?: Set<Surface>;
  docsDigests: Set<string>;
  access: Set<string>;
  /** Failed GETs that could be either dead ends or API errors. */
  unclear: number;
  upstreamNamed: boolean;
  paths: Counter;
  /** By the format asked for, then by path. */
  deadEnds: Map<string, Counter>;
  used: Counter;
  clients: Counter;
  refused: Counter;
  unresolved: Counter;
  faults: Counter;
  api: { requests: number; errors: number };
  /** Null once there are too many to follow. */
  events: ReadEvent[] | null;
  runtime?: { tools: Counter; errors: number; goalReached: boolean };
}

/** Starts and docs requests name their mode. Every other event belongs to the arm last named. */
export function splitByArm(name: string): { tallies: ArmTally[]; add(event: ReadEvent): void } {
  let current = emptyTally(null, null);
  let currentSpelling: unknown;
  const tallies = [current];

  const enter = (spelling: string, arm: string | undefined): void => {
    const mode = findMode(spelling)?.name ?? spelling.normalize();
    currentSpelling = spelling;
    if (current.mode === null) Object.assign(current, { mode, arm: arm ?? mode });
    const known = tallies.findLast((tally) => tally.mode === mode && tally.arm === (arm ?? tally.arm));
    if (arm === undefined && current.mode === mode) return;
    current = known ?? emptyTally(arm ?? mode, mode);
    if (!known && tallies.push(current) > MOST_ARMS) {
      throw usageError(
        "too_many_arms",
        `${name} names more than ${MOST_ARMS} modes.`,
        "Keep a log for each.",
      );
    }
  };

  return {
    tallies,
    add(event) {
      const { evt, mode } = event;
      if (evt === "start") enter(String(mode), asText(event.arm));
      else if (evt === "docs_request" && mode !== currentSpelling && typeof mode === "string")
        enter(mode, undefined);
      addEvent(current, event);
    },
  };
}

function emptyTally(arm: string | null, mode: string | null): ArmTally {
  return {
    arm,
    mode,
    starts: 0,
    docsDigests: new Set(),
    access: new Set(),
    unclear: 0,
    upstreamNamed: false,
    paths: new Map(),
    deadEnds: new Map(),
    used: new Map(),
    clients: new Map(),
    refused: new Map(),
    unresolved: new Map(),
    faults: new Map(),
    api: { requests: 0, errors: 0 },
    events: [],
  };
}

function addEvent(tally: ArmTally, event: ReadEvent): void {
  const status = Number(event.status);
  tally.events = keepForHistory(tally.events, event);
  if (event.unclear === true) tally.unclear++;
  switch (event.evt) {
    case "docs_request":
      addFetch(tally, event, status);
      break;
    case "api_request":
      tally.api.requests++;
      if (event.namesUpstream === true) tally.upstreamNamed = true;
      if (isApiError(event)) tally.api.errors++;
      break;
    case "runtime_call":
      tally.runtime ??= { tools: new Map(), errors: 0, goalReached: false };
      increment(tally.runtime.tools, String(event.tool));
      if (status >= 400) tally.runtime.errors++;
      if (event.goal === true) tally.runtime.goalReached = true;
      break;
    case "start":
      tally.starts++;
      if (typeof event.access === "string") tally.access.add(event.access);
      if (Array.isArray(event.offered)) tally.offered = new Set(event.offered.filter(isSurface));
      if (typeof event.docsDigest === "string") tally.docsDigests.add(event.docsDigest);
      if (event.runtimeMcp === true) tally.runtime ??= { tools: new Map(), errors: 0, goalReached: false };
      break;
    case "environment_fault":
      increment(tally.faults, String(event.reason));
      break;
    case "unresolved_link":
      increment(tally.unresolved, String(event.path));
      break;
    case "other_request":
      if (typeof event.surface === "string") increment(tally.refused, event.surface);
      break;
  }
}

function addFetch(tally: ArmTally, event: ReadEvent, status: number): void {
  const path = String(event.path);
  const format = asText(event.format) ?? "";
  increment(tally.paths, path);
  if (status === 404) {
    const paths = tally.deadEnds.get(format) ?? new Map();
    tally.deadEnds.set(format, paths);
    increment(paths, path);
    increment(tally.refused, format);
  } else if (status >= 200 && status < 300 && format !== "" && event.verb !== "HEAD") {
    increment(tally.clients, clientOf(asText(event.client)));
    // An index of skills names them, and holds none.
    const hasPages = asArray(event.pages).length > 0;
    if (format !== "skills" || hasPages) increment(tally.used, format);
    if (hasPages && tally.offered?.has("pointer") && (format === "html" || format === "markdown"))
      increment(tally.used, "pointer");
  }
}

export function figuresOf(tally: ArmTally, incomplete: boolean): LogFigures {
  const { runtime } = tally;
  return {
    arm: tally.arm,
    mode: tally.mode,
    docs: profileOf(tally),
    incomplete,
    access: tally.access.size > 1 ? "mixed" : ([...tally.access][0] ?? null),
    api: tally.api,
    environmentFaults: total(tally.faults),
    unresolvedLinks: pathCounts(tally.unresolved),
    runtime: runtime
      ? {
          calls: total(runtime.tools),
          errors: runtime.errors,
          tools: ranked(runtime.tools).map(([tool, count]) => ({ tool, count })),
          goalReached: runtime.goalReached,
        }
      : null,
  };
}

function profileOf(tally: ArmTally): DocsProfile {
  const on = tally.offered ?? findMode(tally.mode ?? "")?.surfaces;
  const deadEndPaths = [...tally.deadEnds]
    .flatMap(([format, paths]) =>
      ranked(paths).map(([path, count]) => ({ path, format: format || null, count })),
    )
    .sort((a, b) => b.count - a.count || (`${a.path} ${a.format}` < `${b.path} ${b.format}` ? -1 : 1));
  const isOff = ({ surface }: SurfaceCount): boolean =>
    on !== undefined && isSurface(surface) && !on.has(surface);
  return {
    fetches: total(tally.paths),
    deadEnds: deadEndPaths.reduce((sum, { count }) => sum + count, 0),
    pages: pathCounts(tally.paths),
    deadEndPaths,
    clients: ranked(tally.clients).map(([client, count]) => ({ client, count })),
    surfaces: {
      offered: on ? [...on] : null,
      used: surfaceCounts(tally.used),
      triedWhileOff: surfaceCounts(tally.refused).filter(isOff),
    },
  };
}

function pathCounts(counter: Counter): PathCount[] {
  return ranked(counter).map(([path, count]) => ({ path, count }));
}

function surfaceCounts(counter: Counter): SurfaceCount[] {
  return ranked(counter).map(([surface, count]) => ({ surface, count }));
}

function increment(counter: Counter, key: string): void {
  const entry = counter.get(key);
  if (entry) entry.count++;
  else if (counter.size < MOST_KEYS) counter.set(key, { count: 1 });
  else {
    const problem = `A log holds more than ${grouped(MOST_KEYS)} different paths.`;
    throw usageError("too_many_paths", problem, "Cut it down to the time in which the agent ran.");
  }
}

/** Most first. Ties go by key, so the order of events never shows in a result. */
export function ranked(counter: Counter): [string, number][] {
  const entries = Array.from(counter, ([key, { count }]): [string, number] => [key, count]);
  return entries.sort(([keyA, a], [keyB, b]) => b - a || (keyA < keyB ? -1 : 1));
}

export function total(counter: Counter): number {
  return counter.values().reduce((sum, { count }) => sum + count, 0);
}
