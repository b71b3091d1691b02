import { INSTALLED_SURFACES } from "../../record/formats/installed.ts";
import { FULL, SURFACES } from "../../record/formats/mode.ts";
import type { DocsProfile, SurfaceCount } from "../../record/formats/score.ts";
import { type ClientUse, clientUseOf } from "../clients.ts";
import { isSignificant } from "../statistics/level.ts";
import type { Comparison, Helped, Spending, SurfaceUptake, SurfaceUse } from "./comparison-format.ts";
import type { Difference } from "./differences.ts";
import type { Judged } from "./judge.ts";
import { docsOf } from "./measures.ts";
import type { Uptake } from "./report-format.ts";

type Surfaces = DocsProfile["surfaces"];

/** The test between two arms, and how they differed. */
interface Tested extends Pick<Comparison, "headline" | "favours" | "cost" | "armsTested"> {
  differences: readonly Difference[] | null;
}

const ALL: readonly string[] = [...SURFACES, ...INSTALLED_SURFACES];

const surfacesOf = (attempts: readonly Judged[]): Surfaces[] =>
  attempts.flatMap((attempt) => docsOf(attempt)?.surfaces ?? []);
const names = (list: readonly SurfaceCount[], wanted: string): boolean =>
  list.some(({ surface }) => surface === wanted);
const offeredIn = ({ offered, installed = [] }: Surfaces): string[] => [
  ...(offered ?? []),
  ...installed.map(({ surface }) => surface),
];

/** Null where the trial's record cannot show it. */
function wasLoaded({ used, installed }: Surfaces, surface: string): boolean | null {
  const own = installed?.find((each) => each.surface === surface);
  return own ? own.loaded : names(used, surface);
}

function uptakeIn(trials: readonly Surfaces[], surface: string): SurfaceUptake {
  const unknown = trials.filter((trial) => wasLoaded(trial, surface) === null).length;
  return {
    surface,
    offered: trials.filter((trial) => offeredIn(trial).includes(surface)).length,
    used: trials.filter((trial) => wasLoaded(trial, surface)).length,
    ...(unknown > 0 && { unknown }),
  };
}

/** The surfaces of `full` are always listed, and the others where some trial had them or asked for them. */
export function uptakeOf(scored: readonly Judged[]): Uptake | null {
  const trials = surfacesOf(scored);
  if (trials.length === 0) return null;
  const surfaces = ALL.map((surface) => ({
    ...uptakeIn(trials, surface),
    triedWhileOff: trials.filter(({ triedWhileOff }) => names(triedWhileOff, surface)).length,
  })).filter(({ offered, triedWhileOff }, at) => at < FULL.length || offered + triedWhileOff > 0);
  return { trials: trials.length, surfaces };
}

/** A surface that was on and never used explains no difference, so each comparison says how often it was. */
export function surfaceUseOf(
  base: readonly Judged[],
  candidate: readonly Judged[],
  tested: Tested,
): SurfaceUse | null {
  const trials = surfacesOf(candidate);
  const [all, inBase] = [new Set(trials.flatMap(offeredIn)), new Set(surfacesOf(base).flatMap(offeredIn))];
  if (all.size === 0) return null;
  const added = surfacesOf(base).length > 0 && !all.isSubsetOf(inBase);
  const watched = ALL.filter((surface) => all.has(surface) && !(added && inBase.has(surface)));
  const surfaces = watched.map((surface) => uptakeIn(trials, surface));
  return {
    trials: trials.length,
    used: trials.filter((trial) => watched.some((surface) => wasLoaded(trial, surface))).length,
    added,
    surfaces,
    ...(added && { helped: helpedBy(surfaces, tested) }),
  };
}

/** Only the test between the arms counts. Trials that chose to load a surface are no fair sample of their arm. */
function helpedBy(
  surfaces: readonly SurfaceUptake[],
  { differences, headline, favours, cost, armsTested }: Tested,
): Helped {
  const changes = differences?.flatMap((difference) => difference.changes) ?? [];
  const isAdded = (name: string): boolean =>
    surfaces.some(({ surface }) => surface === (name.startsWith("skills/") ? "installed-skills" : name));
  const onlyAdds = changes.every(
    (change) => (change.code === "adds" || change.code === "installs") && change.names.every(isAdded),
  );
  if (changes.length === 0 || !onlyAdds) return "untested";
  if (surfaces.every(({ used, unknown }) => used === 0 && !unknown)) return "never_loaded";
  if (headline === "improved" && favours === "candidate") return "more_passes";
  if (headline === "regressed" && favours === "base") return "fewer_passes";
  // Each arm that was tested is one more chance of a false finding.
  if (cost.pValue === null || !isSignificant(cost.pValue * armsTested)) return "not_shown";
  const each = ({ tokens, passes }: Spending): number => (tokens ?? 0) / passes;
  return each(cost.candidate) < each(cost.base) ? "fewer_tokens" : "more_tokens";
}

/** Who read the docs in these attempts. Null where none has a log. */
export function clientsOf(attempts: readonly Judged[]): ClientUse[] | null {
  const logged = attempts.flatMap((attempt) => docsOf(attempt) ?? []);
  return logged.length > 0 ? clientUseOf(logged.map(({ clients }) => clients)) : null;
}
